package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
)

// Finding is a finding of a check that fails unless it is approved.
type Finding struct {
	CheckID, Digest, ID, Rule, Title string
	Verdict                          api.Verdict
	// Group is zero for a finding in none. Of the queries, only FindGroupMembers sets it.
	Group Group
}

// groupedFindingFields gives what findingColumns takes, for findings f that are grouped by digest.
const groupedFindingFields = "MAX(f.check_id), f.digest, MAX(f.id), MAX(f.rule), MAX(f.title), MAX(f.verdict)"

func findingColumns(f *Finding) []any {
	return []any{&f.CheckID, &f.Digest, &f.ID, &f.Rule, &f.Title, &f.Verdict}
}

// shortID is how much of a digest every finding ID has.
const shortID = 8

// approves says that approval a covers finding f of check c: it is open, or
// was still unused at the revision that the check was judged against.
const approves = `a.contract = c.contract AND a.line = c.line AND a.digest = f.digest
	AND (a.used_by = 0 OR a.used_by > c.revision)`

const unapproved = isFinding + " AND NOT EXISTS (SELECT 1 FROM approvals a WHERE " + approves + ")"

const checkFields = "id, contract, line, revision, passed, safe_fails, " + provenance

const countUnapproved = "(SELECT COUNT(*) FROM findings f WHERE f.check_id = c.id AND " + unapproved + ")"

// fieldsFromChecks goes between SELECT and WHERE, and gives what checkColumns takes.
const fieldsFromChecks = checkFields + ", " + countUnapproved + " FROM checks c "

func checkColumns(c *api.Check) []any {
	var safeFails bool
	// Columns are read in order, so the last one can settle the outcome.
	outcome := scanner[int64](func(count int64) error {
		c.Unapproved = int32(count)
		c.Outcome = convert.Outcome(gate.Failures{Harmful: count > 0, Safe: safeFails}.Outcome())
		return nil
	})
	c.Counts = &api.Counts{}
	c.Origin = &api.Origin{}
	return slices.Concat(
		[]any{&c.Id, &c.Contract, &c.Line, &c.Revision, &c.PassedWhenRun, &safeFails},
		provenanceColumns(c.Counts, &c.Author, c.Origin, &c.CreateTime),
		[]any{outcome})
}

// AddCheck gives a check its ID and time, and stores it with its report, which
// must have no approvals applied.
func (tx Tx) AddCheck(ctx context.Context, c *api.Check, report *api.Report, findings []Finding) error {
	data, err := proto.Marshal(report)
	if err != nil {
		return err
	}
	c.Id = strings.ToLower(rand.Text()[:16])
	c.CreateTime = timestamppb.New(tx.now)
	c.Origin = cmp.Or(c.GetOrigin(), &api.Origin{})
	safeFails := convert.Failures(report).Safe
	values := slices.Concat(
		[]any{c.GetId(), c.GetContract(), c.GetLine(), c.GetRevision(), c.GetPassedWhenRun(), safeFails},
		tx.provenanceValues(c.GetCounts(), c.GetAuthor(), c.GetOrigin()),
		[]any{compress(data)})
	if _, err := tx.exec(ctx, insert("checks", checkFields+", report"), values...); err != nil {
		return err
	}
	return tx.addFindings(ctx, c.GetId(), findings)
}

func (tx Tx) addFindings(ctx context.Context, checkID string, findings []Finding) error {
	const (
		query      = "INSERT INTO findings (check_id, digest, id, short_id, rule, title, verdict) VALUES "
		rowsAtOnce = 25 // The SQLite driver is quadratic in the number of placeholders.
	)
	var values [][]any
	for _, f := range findings {
		values = append(values, findingRows(checkID, f)...)
	}
	for batch := range slices.Chunk(values, rowsAtOnce) {
		var rows []string
		var args []any
		for _, row := range batch {
			rows = append(rows, "("+placeholders(len(args)+1, len(row))+")")
			args = append(args, row...)
		}
		if _, err := tx.exec(ctx, query+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// Check returns a check with its outcome under the approvals of now, or ErrNotFound.
func (r Reader) Check(ctx context.Context, id string) (*api.Check, error) {
	return one(ctx, r, checkColumns, "SELECT "+fieldsFromChecks+"WHERE id = $1", id)
}

// Checks lists the checks on a line, or on any if it is empty.
func (r Reader) Checks(ctx context.Context, contract, line string, page Page) ([]*api.Check, string, error) {
	const query = "SELECT sequence, " + fieldsFromChecks +
		"WHERE sequence < $1 AND contract = $3 AND $4 IN ('', line) ORDER BY sequence DESC LIMIT $2"
	return newestFirst(ctx, r, page, checkColumns, query, contract, line)
}

// Report returns a check's report as AddCheck was given it.
func (r Reader) Report(ctx context.Context, checkID string) (*api.Report, error) {
	packed, err := one(ctx, r, single[[]byte], "SELECT report FROM checks WHERE id = $1", checkID)
	if err != nil {
		return nil, err
	}
	data, err := decompress(*packed)
	if err != nil {
		return nil, err
	}
	report := &api.Report{}
	return report, proto.Unmarshal(data, report)
}

// FindFindings returns the distinct findings that checks on a line have
// reported, and whose digest starts with id. Their CheckID is of one such check.
func (r Reader) FindFindings(ctx context.Context, contract, line, id string) ([]*Finding, error) {
	const query = "SELECT " + groupedFindingFields + ` FROM findings f JOIN checks c ON c.id = f.check_id
		WHERE f.short_id = $3 AND c.contract = $1 AND c.line = $2 GROUP BY f.digest`
	found, err := all(ctx, r, findingColumns, query, contract, line, id[:min(shortID, len(id))])
	return slices.DeleteFunc(found, func(f *Finding) bool { return !strings.HasPrefix(f.Digest, id) }), err
}

// PruneChecks deletes up to limit checks older than age.
// It returns how many checks it deleted.
func (tx Tx) PruneChecks(ctx context.Context, age time.Duration, limit int) (int64, error) {
	const query = "DELETE FROM checks WHERE sequence IN (SELECT sequence FROM checks WHERE created_at < $1 LIMIT $2)"
	return tx.exec(ctx, query, tx.now.Add(-age).UnixMicro(), limit)
}
