package gate_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// quotas is a made-up family, in which losing a fact is breaking.
var quotas = compat.Family{
	Name: "quota",
	Judge: func(_ context.Context, change compat.FamilyChange) ([]*compat.Finding, error) {
		var findings []*compat.Finding
		for pkg, facts := range change.OldFacts {
			for _, fact := range facts {
				isKept := func(now shape.Fact) bool { return now.Subject == fact.Subject && now.Text == fact.Text }
				if !slices.ContainsFunc(change.NewFacts[pkg], isKept) {
					findings = append(findings, &compat.Finding{
						Rule:    "quota-removed",
						Subject: fact.Subject,
						Package: pkg,
						Before:  compat.Verbatim(fact.Text),
						Impact:  compat.Hurts(compat.OldToNew, compat.Breaking, compat.Breaking),
					})
				}
			}
		}
		return findings, nil
	},
}

// shopWith returns a contract as a frozen file with some further lines gives it.
func shopWith(t *testing.T, header, facts string) *shape.Contract {
	t.Helper()
	c, err := lockfile.Parse("shop.wire", "wirefreeze 1\npackage shop\n"+header+"message Order\n"+facts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func decide(t *testing.T, check gate.Check) *gate.Decision {
	t.Helper()
	decision, err := gate.Decide(t.Context(), check)
	if err != nil {
		t.Fatal(err)
	}
	return decision
}

const (
	recordsQuotas = "records quota\n"
	quotaFact     = "fact quota Order \"10 a second\"\n"
)

func TestNotRecordedIsNotAbsent(t *testing.T) {
	gate.AddFamily(t, quotas)
	unrecorded := shopWith(t, "", "")
	absent := shopWith(t, recordsQuotas, "")
	present := shopWith(t, recordsQuotas, quotaFact)
	for _, test := range []struct {
		name                  string
		frozen, current, next *shape.Contract
		want                  gate.Outcome
		upToDate, noted       bool
	}{
		{name: "unchanged", frozen: present, current: present, next: present, upToDate: true},
		{name: "removed", frozen: present, current: absent, next: absent, want: gate.Failed},
		{name: "not shown by the input", frozen: present, current: unrecorded, next: present, upToDate: true},
		{name: "not frozen yet", frozen: unrecorded, current: present, next: present, noted: true},
	} {
		d := decide(t, gate.Check{Purpose: gate.Verifying, Frozen: test.frozen, Current: test.current})
		if d.Outcome() != test.want || d.UpToDate != test.upToDate || (len(d.Notes) > 0) != test.noted {
			t.Errorf("%s: outcome %d, up to date %t, notes %q", test.name, d.Outcome(), d.UpToDate, d.Notes)
		}
		next, _ := d.Next()
		if got, want := lockfile.Format(next).Join(), lockfile.Format(test.next).Join(); got != want {
			t.Errorf("%s: a freeze gives\n%swant\n%s", test.name, got, want)
		}
	}
}

func TestDroppingAFamilyHidesNothingFromTheBase(t *testing.T) {
	gate.AddFamily(t, quotas)
	d := decide(t, gate.Check{
		Base:    &gate.Base{Name: "main", Contract: shopWith(t, recordsQuotas, quotaFact)},
		Frozen:  shopWith(t, "", ""),
		Current: shopWith(t, recordsQuotas, ""),
	})
	if len(d.ToAccept) != 1 || d.ToAccept[0].Rule != "quota-removed" {
		t.Errorf("got %v", d.Rulings)
	}
}

func TestANarrowedFreezeTakesTheFactsOfReachedTypes(t *testing.T) {
	gate.AddFamily(t, quotas)
	withQuota := func(text string) *shape.Contract {
		c := testkit.Compile(t, `-- a.proto --
			syntax = "proto3"; package a; import "b.proto"; message A { b.Used used = 1; }
-- b.proto --
			syntax = "proto3"; package b; message Used { int32 n = 1; } message Other {}`)
		c.Families.Record("quota", "b", shape.Fact{Subject: "b.Other", Text: text})
		c.Families.Record("quota", "b", shape.Fact{Subject: "b.Used.n", Text: text})
		return c
	}
	check := gate.Check{Frozen: withQuota("old"), Current: withQuota("new"), Scope: shape.Scope{"a"}}
	d := decide(t, check)
	if len(d.Rulings) != 1 || d.Rulings[0].Subject != "b.Used.n" {
		t.Errorf("got %v", d.Rulings)
	}
	next, _ := d.Next()
	want := []shape.Fact{{Subject: "b.Other", Text: "old"}, {Subject: "b.Used.n", Text: "new"}}
	if got := next.Families["quota"]["b"]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFamilyWithoutRulesIsRefused(t *testing.T) {
	_, err := gate.Decide(t.Context(), gate.Check{Frozen: shopWith(t, recordsQuotas, ""), Current: shopWith(t, "", "")})
	if refusal, _ := errors.AsType[gate.Refusal](err); !strings.Contains(string(refusal), "upgrade wirefreeze") {
		t.Errorf("got %v", err)
	}
}
