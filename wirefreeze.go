// Package wirefreeze checks .proto files against their frozen wire contract, as
// the wirefreeze command does. One line puts that gate in a test suite:
//
//	func TestWireContract(t *testing.T) { wirefreeze.AssertFrozen(t, ".") }
//
// The contract itself is written by the command "wirefreeze freeze".
package wirefreeze

import (
	"context"
	"errors"
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Verdict says how badly a change hurts a peer. Worse is greater.
type Verdict int

const (
	// Safe means that every value that both sides know survives.
	Safe = Verdict(compat.Safe)
	// Risky means that some values do not survive, or only on a condition.
	Risky = Verdict(compat.Risky)
	// Breaking means that an ordinary value is lost, or that a call fails.
	Breaking = Verdict(compat.Breaking)
)

func (v Verdict) String() string {
	if v < Safe || v > Breaking {
		return fmt.Sprintf("Verdict(%d)", int(v))
	}
	return compat.Verdict(v).String()
}

// Finding is one change.
type Finding struct {
	// ID is what "wirefreeze freeze --accept" takes.
	ID string
	// Rule is the kind of change, such as "field-renumbered".
	Rule string
	// Subject is the full name of what changed.
	Subject string
	Verdict Verdict
	// Fails says whether the finding fails the gate.
	Fails bool
	// Title says what changed. Remedy, what to do; it is empty for a safe change.
	Title, Remedy string
	File          string
	// Line counts from 1, and is zero for an input without lines.
	Line int
	// GroupID is empty unless the finding is in a group.
	GroupID string
}

// Group is two or more findings that one edit caused.
type Group struct {
	// ID is what "wirefreeze freeze --accept" takes for all of them.
	ID string
	// Kind is the kind of edit, such as "field-inserted".
	Kind string
	// Title names the edit. Remedy says what to do about all of it; it is empty if all is safe.
	Title, Remedy string
	// Findings come worst first.
	Findings []Finding
}

// Report is the result of a comparison.
type Report struct {
	Passed bool
	// Findings come worst first.
	Findings []Finding
	// Groups gather those of the Findings that have one cause.
	Groups []Group
	// Notes say what a reader should know about how the check was made.
	Notes []string

	message *api.Report
}

// String returns the report in the command's text format, with proofs.
func (r *Report) String() string {
	var text strings.Builder
	_ = report.Text{}.Write(&text, r.message) // A builder takes all.
	return text.String()
}

// Check compares the sources of the project in dir with its frozen contract,
// under its wirefreeze.yaml if it has one. By default any difference fails. An
// error means that nothing could be checked, as when nothing is frozen.
func Check(ctx context.Context, dir string) (*Report, error) { return check(ctx, dir, "") }

// CheckWithBase is Check as "wirefreeze check --base" makes it. It also judges
// the sources against the contract that was frozen at the merge base with a git
// ref, so a branch cannot hide a break by freezing it again.
func CheckWithBase(ctx context.Context, dir, ref string) (*Report, error) {
	if ref == "" {
		// An unset CI variable must not switch the check off.
		return nil, errors.New("the base is empty: name a branch or a commit")
	}
	return check(ctx, dir, ref)
}

func check(ctx context.Context, dir, baseRef string) (*Report, error) {
	p, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	return newReport(p.Check(ctx, nil, baseRef))
}

// Diff compares any two inputs that the command takes: sources, frozen files, a
// descriptor set, "git:REF" or "grpc://HOST:PORT". The working folder's
// wirefreeze.yaml applies. By default risky and breaking changes fail.
func Diff(ctx context.Context, oldInput, newInput string) (*Report, error) {
	p, err := openProject("")
	if err != nil {
		return nil, err
	}
	return newReport(p.Diff(ctx, oldInput, newInput))
}

// TB is the part of testing.TB that AssertFrozen uses.
type TB interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
}

// AssertFrozen fails a test unless Check passes in dir. It writes nothing.
func AssertFrozen(t TB, dir string) {
	t.Helper()
	r, err := Check(t.Context(), dir)
	assertPassed(t, dir, "wirefreeze freeze", r, err)
}

// AssertFrozenWithBase fails a test unless CheckWithBase passes in dir.
func AssertFrozenWithBase(t TB, dir, ref string) {
	t.Helper()
	r, err := CheckWithBase(t.Context(), dir, ref)
	assertPassed(t, dir, "wirefreeze freeze --base "+ref, r, err)
}

func assertPassed(t TB, dir, freezeCommand string, r *Report, err error) {
	t.Helper()
	advice := "To record an intended change, run " + freezeCommand + " in that folder."
	switch {
	case err != nil:
		t.Errorf("wirefreeze cannot check %s:\n%s", dir, report.Terminal{}.ErrorText(err))
	case !r.Passed:
		t.Errorf("the .proto files in %s do not pass against their frozen contract:\n%s\n%s", dir, r, advice)
	}
}

func openProject(dir string) (*project.Project, error) {
	return project.Open(project.Options{Dir: dir, Witnesses: report.DetailedFindings})
}

func newReport(result *project.Result, err error) (*Report, error) {
	if err != nil {
		return nil, err
	}
	r := &Report{Passed: result.Outcome() == gate.Passed, Notes: result.Notes, message: result.Report}
	for i, f := range result.Report.GetFindings() {
		r.Findings = append(r.Findings, Finding{
			ID:      f.GetId(),
			Rule:    f.GetRule(),
			Subject: f.GetSubject(),
			Verdict: Verdict(result.Rulings[i].Verdict),
			Fails:   f.GetFails(),
			Title:   f.GetTitle(),
			Remedy:  f.GetRemedy(),
			File:    f.GetPosition().GetFile(),
			Line:    int(f.GetPosition().GetLine()),
			GroupID: f.GetGroupId(),
		})
	}
	r.Groups = newGroups(result.Report, r.Findings)
	return r, nil
}

func newGroups(message *api.Report, findings []Finding) []Group {
	members := map[string][]Finding{}
	for _, f := range findings {
		members[f.GroupID] = append(members[f.GroupID], f)
	}
	var groups []Group
	for _, g := range message.GetGroups() {
		groups = append(groups, Group{
			ID:       g.GetId(),
			Kind:     g.GetKind(),
			Title:    g.GetTitle(),
			Remedy:   g.GetRemedy(),
			Findings: members[g.GetId()],
		})
	}
	return groups
}
