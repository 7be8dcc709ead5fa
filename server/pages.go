package server

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/page"
)

// visit is one request for a page.
type visit struct {
	*service
	w http.ResponseWriter
	r *http.Request
	// token is the visitor's own, or nil. session is set if it came by cookie.
	token   *api.Token
	session string
	status  int
}

// access is who may ask for a page.
type access uint8

const (
	anybody access = iota
	// readers includes everybody under PublicRead.
	readers
	// signedIn is for forms, which must also carry the session's form token.
	signedIn
)

func (s *Server) mountPages(mux *http.ServeMux) {
	origins := http.NewCrossOriginProtection()
	if s.config.PublicURL != "" {
		_ = origins.AddTrustedOrigin(s.config.PublicURL) // New has checked its form.
	}
	route := func(pattern string, who access, show func(*visit) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.serveVisit(w, r, func(v *visit) error {
				if origins.Check(r) != nil {
					return errForgedForm
				}
				if err := s.admit(v, who); err != nil {
					return err
				}
				return show(v)
			})
		})
	}
	route("GET /{$}", readers, (*visit).home)
	route("GET /checks/{id}", readers, (*visit).checkPage)
	route("POST /checks/{id}/approve", signedIn, (*visit).approve)
	route("POST /checks/{id}/revoke", signedIn, (*visit).revoke)
	route("GET /contracts/{contract}", readers, (*visit).contractPage)
	route("GET /contracts/{contract}/badge.svg", readers, (*visit).badge)
	route("GET /contracts/{contract}/compare", readers, (*visit).comparison)
	route("GET /contracts/{contract}/meeting", readers, (*visit).meeting)
	route("GET /contracts/{contract}/revisions/{number}", readers, (*visit).revisionPage)
	route("GET /contracts/{contract}/revisions/{number}/frozen.wire", readers, (*visit).download)
	route("GET /signin", anybody, (*visit).signInPage)
	route("POST /signin", anybody, (*visit).signIn)
	route("POST /signout", signedIn, (*visit).signOut)
	route("/", anybody, func(*visit) error { return errNoPage })
}

var errNoPage = connect.NewError(connect.CodeNotFound, "there is no page at this address")

func (s *Server) serveVisit(w http.ResponseWriter, r *http.Request, serve func(*visit) error) {
	start, who := time.Now(), &caller{}
	r = r.WithContext(withCaller(r.Context(), who))
	r.Body = http.MaxBytesReader(w, r.Body, maxOtherCalls)
	w.Header().Set("Content-Security-Policy", page.ContentPolicy()+"; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")
	v := &visit{service: s.service, w: w, r: r, status: http.StatusOK}
	level, cause := slog.LevelInfo, error(nil)
	if err := serve(v); err != nil {
		public := publicError(err)
		if cause = errors.Join(public.Unwrap(), v.showProblem(public)); cause != nil {
			level = slog.LevelError
		}
	}
	// The pattern and not the address, which is the visitor's text.
	attributes := []slog.Attr{
		slog.String("page", r.Pattern), slog.String("token", v.token.GetName()), slog.String("contract", who.contract),
		slog.Int("status", v.status), slog.Int64("ms", time.Since(start).Milliseconds()),
	}
	if cause != nil {
		attributes = append(attributes, slog.Any("error", cause))
	}
	s.config.Logger.LogAttrs(r.Context(), level, "page", attributes...)
}

var problems = map[connect.Code]page.Problem{
	connect.CodeNotFound:           {Status: http.StatusNotFound, Title: "Not found"},
	connect.CodeUnauthenticated:    {Status: http.StatusUnauthorized, Title: "Not signed in"},
	connect.CodePermissionDenied:   {Status: http.StatusForbidden, Title: "Not allowed"},
	connect.CodeInvalidArgument:    {Status: http.StatusBadRequest, Title: "That did not work"},
	connect.CodeFailedPrecondition: {Status: http.StatusConflict, Title: "That did not work"},
	connect.CodeResourceExhausted:  {Status: http.StatusUnprocessableEntity, Title: "Too much to show"},
	connect.CodeUnavailable:        {Status: http.StatusServiceUnavailable, Title: "Unavailable"},
}

func (v *visit) showProblem(err *connect.Error) error {
	if err.Code() == connect.CodeUnauthenticated && v.r.Header.Get("Authorization") == "" {
		v.redirect(page.Address{Path: "/signin"}.With("next", v.here()))
		return nil
	}
	problem, known := problems[err.Code()]
	if !known {
		problem = page.Problem{Status: http.StatusInternalServerError, Title: "Something went wrong"}
	}
	problem.Detail, v.status = err.Message(), problem.Status
	return v.show(problem)
}

func (v *visit) show(body page.Body) error {
	viewer := page.Viewer{Name: v.token.GetName(), Role: convert.RoleName(v.token.GetRole()), FormToken: v.formToken()}
	if v.r.URL.Path != "/signin" {
		viewer.Here = v.here()
	}
	var html bytes.Buffer
	if err := page.Write(&html, viewer, body); err != nil {
		return err
	}
	v.send("text/html; charset=utf-8", html.Bytes())
	return nil
}

func (v *visit) send(contentType string, content []byte) {
	v.w.Header().Set("Content-Type", contentType)
	v.w.WriteHeader(v.status)
	_, _ = v.w.Write(content) // The visitor has left.
}

func (v *visit) redirect(address string) {
	v.status = http.StatusSeeOther
	http.Redirect(v.w, v.r, address, v.status)
}

// here is the page to come back to. For a form, that is the one that it was on.
func (v *visit) here() string {
	switch id := v.r.PathValue("id"); {
	case v.r.Method != http.MethodPost:
		return v.r.URL.RequestURI()
	case id != "":
		return page.CheckPath(id)
	}
	return "/"
}

func (v *visit) at() page.Address { return page.Address{Path: v.r.URL.Path, Query: v.r.URL.Query()} }
