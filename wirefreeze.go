// Package wirefreeze checks .proto files against their frozen wire contract, as
// the wirefreeze command does. One line puts that gate in a test suite:
//
//	func TestWireContract(t *testing.T) { wirefreeze.AssertFrozen(t, ".") }
//
// The contract itself is written by the command "wirefreeze freeze".
package wirefreeze

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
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
}

// Report is the result of a comparison.
type Report struct {
	Passed bool
	// Findings come worst first.
	Findings []Finding

	message *api.Report
}

// String returns the report as the command prints it, with proofs.
func (r *Report) String() string {
	var text strings.Builder
	_ = report.Text{}.Write(&text, r.message) // A builder takes all.
	return text.String()
}

// Check compares the sources of the project in dir with its frozen contract,
// under its wirefreeze.yaml if it has one. By default any difference fails. An
// error means that nothing could be checked, as when nothing is frozen.
func Check(ctx context.Context, dir string) (*Report, error) {
	loader, err := newLoader(dir)
	if err != nil {
		return nil, err
	}
	current, err := loader.Load(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := lockfile.Open(ctx, loader.Disk.Path(loader.Config.Frozen))
	if err != nil {
		return nil, err
	}
	if !folder.Exists() {
		return nil, fmt.Errorf("%s: no frozen contract here; create it with: wirefreeze freeze", folder.Path)
	}
	policy := loader.Config.Policy
	policy.FailOn = cmp.Or(policy.FailOn, gate.FailOnAny)
	return compare(folder.Contract, current, policy), nil
}

// Diff compares any two inputs that the command takes: sources, frozen files, a
// descriptor set, "git:REF" or "grpc://HOST:PORT". The working folder's
// wirefreeze.yaml applies. By default risky and breaking changes fail.
func Diff(ctx context.Context, oldInput, newInput string) (*Report, error) {
	loader, err := newLoader("")
	if err != nil {
		return nil, err
	}
	before, err := loader.Load(ctx, oldInput)
	if err != nil {
		return nil, err
	}
	after, err := loader.Load(ctx, newInput)
	if err != nil {
		return nil, err
	}
	before, after = load.Pair(before, after)
	return compare(before, after, loader.Config.Policy), nil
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
	switch r, err := Check(t.Context(), dir); {
	case err != nil:
		t.Errorf("wirefreeze cannot check %s:\n%s", dir, report.Terminal{}.ErrorText(err))
	case !r.Passed:
		t.Errorf("the .proto files in %s differ from their frozen contract:\n%s\nTo record an intended change, run wirefreeze freeze in that folder.", dir, r)
	}
}

func newLoader(dir string) (*load.Loader, error) {
	settings, err := config.Read(source.Disk(dir), ".")
	return &load.Loader{Disk: source.Disk(dir), Config: settings}, err
}

func compare(before, after *shape.Contract, policy gate.Policy) *Report {
	result := compat.Compare(before, after, nil)
	rulings := policy.Apply(result.Findings)
	r := &Report{Passed: rulings.Outcome() == gate.Passed, message: report.Build(rulings, report.DetailedFindings)}
	for i, f := range r.message.GetFindings() {
		r.Findings = append(r.Findings, Finding{
			ID: f.GetId(), Rule: f.GetRule(), Subject: f.GetSubject(), Verdict: Verdict(rulings[i].Verdict), Fails: f.GetFails(),
			Title: f.GetTitle(), Remedy: f.GetRemedy(), File: f.GetPosition().GetFile(), Line: int(f.GetPosition().GetLine()),
		})
	}
	return r
}
