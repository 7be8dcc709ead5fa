// Package page renders the web pages, and the report as one HTML file. A page
// has no script and loads nothing: its one style sheet is inside it.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"
)

//go:embed templates
var files embed.FS

//go:embed style.css
var style string

// ContentPolicy is the content security policy of every page, less the parts
// that only a header can carry.
func ContentPolicy() string { return contentPolicy() }

var contentPolicy = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src 'self' data:; form-action 'self'; base-uri 'none'"
})

// Parsed on first use, so that a command that prints text does not pay for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))
})

// Viewer is who looks at a page.
type Viewer struct {
	// Name is empty for somebody who is not signed in.
	Name, Role string
	// FormToken goes into each form, to show that it came from one of our pages.
	FormToken string
	// Here is the address of the page, to come back to after signing in.
	Here string
}

// Link is a step in the trail above a page.
type Link struct{ Text, Href string }

// Body is what one page shows.
type Body interface {
	// frame returns the body's template, the page's title and its trail.
	frame() (name, title string, trail []Link)
}

// Write renders a page of the service. Nothing is written if that fails.
func Write(w io.Writer, viewer Viewer, body Body) error { return write(w, &viewer, body) }

func write(w io.Writer, viewer *Viewer, body Body) error {
	name, title, trail := body.frame()
	var out bytes.Buffer
	frame := struct {
		Title  string
		Trail  []Link
		Viewer *Viewer
		Style  template.CSS
		Policy string
	}{title, trail, viewer, template.CSS(style), ContentPolicy()}
	if err := templates().ExecuteTemplate(&out, "top", frame); err != nil {
		return err
	}
	var content strings.Builder
	if err := templates().ExecuteTemplate(&content, name, body); err != nil {
		return err
	}
	out.WriteString(inert.Replace(content.String()) + "</main>\n</body>\n</html>\n")
	_, err := out.WriteTo(w)
	return err
}

// inert respells what GitHub's runner would obey if a report went to a job's
// log. A browser shows the same text.
var inert = strings.NewReplacer("##[", "#&#35;[", "::", "&#58;&#58;")

// SignIn asks for a token.
type SignIn struct {
	// Next is where to go afterwards. Problem is why the last try failed.
	Next, Problem string
}

func (SignIn) frame() (string, string, []Link) { return "signin", "Sign in", nil }

// Problem stands in for a page that cannot be shown.
type Problem struct {
	Status        int
	Title, Detail string
}

func (p Problem) frame() (string, string, []Link) { return "problem", p.Title, []Link{{Text: p.Title}} }
