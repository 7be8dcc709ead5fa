package lockfile_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

var limits = lockfile.Limits{Facts: 5, NameLength: 12, NameParts: 3, LocationLength: 16}

// threeFacts leaves room for two more.
const threeFacts = "wirefreeze 1\npackage shop\nmessage O\n"

func TestTextAtTheLimitsReadsAsWithoutThem(t *testing.T) {
	for _, text := range []string{
		threeFacts + "reserved O 1\n\n# Comments, however long, are no facts.\n// Nor is this.\nreserved O 3\n",
		threeFacts + "message Twelve_bytes",
		threeFacts + "message A.B.C",
		threeFacts + "rpc S.Get(A.B.C) returns (Twelve_bytes)",
		threeFacts + "field\tO\t1\tid\tstring",
		threeFacts + `reserved O "quoted.text.is.no.name and.may.be.of.any.length"`,
		threeFacts + `field O 1 id string json="a.long.key.with.dots"`,
		threeFacts + "#@ 1 1 \"a.proto\"\nmessage P",
	} {
		want, err := lockfile.Parse("f", text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := lockfile.ParseWithin("f", text, limits)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestTextPastALimitIsRefused(t *testing.T) {
	const (
		tooMany      = "the contract has more than the limit of 5 facts"
		longName     = `the name "Thirteen_long" is past the limit of 12 bytes or 3 parts`
		deepName     = `the name "A.B.C.D" is past the limit of 12 bytes or 3 parts`
		longLocation = "a source position is longer than the limit of 16 bytes"
	)
	for text, want := range map[string]string{
		threeFacts + strings.Repeat("reserved O 1\n", 3):         tooMany,
		threeFacts + "wirefreeze 1\npackage other\nmessage P":    tooMany,
		"wirefreeze 1\npackage Thirteen_long":                    longName,
		threeFacts + "message Thirteen_long":                     longName,
		threeFacts + `field O 1 Thirteen_long string json="x"`:   longName,
		threeFacts + "enum E\nvalue E 0 A alias=Thirteen_long":   longName,
		threeFacts + "message A.B.C.D":                           deepName,
		threeFacts + "rpc S.Get(O) returns (A.B.C.D)":            deepName,
		threeFacts + "#@ 1 1 \"ab.proto\"\nmessage P":            longLocation,
		threeFacts + "message A.B.C.D\nthis line is not reached": deepName,
	} {
		_, err := lockfile.ParseWithin("f", text, limits)
		if got, ok := errors.AsType[lockfile.LimitError](err); !ok || got.Error() != want {
			t.Errorf("%q gave %#v, want the LimitError %q", text, err, want)
		}
	}
}

func TestASyntaxErrorIsNoLimitError(t *testing.T) {
	_, err := lockfile.ParseWithin("f", threeFacts+"feild O 1 id string", limits)
	if fault, ok := errors.AsType[*shape.Error](err); !ok || fault.Pos.Line != 4 {
		t.Errorf("got %#v, want a *shape.Error at line 4", err)
	}
	if _, ok := errors.AsType[lockfile.LimitError](err); ok {
		t.Errorf("%v is a LimitError", err)
	}
}
