// Package server is the wirefreeze service as an http.Handler: the Connect API,
// the web pages, health and metrics. docs/service.md describes running it.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/grpcreflect/v2"
	"golang.org/x/sync/semaphore"

	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/memo"
	"github.com/wirefreeze/wirefreeze/internal/service/sandbox"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// ParserCommand is the argument with which a server runs its own executable to
// parse uploads. A program that embeds a server must then call RunParser.
const ParserCommand = "parse-uploads"

// RunParser is the main function of a parser process.
func RunParser(stdin io.Reader, stdout io.Writer) error { return sandbox.Serve(stdin, stdout) }

// Config is how a server is set up. Only a database is required.
type Config struct {
	// DataDir holds a SQLite database, unless DatabaseURL names a PostgreSQL one.
	DataDir, DatabaseURL string
	// AdminToken, if set, becomes the secret of the token named "admin".
	AdminToken string
	// PublicURL starts the links in replies. By default it is the address that
	// the caller used.
	PublicURL string
	// PublicRead opens the web pages, and not the API, to anybody.
	PublicRead bool
	// KeepChecks is the age at which checks are deleted. Zero keeps them all.
	KeepChecks time.Duration
	// ParseTime and ParseMemory limit the parsing of one upload. The defaults
	// are one minute and 1 GiB.
	ParseTime   time.Duration
	ParseMemory int64
	// Logger gets a line for each request. The default discards them.
	Logger *slog.Logger
}

// Server is a running service.
type Server struct {
	// FirstAdminToken is the secret that was generated because the database had
	// no token and the Config none. It cannot be had again.
	FirstAdminToken string

	config  Config
	service *service
	metrics *metrics
	handler http.Handler
	// uploads has a place for each call that may hold a large request.
	uploads chan struct{}

	stop       context.CancelFunc
	background sync.WaitGroup
}

// service carries out calls, for the API and for the pages alike. Each method
// authorizes its own caller.
type service struct {
	store   *store.Store
	parsers *sandbox.Pool
	// shapes has parsed frozen text by its digest.
	shapes *memo.Cache[string, *shape.Contract]
	// inputBytes bounds the text that is being judged at one time.
	inputBytes *semaphore.Weighted
	metrics    *metrics
}

// New opens the database, migrating it if need be. The caller must Close.
func New(ctx context.Context, config Config) (*Server, error) {
	config.PublicURL = strings.TrimSuffix(config.PublicURL, "/")
	if u, err := url.Parse(config.PublicURL); config.PublicURL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Scheme+"://"+u.Host != config.PublicURL) {
		return nil, fmt.Errorf("the public URL %q is not of the form https://HOST[:PORT]", config.PublicURL)
	}
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	db, err := openStore(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, metrics: newMetrics(), uploads: make(chan struct{}, concurrentUploads)}
	s.service = &service{
		store: db, metrics: s.metrics,
		shapes: memo.New[string, *shape.Contract](cachedText), inputBytes: semaphore.NewWeighted(concurrentText),
		parsers: sandbox.NewPool([]string{executable, ParserCommand}, min(max(runtime.GOMAXPROCS(0), 2), maxParsers), sandbox.Limits{
			Time: cmp.Or(config.ParseTime, time.Minute), Memory: cmp.Or(config.ParseMemory, 1<<30),
		}),
	}
	if s.FirstAdminToken, err = s.service.ensureAdmin(ctx, config.AdminToken, config.Logger); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.handler = s.routes()
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if config.KeepChecks > 0 {
		s.background.Go(func() { s.prune(ctx) })
	}
	return s, nil
}

func openStore(ctx context.Context, config Config) (*store.Store, error) {
	switch {
	case config.DatabaseURL != "":
		return store.OpenPostgres(ctx, config.DatabaseURL)
	case config.DataDir == "":
		return nil, errors.New("a server needs a data folder or a database URL")
	}
	return store.OpenSQLite(ctx, config.DataDir)
}

func (s *Server) routes() http.Handler {
	rpcs := connect.NewServer(s.observe, s.authenticate)
	wirefreezev1connect.RegisterContractServiceHandler(rpcs, s.service)
	grpcreflect.Register(rpcs)

	mux := http.NewServeMux()
	connecthttp.Mount(mux, rpcs, transportOptions()...)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.metrics.handler())
	s.mountPages(mux)
	return mux
}

type baseURLKey struct{}

// ServeHTTP needs the settings of NewHTTPServer.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	// Nothing here may be kept by a shared cache: every answer depends on who asks.
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), baseURLKey{}, cmp.Or(s.config.PublicURL, scheme+r.Host))))
}

// absoluteURL returns the address of a page, as the caller can reach it.
func absoluteURL(ctx context.Context, path string) string {
	base, _ := ctx.Value(baseURLKey{}).(string)
	return base + path
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := s.service.store.Ping(ctx); err != nil {
		s.config.Logger.Warn("not ready", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

// prune deletes in small transactions, so that calls never wait long for it.
func (s *Server) prune(ctx context.Context) {
	const batch = 200
	for {
		var deleted int64
		err := s.service.store.Write(ctx, func(tx store.Tx) (err error) {
			deleted, err = tx.PruneChecks(ctx, s.config.KeepChecks, batch)
			return err
		})
		if err != nil && ctx.Err() == nil {
			s.config.Logger.Warn("cannot delete old checks", "error", err)
		} else if err == nil && deleted == batch {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(s.config.KeepChecks, time.Hour)):
		}
	}
}

// Close ends the parser processes and closes the database. Call it once the
// HTTP server has shut down.
func (s *Server) Close() error {
	s.stop()
	s.background.Wait()
	s.service.parsers.Close()
	return s.service.store.Close()
}
