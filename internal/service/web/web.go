// Package web serves the web pages. Each handler asks the service, as the visitor,
// and renders the answer in the frame of package html.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// Config is how the pages are set up.
type Config struct {
	// PublicURL, if set, is an origin from which forms are taken, besides the page's own.
	PublicURL string
	// PublicRead lets anybody read the pages.
	PublicRead bool
	// MaxFormBytes bounds the body of a request.
	MaxFormBytes int64
	// Logger gets a line for each request.
	Logger *slog.Logger
}

// site is what all requests share.
type site struct {
	config  Config
	service *service.Service
	origins *http.CrossOriginProtection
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

type route struct {
	pattern string
	access  access
	serve   func(context.Context, *visit) error
}

var routes = []route{
	{"GET /{$}", readers, showHome},
	{"GET /checks/{id}", readers, showCheck},
	{"POST /checks/{id}/approve", signedIn, approve},
	{"POST /checks/{id}/revoke", signedIn, revoke},
	{"GET /contracts/{contract}", readers, showContract},
	{"GET /contracts/{contract}/badge.svg", readers, showBadge},
	{"GET /contracts/{contract}/compare", readers, showComparison},
	{"GET /contracts/{contract}/meeting", readers, showPair},
	{"GET /contracts/{contract}/revisions/{number}", readers, showRevision},
	{"GET /contracts/{contract}/revisions/{number}/frozen.wire", readers, download},
	{"GET /signin", anybody, showSignIn},
	{"POST /signin", anybody, signIn},
	{"POST /signout", signedIn, signOut},
	{"/", anybody, func(context.Context, *visit) error { return errNoPage }},
}

// Mount adds the pages to mux, with a page for every address that has no other handler.
func Mount(mux *http.ServeMux, calls *service.Service, config Config) error {
	s := &site{config: config, service: calls, origins: http.NewCrossOriginProtection()}
	if config.PublicURL != "" {
		if err := s.origins.AddTrustedOrigin(config.PublicURL); err != nil {
			return err
		}
	}
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	return nil
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, route route) {
	start := time.Now()
	caller := &service.Caller{}
	ctx := service.WithCaller(r.Context(), caller)
	r.Body = http.MaxBytesReader(w, r.Body, s.config.MaxFormBytes)
	w.Header().Set("Content-Security-Policy", html.ContentPolicy()+"; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")

	v := &visit{site: s, w: w, r: r, status: http.StatusOK}
	err := v.admit(ctx, route.access)
	if err == nil {
		err = route.serve(ctx, v)
	}
	var cause error
	if err != nil {
		public := service.PublicError(err)
		cause = errors.Join(public.Unwrap(), v.showProblem(public))
	}

	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.String("page", route.pattern), // Not the address, which is the visitor's text.
		slog.String("token", v.token.GetName()),
		slog.String("contract", caller.Contract),
		slog.Int("status", v.status),
		slog.Int64("ms", time.Since(start).Milliseconds()),
	}
	if cause != nil {
		level = slog.LevelError
		attributes = append(attributes, slog.Any("error", cause))
	}
	s.config.Logger.LogAttrs(ctx, level, "page", attributes...)
}
