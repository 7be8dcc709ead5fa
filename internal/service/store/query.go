package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Reader has the queries that work inside a transaction and outside one.
type Reader struct {
	db interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

// checkText gives one answer on both databases: only PostgreSQL refuses such text itself.
func checkText(args []any) error {
	for _, arg := range args {
		if text, ok := arg.(string); ok && (strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text)) {
			return ErrBadText
		}
	}
	return nil
}

// exec returns the number of rows changed.
func (tx Tx) exec(ctx context.Context, query string, args ...any) (int64, error) {
	if err := checkText(args); err != nil {
		return 0, err
	}
	result, err := tx.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execOne fails with ifNone if the statement changes no row.
func (tx Tx) execOne(ctx context.Context, ifNone error, query string, args ...any) error {
	changed, err := tx.exec(ctx, query, args...)
	if err == nil && changed == 0 {
		return ifNone
	}
	return err
}

// placeholders returns "$first, $first+1, ...", count in all.
func placeholders(first, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = "$" + strconv.Itoa(first+i)
	}
	return strings.Join(list, ", ")
}

// all reads rows. columns says where in a new record each column goes.
func all[T any](ctx context.Context, r Reader, columns func(*T) []any, query string, args ...any) ([]*T, error) {
	if err := checkText(args); err != nil {
		return nil, err
	}
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var records []*T
	for rows.Next() {
		record := new(T)
		if err := rows.Scan(columns(record)...); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, rows.Err()
}

// one is all for a single row, and fails with ErrNotFound.
func one[T any](ctx context.Context, r Reader, columns func(*T) []any, query string, args ...any) (*T, error) {
	records, err := all(ctx, r, columns, query, args...)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, ErrNotFound
	}
	return records[0], nil
}

func single[T any](value *T) []any { return []any{value} }

// Page asks for part of a list.
type Page struct {
	// Token is empty for the first page.
	Token string
	Size  int
}

// byName pages a query that takes the last name and the limit as $1 and $2.
func byName[T any](ctx context.Context, r Reader, page Page, name func(*T) string, columns func(*T) []any, query string, args ...any) ([]*T, string, error) {
	records, err := all(ctx, r, columns, query, append([]any{page.Token, page.Size + 1}, args...)...)
	if len(records) <= page.Size {
		return records, "", err
	}
	return records[:page.Size], name(records[page.Size-1]), err
}

// newestFirst pages a query that takes the last key and the limit as $1 and $2,
// and has the key as its first column.
func newestFirst[T any](ctx context.Context, r Reader, page Page, columns func(*T) []any, query string, args ...any) ([]*T, string, error) {
	before, err := int64(math.MaxInt64), error(nil)
	if page.Token != "" {
		if before, err = strconv.ParseInt(page.Token, 10, 64); err != nil {
			return nil, "", ErrBadPageToken
		}
	}
	keys, read := make([]int64, page.Size+1), 0
	records, err := all(ctx, r, func(record *T) []any {
		read++
		return append([]any{&keys[read-1]}, columns(record)...)
	}, query, append([]any{before, page.Size + 1}, args...)...)
	if len(records) <= page.Size {
		return records, "", err
	}
	return records[:page.Size], strconv.FormatInt(keys[page.Size-1], 10), err
}

// scanner reads a column of type T through a function. NULL is skipped.
type scanner[T any] func(T) error

func (s scanner[T]) Scan(column any) error {
	value, ok := column.(T)
	if !ok && column != nil {
		return fmt.Errorf("a column holds %T, not %T", column, value)
	} else if !ok {
		return nil
	}
	return s(value)
}

func timeColumn(into **timestamppb.Timestamp) sql.Scanner {
	return scanner[int64](func(micros int64) error {
		*into = timestamppb.New(time.UnixMicro(micros))
		return nil
	})
}

func wordsColumn(into *[]string) sql.Scanner {
	return scanner[string](func(list string) error {
		*into = strings.Fields(list)
		return nil
	})
}

// provenance is the columns that revisions and checks end in.
const provenance = "breaking, risky, safe, author, repository, commit_id, branch, ci_url, created_at"

func provenanceColumns(counts **api.Counts, author *string, origin **api.Origin, created **timestamppb.Timestamp) []any {
	c, o := &api.Counts{}, &api.Origin{}
	*counts, *origin = c, o
	return []any{&c.Breaking, &c.Risky, &c.Safe, author, &o.Repository, &o.Commit, &o.Branch, &o.CiUrl, timeColumn(created)}
}

func (tx Tx) provenanceValues(c *api.Counts, author string, o *api.Origin) []any {
	return []any{c.GetBreaking(), c.GetRisky(), c.GetSafe(), author, o.GetRepository(), o.GetCommit(), o.GetBranch(), o.GetCiUrl(), tx.now.UnixMicro()}
}

// A compressor takes a megabyte to set up, which is more than most checks cost.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(data) // A buffer takes all.
	_ = w.Close()
	return packed.Bytes()
}

func decompress(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
