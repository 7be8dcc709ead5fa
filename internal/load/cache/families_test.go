package cache_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const (
	colours shape.Family = "colours"
	sizes   shape.Family = "made-up-sizes"
	// weights is read only where it cannot be recorded.
	weights shape.Family = "weights"

	awkwardText = "a \"quote\", a \\ and\r\n<<<<<<< a line\t#@ (x=y) é \xff\x00 "
)

func factAt(file string, line int32, subject shape.Name, text string) shape.Fact {
	return shape.Fact{Subject: subject, Text: text, Pos: shape.Pos{File: file, Line: line, Column: 3}}
}

var (
	red     = factAt("order.proto", 4, "shop.Order.id", "red")
	awkward = factAt("order.proto", 5, "shop.Order.id", awkwardText)
	blank   = factAt("cart.proto", 6, "shop.Cart", "")
	keyword = factAt("cart.proto", 7, "shop.string", "a subject that is a keyword")
	root    = factAt("loose.proto", 8, "", "about the package without a name")
)

// familySources has the files of a project. All but dep.proto are its own.
var familySources = map[string]sample{
	"cart.proto": {
		`package shop; message Cart {}`,
		factsByFamily{colours: {keyword, blank}, sizes: nil},
	},
	"order.proto": {
		`package shop; import "dep.proto"; message Order { optional dep.ID id = 1; }`,
		factsByFamily{
			colours: {red, awkward, factAt("order.proto", 9, blank.Subject, blank.Text)},
			sizes:   nil,
			weights: {factAt("order.proto", 1, "shop.Order", "cart.proto was not read for this")},
		},
	},
	"loose.proto": {
		`message Loose {}`,
		factsByFamily{colours: {root}},
	},
	"unread.proto": {
		`package unread; message M {}`,
		nil,
	},
	"undefined.proto": {
		`package undefined;`,
		factsByFamily{colours: nil, weights: {factAt("undefined.proto", 1, "undefined", "no definitions")}},
	},
	"dep.proto": {
		`package dep; message ID {}`,
		factsByFamily{colours: {factAt("dep.proto", 1, "dep.ID", "only imported")}},
	},
}

func wantedFamilies() shape.Families {
	return shape.Families{
		colours: {"shop": {blank, awkward, red, keyword}, "": {root}},
		sizes:   {"shop": nil},
	}
}

func withoutPositions(families shape.Families) shape.Families {
	for _, byPackage := range families {
		for _, facts := range byPackage {
			for i := range facts {
				facts[i].Pos = shape.Pos{}
			}
		}
	}
	return families
}

func TestAFamilyIsCarriedFromSourcesToFrozenTextAndBack(t *testing.T) {
	files := throughAPack(t, familySources)
	isImport := func(name string) bool { return name == "dep.proto" }
	linked, err := parse.Compile(t.Context(), parse.Sources{
		Inputs: slices.DeleteFunc(slices.Sorted(maps.Keys(files)), isImport),
		Load:   func(name string) (*parse.File, error) { return files[name], nil },
		Locate: func(_, name string) (string, bool) { return name, files[name] != nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := wantedFamilies(); !reflect.DeepEqual(linked.Families, want) {
		t.Fatalf("linking gives\n%#v, want\n%#v", linked.Families, want)
	}

	readBack := func(text string) shape.Families {
		c, err := lockfile.Parse("all.wire", text)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		return c.Families
	}
	located := lockfile.FormatLocated(linked)
	if got := readBack(located); !reflect.DeepEqual(got, wantedFamilies()) {
		t.Errorf("read %#v from\n%s", got, located)
	}
	plain := lockfile.Format(linked).Join()
	if got := withoutPositions(readBack(plain)); !reflect.DeepEqual(got, withoutPositions(wantedFamilies())) {
		t.Errorf("read %#v from\n%s", got, plain)
	}
}
