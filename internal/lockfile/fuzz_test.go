package lockfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// FuzzParse checks that any text that the reader accepts survives a write and a
// read, and can be judged, proved and frozen against another. The service does
// all that with text that a caller wrote.
func FuzzParse(f *testing.F) {
	const small = `wirefreeze 1
package p
rpc S.G(M) returns (M)
#@ 3 1 "a.proto"
message M
field M 1 a enum E
field M 2 m map string M
enum E
value E 0 Z
`
	for version := 1; version <= lockfile.Version; version++ {
		name := fmt.Sprintf("frozen-%d.wire", version)
		sample, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "formats", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(sample, sample)
		f.Add([]byte(small), sample)
		f.Add(sample, []byte(small))
	}
	f.Add([]byte(small), []byte(small))
	f.Add([]byte(withFamilies), []byte(small))
	f.Fuzz(func(t *testing.T, oldText, newText []byte) {
		before := parseAndRewrite(t, textfile.Decode(oldText))
		after := parseAndRewrite(t, textfile.Decode(newText))
		if before == nil || after == nil {
			return
		}
		if gate.RequireKnownFamilies(before) != nil || gate.RequireKnownFamilies(after) != nil {
			return // The service refuses these too.
		}
		result := testkit.Compare(t, before, after)
		testkit.Report(t, result, compat.AllEncodings(), 10)
		if text := lockfile.Format(result.Next(nil)).Join(); text != "" {
			if _, err := lockfile.Parse("next", text); err != nil {
				t.Fatalf("a freeze writes what cannot be read: %v in\n%s", err, text)
			}
		}
	})
}

// parseAndRewrite returns the contract in a text, and fails the test unless a
// write and a read keep it. It returns nil for text that is refused or has no fact.
func parseAndRewrite(t *testing.T, text string) *shape.Contract {
	c, err := lockfile.Parse("f", text)
	if err != nil || len(c.Packages()) == 0 {
		return nil
	}
	first := lockfile.Format(c).Join()
	again, err := lockfile.Parse("f", first)
	if err != nil {
		t.Fatalf("%v in\n%s", err, first)
	}
	if second := lockfile.Format(again).Join(); second != first {
		t.Fatalf("a read and a write turn\n%s\ninto\n%s", first, second)
	}
	return c
}
