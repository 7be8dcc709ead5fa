package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func worst(findings []*compat.Finding) (impact map[compat.Encoding]compat.Verdict) {
	impact = map[compat.Encoding]compat.Verdict{}
	for _, f := range findings {
		for _, e := range compat.AllEncodings() {
			impact[e] = max(impact[e], f.Impact.On(e))
		}
	}
	return impact
}

// isHarmful goes by the default encodings.
func isHarmful(f *compat.Finding) bool {
	return f.Impact.Worst(compat.Encodings{compat.Binary, compat.JSON}) != compat.Safe
}

func summarize(findings []*compat.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Rule, " ", f.Subject))
	}
	slices.Sort(lines)
	return lines
}

// reread passes a contract through frozen text, as a freeze and a later check do.
func reread(t *testing.T, c *shape.Contract) *shape.Contract {
	t.Helper()
	text := lockfile.Format(c).Join()
	if text == "" {
		return shape.NewContract() // It has no frozen file.
	}
	frozen, err := lockfile.Parse("frozen.wire", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return frozen
}

// A case's header gives a verdict per encoding, and a "finding: RULE SUBJECT"
// line for each finding.
func TestCases(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		before, after := testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new")
		findings := testkit.Compare(t, before, after).Findings
		for _, e := range compat.AllEncodings() {
			want := c.Expect[e.String()]
			if e == compat.StrictJSON && want == nil {
				continue // A case need not give this verdict.
			}
			if got := worst(findings)[e].String(); !slices.Equal(want, []string{got}) {
				t.Errorf("%s is %s, want %v", e, got, want)
			}
		}
		want := slices.Sorted(slices.Values(c.Expect["finding"]))
		if got := summarize(findings); !slices.Equal(got, want) {
			t.Errorf("findings are %q, want %q", got, want)
		}
		for _, f := range findings {
			if f.Pos.File == "" || f.Title == "" {
				t.Errorf("%s %s lacks a position or a title", f.Rule, f.Subject)
			}
			checkAdvice(t, f)
		}
	})
}

// checkAdvice requires advice wherever there is harm, and none about an encoding that is off.
func checkAdvice(t *testing.T, f *compat.Finding) {
	t.Helper()
	for e, other := range map[compat.Encoding]string{compat.Binary: "JSON", compat.JSON: "inary"} {
		effect, remedy := f.Advice.Effect(compat.Encodings{e}), f.Advice.Remedy(compat.Encodings{e})
		if f.Impact.On(e) != compat.Safe && (effect == "" || remedy == "") {
			t.Errorf("%s %s lacks an effect or a remedy in %s", f.Rule, f.Subject, e)
		}
		if f.Impact.On(e) != compat.Safe && strings.Contains(effect+remedy, other) {
			t.Errorf("in %s, %s %s speaks of another encoding: %s %s", e, f.Rule, f.Subject, effect, remedy)
		}
	}
}

func TestFrozenTextStandsInForSources(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		before, after := testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new")
		ids := func(before, after *shape.Contract) (ids []string) {
			for _, f := range testkit.Compare(t, before, after).Findings {
				ids = append(ids, f.ID)
			}
			slices.Sort(ids)
			return ids
		}
		direct := ids(before, after)
		if frozen := ids(reread(t, before), reread(t, after)); !slices.Equal(direct, frozen) {
			t.Errorf("IDs from sources are %v, and from frozen text %v", direct, frozen)
		}
		if same := lockfile.Format(before).Join() == lockfile.Format(after).Join(); same != (len(direct) == 0) {
			t.Errorf("frozen texts equal: %v, but there are %d findings", same, len(direct))
		}
	})
}

func TestFreezingSettlesEveryCase(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		after := testkit.Load(t, c.Dir, "new")
		frozen := reread(t, testkit.Compare(t, testkit.Load(t, c.Dir, "old"), after).Next(nil))
		again := testkit.Compare(t, frozen, after)
		if len(again.Findings) > 0 {
			t.Errorf("after a freeze there are still findings: %q", summarize(again.Findings))
		}
		first, second := lockfile.Format(frozen).Join(), lockfile.Format(again.Next(nil)).Join()
		if first != second {
			t.Errorf("a second freeze turned\n%s\ninto\n%s", first, second)
		}
	})
}
