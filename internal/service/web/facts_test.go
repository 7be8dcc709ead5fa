package web

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const (
	httpFamily   shape.Family = "http"
	optionFamily shape.Family = "option"
)

// shopWithFacts has a fact about each kind of subject.
func shopWithFacts() *shape.Contract {
	order := shape.Payload{Message: "shop.Order"}
	boolean := shape.Type{Kind: shape.Bool}
	c := &shape.Contract{
		RPCs: map[shape.Name]*shape.RPC{
			"shop.Shop.Get": {Name: "shop.Shop.Get", Request: order, Response: order},
			"shop.Shop.Put": {Name: "shop.Shop.Put", Request: order, Response: order},
		},
		Messages: map[shape.Name]*shape.Message{"shop.Order": {
			Name:    "shop.Order",
			Package: "shop",
			Fields: []shape.Field{
				{Number: 1, Name: "gift", JSONName: "gift", Type: boolean},
				{Number: 2, Name: "rush", JSONName: "rush", Type: boolean},
			},
		}},
		Enums: map[shape.Name]*shape.Enum{"shop.State": {
			Name:    "shop.State",
			Package: "shop",
			Values:  []shape.Value{{Name: "OPEN", JSONName: "OPEN"}},
		}},
		Families: shape.Families{},
	}
	c.Families.Record(httpFamily, "shop",
		shape.Fact{Subject: "shop.Shop", Text: "host example.com"},
		shape.Fact{Subject: "shop.Shop.Get", Text: "GET /orders/<id>"})
	c.Families.Record(optionFamily, "shop",
		shape.Fact{Subject: "shop", Text: "java_package com.shop"},
		shape.Fact{Subject: "shop.Order", Text: "resource orders"},
		shape.Fact{Subject: "shop.Order.gift", Text: "<script>required</script>"},
		shape.Fact{Subject: "shop.Order.kind", Text: "one is required"},
		shape.Fact{Subject: "shop.State.OPEN", Text: "deprecated"},
		shape.Fact{Subject: "shop.Unlisted.part", Text: "far away"})
	c.Families.Record(optionFamily, "notes", shape.Fact{Subject: "notes", Text: "go_package notespb"})
	return c
}

var htmlTag = regexp.MustCompile(`<[^>]*>`)

// revisionText returns what the page of a contract reads as, still escaped.
func revisionText(t *testing.T, c *shape.Contract, query url.Values) string {
	t.Helper()
	p := revisionPage{Revision: &api.Revision{Contract: "shop", Number: 1}, Shape: c, At: address{Query: query}}
	var page strings.Builder
	if err := writePage(&page, viewer{}, p); err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(page.String(), "<main")
	return strings.Join(strings.Fields(htmlTag.ReplaceAllString(body, " ")), " ")
}

func TestFactsStandBesideTheirSubjects(t *testing.T) {
	text := revisionText(t, shopWithFacts(), nil)
	for _, want := range []string{
		"Response http host example.com Get Order Order http Get: GET /orders/&lt;id&gt; Put",
		"options option resource orders option kind: one is required 1 gift bool",
		"1 gift bool option gift: &lt;script&gt;required&lt;/script&gt; 2 rush bool",
		"0 OPEN option OPEN: deprecated",
		"option java_package com.shop option Unlisted.part: far away service Shop",
		"All packages notes shop",
		"option go_package notespb package shop",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in: %s", want, text)
		}
	}
}

func TestFactsCanBeLookedUp(t *testing.T) {
	for _, test := range []struct{ key, value, shown, hidden string }{
		{"q", "/orders", "Get Order Order http Get: GET", "Put"},
		{"q", "required", "message Order", "enum State"},
		{"q", "unlisted", "far away", "java_package"},
		{"package", "notes", "go_package notespb", "java_package"},
		{"name", "shop", "far away", "message Order"},
		{"name", "shop.Order", "resource orders", "far away"},
	} {
		text := revisionText(t, shopWithFacts(), url.Values{test.key: {test.value}})
		if !strings.Contains(text, test.shown) || strings.Contains(text, test.hidden) {
			t.Errorf("%+v gives: %s", test, text)
		}
	}
}

func TestManyFactsArePagedAndEachIsShownOnce(t *testing.T) {
	const count, pages = 1000, 5
	c := shopWithFacts()
	var want []string
	for i := range count {
		want = append(want, fmt.Sprint("many-", i))
		c.Families.Record(optionFamily, "shop", shape.Fact{Subject: "shop.Order.gift", Text: want[i]})
	}
	many := regexp.MustCompile(`many-\d+`)
	var got []string
	for number := 1; number <= pages; number++ {
		text := revisionText(t, c, url.Values{"page": {fmt.Sprint(number)}})
		if place := fmt.Sprintf("Page %d of %d", number, pages); !strings.Contains(text, place) {
			t.Fatalf("want %q in: %s", place, text)
		}
		got = append(got, many.FindAllString(text, -1)...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the pages show %d facts, want each of %d once and in order", len(got), count)
	}
}
