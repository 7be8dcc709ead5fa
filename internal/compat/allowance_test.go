package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// frozenPackage reads the lines of a frozen file for the package p.
func frozenPackage(t *testing.T, lines string) *shape.Contract {
	t.Helper()
	c, err := lockfile.Parse("p.wire", "wirefreeze 1\npackage p\n"+lines)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// ring returns an rpc whose messages each refer to the next, and the last to the first.
func ring(t *testing.T, name string, size int) *shape.Contract {
	var text strings.Builder
	fmt.Fprintf(&text, "rpc S.Get(%[1]s0) returns (%[1]s0)\n", name)
	for i := range size {
		fmt.Fprintf(&text, "message %[1]s%[2]d\nfield %[1]s%[2]d 1 next %[1]s%[3]d\n", name, i, (i+1)%size)
	}
	return frozenPackage(t, text.String())
}

// In rings of sizes without a common factor, every type is paired with every other.
func TestTooManyPairsFailAndDoNotPass(t *testing.T) {
	for size, want := range map[int]compat.Verdict{30: compat.Safe, 3000: compat.Breaking} {
		findings := testkit.Compare(t, ring(t, "Old", size), ring(t, "New", size+1)).Findings
		if got := worst(findings)[compat.Binary]; got != want || len(findings) > 100_000 {
			t.Errorf("rings of %d give %d findings, at worst %s; want %s", size, len(findings), got, want)
		}
	}
}
