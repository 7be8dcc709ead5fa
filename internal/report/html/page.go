// Package html writes a report as one HTML file. It also has the frame, the style
// sheet and the view of a finding, on which the web pages of the service build.
// A page has no script and loads nothing: its one style sheet is inside it.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"
)

//go:embed templates
var files embed.FS

//go:embed style.css
var style string

const templateFiles = "templates/*.html"

// ContentPolicy is the content security policy of every page, less the parts
// that only a header can carry.
func ContentPolicy() string { return contentPolicy() }

var contentPolicy = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(style))
	return strings.Join([]string{
		"default-src 'none'",
		"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
		"img-src 'self' data:",
		"form-action 'self'",
		"base-uri 'none'",
	}, "; ")
})

// Frame is what stands around the body of a page.
type Frame struct {
	Title string
	// Home is the address behind the program's name. A file has none.
	Home string
	// Trail leads from there to the page.
	Trail []Link
}

// Link is a text with the address that it leads to, if any.
type Link struct{ Text, Href string }

// Templates is a set of templates that has all of this package's.
type Templates struct{ *template.Template }

func parseTemplates() Templates {
	return Templates{template.Must(template.New("").Funcs(functions()).ParseFS(files, templateFiles))}
}

// Extend returns this package's templates together with the files templates/*.html
// of own. Those may use this package's functions as well as theirs, and may fill the
// blocks "viewer", in the frame, and "approval", under a finding. It panics if
// they do not parse.
func Extend(own fs.FS, ownFunctions template.FuncMap) Templates {
	return Templates{template.Must(parseTemplates().Funcs(ownFunctions).ParseFS(own, templateFiles))}
}

// WritePage writes a whole page: the named template, applied to body, in a frame.
// frame is a Frame, or a struct that embeds one. Nothing is written if a template fails.
func (t Templates) WritePage(w io.Writer, frame any, name string, body any) error {
	var page bytes.Buffer
	if err := t.ExecuteTemplate(&page, "top", frame); err != nil {
		return err
	}
	var content strings.Builder
	if err := t.ExecuteTemplate(&content, name, body); err != nil {
		return err
	}
	page.WriteString(inert.Replace(content.String()))
	page.WriteString("</main>\n</body>\n</html>\n")
	_, err := page.WriteTo(w)
	return err
}

// inert respells what GitHub's runner would obey if a report went to a job's
// log. A browser shows the same text.
var inert = strings.NewReplacer("##[", "#&#35;[", "::", "&#58;&#58;")
