package lockfile_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const withFamilies = `wirefreeze 1
package shop
records colours
records made-up
records sizes

fact sizes Shop "about the service"
rpc Shop.Get(Order) returns (Order)
fact colours Shop.Get "blue"
rpc Shop.Put(Order) returns (Order)

message Order
field Order 1 id string
fact sizes Order "large"
fact colours Order.id "green"
fact colours Order.id "red"
fact sizes Order.id "small"
retired Order 2 note string

message Order.Line
field Order.Line 1 count int32
fact sizes Order.Line.count "tiny"

enum State
value State 0 NEW
fact colours State.NEW "white"

fact colours .other.Far "in another package"

fact colours .shop "about the package"

accepted 7f3a9c21 field-removed Order.note "unused"
`

func mustParse(t *testing.T, text string) *shape.Contract {
	t.Helper()
	c, err := lockfile.Parse("f", text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return c
}

func TestAFactIsWrittenNextToItsSubject(t *testing.T) {
	var others, facts []string
	for line := range strings.Lines(withFamilies) {
		if strings.HasPrefix(line, "fact ") {
			facts = append(facts, line)
		} else {
			others = append(others, line)
		}
	}
	slices.Reverse(facts)
	disordered := strings.Join(slices.Concat(others, facts, facts), "")
	if got := lockfile.Format(mustParse(t, disordered)).Join(); got != withFamilies {
		t.Errorf("got\n%s", got)
	}
}

func TestAPackageWithNothingButFamiliesHasNoText(t *testing.T) {
	c := mustParse(t, withFamilies+"wirefreeze 1\npackage bare\nrecords colours\nfact colours Gone \"red\"\n")
	if got := slices.Collect(maps.Keys(lockfile.Format(c))); !slices.Equal(got, []shape.Name{"shop"}) {
		t.Errorf("wrote the packages %q", got)
	}
}

func TestBranchesThatAddFactsToNeighbouringMessagesMerge(t *testing.T) {
	git := testkit.NeedTool(t, "git")
	textWithFactsOn := func(subjects ...shape.Name) string {
		c := mustParse(t, "wirefreeze 1\npackage shop\nrecords colours\nmessage A\nmessage B\n")
		for _, subject := range subjects {
			c.Families.Record("colours", "shop", shape.Fact{Subject: subject, Text: "red"})
		}
		return lockfile.Format(c).Join()
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"base":   textWithFactsOn(),
		"ours":   textWithFactsOn("shop.A"),
		"theirs": textWithFactsOn("shop.B"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	merge := exec.CommandContext(t.Context(), git, "merge-file", "--stdout", "ours", "base", "theirs")
	merge.Dir = dir
	merged, err := merge.Output()
	if err != nil || string(merged) != textWithFactsOn("shop.A", "shop.B") {
		t.Errorf("the merge gave %v and\n%s", err, merged)
	}
}
