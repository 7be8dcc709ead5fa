package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestMain(m *testing.M) { servicekit.Main(m) }

const (
	shop = `syntax = "proto3"; package shop.v1;
		service Shop { rpc Pay(Payment) returns (stream Receipt); }
		message Payment { int32 amount = 2; string note = 4; reserved 9 to 11; }
		message Receipt { Payment payment = 1; }`
	// markup would run, load or restyle something if any page took it for HTML.
	markup = `"><img src=x id=injected onerror=alert(1)></q></code><script>alert(1)</script>`
)

var brokenShop = strings.Replace(shop, "int32", "sint32", 1)

// visitor is a browser without a screen. It keeps cookies and follows no redirect.
type visitor struct {
	t       testing.TB
	base    string
	client  *http.Client
	headers map[string]string
}

func newVisitor(t testing.TB, s *servicekit.Service) *visitor {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{
		t:       t,
		base:    s.URL,
		client:  &http.Client{Jar: jar, CheckRedirect: stay},
		headers: map[string]string{},
	}
}

func bearer(t testing.TB, s *servicekit.Service, secret string) *visitor {
	v := newVisitor(t, s)
	v.headers["Authorization"] = "Bearer " + secret
	return v
}

func signedIn(t testing.TB, s *servicekit.Service, secret string) *visitor {
	v := newVisitor(t, s)
	v.post("/signin", url.Values{"token": {secret}}).want(http.StatusSeeOther)
	return v
}

type answer struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

func (v *visitor) do(method, address string, form url.Values) answer {
	v.t.Helper()
	absolute := v.base + strings.TrimPrefix(address, v.base)
	request, err := http.NewRequestWithContext(v.t.Context(), method, absolute, strings.NewReader(form.Encode()))
	if err != nil {
		v.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for key, value := range v.headers {
		request.Header.Set(key, value)
	}
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		v.t.Fatal(err)
	}
	return answer{v.t, response.StatusCode, response.Header, string(body)}
}

func (v *visitor) get(address string) answer {
	v.t.Helper()
	return v.do(http.MethodGet, address, nil)
}

func (v *visitor) post(address string, form url.Values) answer {
	v.t.Helper()
	return v.do(http.MethodPost, address, form)
}

var (
	hidden = regexp.MustCompile(`(?s)<head>.*</head>`)
	tag    = regexp.MustCompile(`<[^>]*>`)
)

// text is what the page reads as, with a space for each tag.
func (a answer) text() string {
	withoutTags := tag.ReplaceAllString(hidden.ReplaceAllString(a.body, ""), " ")
	return strings.Join(strings.Fields(html.UnescapeString(withoutTags)), " ")
}

// want checks the status, and that the page reads each text; or not, after a "!".
func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %.300s", a.status, status, a.text())
	}
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(a.text(), wanted) == absent {
			a.t.Errorf("want %q in: %.2000s", text, a.text())
		}
	}
	return a
}

// find returns the group of the pattern's first match in the markup, or "".
func (a answer) find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(a.body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func (a answer) formToken() string { return a.find(`name="form_token" value="(\w+)"`) }
func (a answer) nextPage() string  { return a.find(`rel="next" href="([^"#]+)`) }
