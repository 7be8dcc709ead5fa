package testkit

import (
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Compare compares two contracts in all their packages.
func Compare(t testing.TB, before, after *shape.Contract) *compat.Result {
	t.Helper()
	result, err := gate.Compare(t.Context(), before, after, compat.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Report rules on a comparison in some encodings, or in the default ones if
// there are none, and proves the first witnessLimit findings.
func Report(t testing.TB, result *compat.Result, encodings compat.Encodings, witnessLimit int) *api.Report {
	t.Helper()
	ruler := gate.NewRuler(gate.Policy{Terms: gate.Terms{Encodings: encodings}})
	r, err := report.Build(t.Context(), ruler.ApplyAll(result.Findings), witnessLimit)
	if err != nil {
		t.Fatal(err)
	}
	return r
}
