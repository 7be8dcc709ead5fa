package report_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"
)

func rendered(t rapid.TB, markdown string) string {
	var page strings.Builder
	unsafe := goldmark.WithRendererOptions(html.WithUnsafe())
	err := goldmark.New(goldmark.WithExtensions(extension.GFM), unsafe).Convert([]byte(markdown), &page)
	if err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(text, part)
		if !found {
			t.Fatalf("want %q next, in:\n%.3000s", part, text)
		}
		text = rest
	}
}

func TestMarkdownExplainsFailuresFirst(t *testing.T) {
	ci := inAPI
	r := everyKind()
	ci.Link = "https://example.com/checks/a1"
	ci.Advice = []string{"Record it with:", "  wirefreeze freeze"}
	r.Findings[1].Remedy = "Add `reserved 3; reserved \"gone\";` to shop.Order."
	wantParts(t, rendered(t, written(t, ci.WriteMarkdown, r)),
		"<strong>Failed: 2 breaking, 2 risky and 2 safe changes.</strong>",
		`<a href="https://example.com/checks/a1">`,
		"<h4>breaking: broken changed</h4>", "<code>api/shop.proto:7</code>, <code>field-type-changed idbroken</code>",
		"- int32 broken = 1\n+ bool broken = 1", "Add <code>reserved 3; reserved &quot;gone&quot;;</code> to Order.",
		"<h4>risky: lineless changed</h4>", "<code>api/image.binpb</code>",
		"<h4>risky, allowed by policy: gone changed</h4>",
		"<li><strong>safe, not frozen:</strong>", "<li><strong>breaking, accepted:</strong>",
		"<li><strong>safe:</strong>",
		"<p>Record it with:</p>", `<code class="language-sh">wirefreeze freeze`)
}

func TestMarkdownWithoutFindings(t *testing.T) {
	text := written(t, inAPI.WriteMarkdown, reportOf())
	wantLines(t, []string{text}, "### wirefreeze\n\n**Passed: no wire changes.**\n")
}

func TestMarkdownFitsAComment(t *testing.T) {
	const limit = 65536
	ci := inAPI
	ci.Link = "https://example.com/checks/a1"
	ci.Advice = []string{"  wirefreeze freeze"}
	text := written(t, ci.WriteMarkdown, reportOf(append(many(5000, breaking, false), finding("last", risky, true))...))
	if len(text) > limit {
		t.Errorf("got %d bytes", len(text))
	}
	leftOut := 5001 - strings.Count(text, "field-type-changed")
	wantParts(t, rendered(t, text), ci.Link, "<h4>risky: last changed</h4>", "<details>", "<li>", "</details>",
		fmt.Sprintf("Left out for lack of room: %d breaking changes.", leftOut), "wirefreeze freeze")

	for _, unit := range []string{"é", "`", "@ "} {
		ci, r := saying(strings.Repeat(unit, limit))
		for range 5 {
			r.Findings = append(r.Findings, r.Findings...)
		}
		text := written(t, ci.WriteMarkdown, r)
		if len(text) > limit || strings.ToValidUTF8(text, "") != text || !strings.Contains(text, "breaking:") {
			t.Errorf("long texts of %q gave %d bytes: %.200s", unit, len(text), text)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	code := regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	ours := regexp.MustCompile(`</?(h3|h4|p|strong|ul|li|pre)>`)
	inert := regexp.MustCompile(`^[A-Za-z0-9\s.,;:()'-]*$`)
	pieces := []string{
		"`", "``", "```", "~~~", " ", "\t", "\n", "\n\n", `"`, `\`,
		"|", "*", "_", ".", ":", "(", ")", "a", "1", "$", "&amp;", "\xff",
		"<img src=x>", "</details>", "<!--",
		"@ada", "#12", "GH-12", ":smile:", "[a](b)", "www.example.com", "https://example.com",
	}
	rapid.Check(t, func(rt *rapid.T) {
		ci, r := saying("x" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(rt, "text"), ""))
		page := rendered(rt, written(t, ci.WriteMarkdown, r))
		outside := ours.ReplaceAllString(code.ReplaceAllString(page, ""), "")
		gitHubWouldAct := strings.Contains(outside, "GH-12") || strings.Contains(outside, ":smile:")
		if !inert.MatchString(outside) || gitHubWouldAct || strings.Count(page, "<h4>") != 3 {
			rt.Fatalf("outside code there is:\n%s\nin:\n%s", outside, page)
		}
	})
}
