package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func decidedReport(t *testing.T, before, after string, encodings ...compat.Encoding) *api.Report {
	t.Helper()
	check := gate.Check{Frozen: testkit.Compile(t, before), Current: testkit.Compile(t, after)}
	check.Forced.Encodings = encodings
	decision, err := gate.Decide(t.Context(), check)
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.OfDecision(t.Context(), decision, report.DetailedFindings)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const renamedRPCs = 122

// renamedPackage has a large group, and after it one finding by itself.
func renamedPackage(t *testing.T) *api.Report {
	sources := func(version, scalar string) string {
		text := `syntax = "proto3"; package shop.` + version + "; message M {} service S {\n"
		for i := range renamedRPCs {
			text += fmt.Sprintf("rpc Call%d(M) returns (M);\n", i)
		}
		return text + "}\nmessage Event { " + scalar + " id = 1; bool late = 2; }"
	}
	return decidedReport(t, sources("v1", "int32"), sources("v2", "sint32"))
}

func TestAGroupIsOneShortItem(t *testing.T) {
	r := renamedPackage(t)
	var ci report.CI
	for _, format := range []struct {
		write     func(io.Writer, *api.Report) error
		itemStart string
	}{
		{ci.Write, ": breaking: "},
		{ci.WriteMarkdown, "#### breaking"},
		{ci.WriteGitHub, "::error "},
	} {
		text := written(t, format.write, r)
		isShort := strings.Count(text, format.itemStart) == 2 && strings.Count(text, "\n") < 50
		if !isShort || !strings.Contains(text, r.GetGroups()[0].GetId()) || !strings.Contains(text, "and 241 more") {
			t.Errorf("want two items, and the group's ID and the count of its further members in:\n%s", text)
		}
	}
	page := written(t, html.WriteReport, r)
	cards, members := strings.Count(page, "<article"), strings.Count(page, `<li class="member"`)
	if cards != 2 || members != len(r.GetGroups()[0].GetFindingIds()) {
		t.Errorf("the page has %d cards and %d members", cards, members)
	}
}

func TestTrackingFormatsKeepEachMemberAndNameItsGroup(t *testing.T) {
	r := renamedPackage(t)
	group := r.GetGroups()[0]
	var ci report.CI
	for _, write := range []func(io.Writer, *api.Report) error{ci.WriteGitLab, ci.WriteSARIF, ci.WriteJUnit} {
		text := written(t, write, r)
		const harmfulMembers = renamedRPCs + 1
		if got := strings.Count(text, "in the group "+group.GetId()); got != harmfulMembers {
			t.Errorf("%d findings name the group, want %d:\n%.1000s", got, harmfulMembers, text)
		}
		for _, f := range r.GetFindings() {
			if f.GetFails() && !strings.Contains(text, f.GetId()) {
				t.Errorf("%s is missing from:\n%.1000s", f.GetTitle(), text)
			}
		}
	}
}

func TestALargeGroupLeavesProofsForOtherItems(t *testing.T) {
	for _, item := range report.Items(renamedPackage(t)) {
		if len(item.GetWitnesses()) == 0 && item.GetCall() == nil {
			t.Errorf("%s has no proof: %s", item.GetTitle(), item.GetNoWitnessReason())
		}
	}
}

func TestAGroupSpeaksOfJSONOnlyWhereItIsChecked(t *testing.T) {
	const (
		before = `syntax = "proto3"; enum E { A = 0; B = 1; }`
		after  = `syntax = "proto3"; enum E { N = 0; A = 1; B = 2; }`
	)
	if effect := decidedReport(t, before, after).GetGroups()[0].GetEffect(); !strings.Contains(effect, "JSON") {
		t.Errorf("by default the effect is %q", effect)
	}
	effect := decidedReport(t, before, after, compat.Binary).GetGroups()[0].GetEffect()
	if strings.Contains(effect, "JSON") {
		t.Errorf("in binary the effect is %q", effect)
	}
}
