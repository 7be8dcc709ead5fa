package web_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

const maxPage = 1_000_000

func (a answer) small() answer {
	a.t.Helper()
	if a.status != http.StatusOK || len(a.body) > maxPage {
		a.t.Fatalf("status %d with %d bytes", a.status, len(a.body))
	}
	return a
}

// hugeCheck has one breaking finding for each field of one message.
func hugeCheck(t testing.TB, s *servicekit.Service, findings int) *api.CheckResponse {
	sources := func(scalar string) string {
		var b strings.Builder
		b.WriteString(`syntax = "proto3"; package big; message M {`)
		for i := range findings {
			fmt.Fprintf(&b, "%s f%d = %d;\n", scalar, i, i+1)
		}
		return b.String() + "}"
	}
	s.Freeze(t, "big", sources("int32"))
	return s.Check(t, "big", sources("sint32"))
}

// everyMatch follows a list's pages, and counts each match of a pattern.
func everyMatch(v *visitor, address, pattern string) map[string]int {
	seen := map[string]int{}
	for address != "" {
		page := v.get(address).small()
		for _, match := range regexp.MustCompile(pattern).FindAllString(page.body, -1) {
			seen[match]++
		}
		address = page.nextPage()
	}
	return seen
}

func TestPagingShowsEverythingOnce(t *testing.T) {
	const count = 450
	s := start(t, server.Config{})
	v := bearer(t, s, servicekit.AdminToken)
	check := hugeCheck(t, s, count)
	for address, pattern := range map[string]string{
		check.GetReportUrl():         `id="f-\w+"`,
		"/contracts/big/revisions/1": `<code>f\d+</code>`,
	} {
		seen := everyMatch(v, address, pattern)
		for match, times := range seen {
			if times != 1 {
				t.Errorf("%s is there %d times", match, times)
			}
		}
		if len(seen) != count {
			t.Errorf("%s has %d entries, want %d", address, len(seen), count)
		}
	}
}

func TestAHugeCheckIsPaged(t *testing.T) {
	s := start(t, server.Config{})
	v := bearer(t, s, servicekit.AdminToken)
	check := hugeCheck(t, s, 10_000)
	last := check.GetReport().GetFindings()[9_999]
	v.get(check.GetReportUrl()).small().want(http.StatusOK, "10000 breaking changes", "Page 1 of 500")
	linkToLast := check.GetReportUrl() + "?finding=" + last.GetId()
	v.get(linkToLast).small().want(http.StatusOK, "M.f9999 changed", "Page 500 of 500")
	v.get("/").small()
	v.get("/contracts/big/revisions/1").small()
}

func TestLongTextMakesNoLongPage(t *testing.T) {
	sources := func(letter string) string {
		var b strings.Builder
		name := strings.Repeat("N", 480)
		b.WriteString(`syntax = "proto2"; message ` + name + " {")
		long := strings.Repeat("<"+letter+" ", 20_000)
		for i := range 30 {
			fmt.Fprintf(&b, "optional string %s%d = %d [default = '%s'];\n", name, i, i+1, long)
		}
		return b.String() + "}"
	}
	s := start(t, server.Config{})
	s.Freeze(t, "long", sources("a"))
	check := s.Check(t, "long", sources("b")).GetReportUrl()
	for _, address := range []string{check, "/", "/contracts/long", "/contracts/long/revisions/1"} {
		bearer(t, s, servicekit.AdminToken).get(address).small()
	}
}

func withGoogleapis(t testing.TB) *servicekit.Service {
	text := lockfile.Format(testkit.Load(t, testkit.Corpus(t, "googleapis"))).Join()
	s := start(t, server.Config{})
	if _, err := s.Admin.Freeze(t.Context(), &api.FreezeRequest{Contract: "google", FrozenText: text}); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCorpusIsPaged(t *testing.T) {
	t.Run("googleapis", func(t *testing.T) {
		if testkit.RaceDetector {
			t.Skip("too large for the race detector")
		}
		v := bearer(t, withGoogleapis(t), servicekit.AdminToken)
		queries := []string{"", "page=20", "page=500", "page=9999", "q=e", "package=google.cloud.compute.v1&page=12"}
		for _, query := range queries {
			v.get("/contracts/google/revisions/1?"+query).small().want(http.StatusOK, "Page ")
		}
	})
}

func BenchmarkPages(b *testing.B) {
	s := withGoogleapis(b)
	check := hugeCheck(b, s, 10_000).GetReportUrl()
	for _, page := range [][2]string{
		{"revision", "/contracts/google/revisions/1?page=500"},
		{"revision-search", "/contracts/google/revisions/1?q=bucket"},
		{"check", check},
		{"check-search", check + "?q=f99"},
		{"home", "/"},
	} {
		b.Run(page[0], func(b *testing.B) {
			v := bearer(b, s, servicekit.AdminToken)
			size := len(v.get(page[1]).small().body)
			for b.Loop() {
				v.get(page[1]).small()
			}
			b.ReportMetric(float64(size)/1000, "kB")
		})
	}
}
