package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that a caller chooses, so /metrics needs no token and
// its size is fixed.
type metrics struct {
	registry  *prometheus.Registry
	calls     *prometheus.CounterVec
	durations *prometheus.HistogramVec
	checks    *prometheus.CounterVec
	revisions prometheus.Counter
}

func newMetrics() *metrics {
	m := &metrics{
		registry:  prometheus.NewRegistry(),
		calls:     prometheus.NewCounterVec(prometheus.CounterOpts{Name: "wirefreeze_calls_total", Help: "API calls by procedure and code."}, []string{"procedure", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "wirefreeze_call_seconds", Help: "Time taken by API calls."}, []string{"procedure"}),
		checks:    prometheus.NewCounterVec(prometheus.CounterOpts{Name: "wirefreeze_checks_total", Help: "Checks by outcome."}, []string{"outcome"}),
		revisions: prometheus.NewCounter(prometheus.CounterOpts{Name: "wirefreeze_revisions_total", Help: "Revisions frozen."}),
	}
	m.registry.MustRegister(m.calls, m.durations, m.checks, m.revisions,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// observe is the boundary of every call: errors get their code here, once. The
// log has the token's name, and never a header or a request.
func (s *Server) observe(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) (err error) {
		start, who := time.Now(), &caller{}
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			level, code := slog.LevelInfo, "ok"
			attributes := []slog.Attr{slog.String("procedure", spec.Procedure), slog.String("token", who.token.GetName()), slog.String("contract", who.contract)}
			if err != nil {
				public := publicError(err)
				if err, code = public, public.Code().String(); public.Code() == connect.CodeInternal || public.Code() == connect.CodeUnavailable {
					level, attributes = slog.LevelError, append(attributes, slog.Any("error", public.Unwrap()))
				}
			}
			elapsed := time.Since(start)
			s.metrics.calls.WithLabelValues(spec.Procedure, code).Inc()
			s.metrics.durations.WithLabelValues(spec.Procedure).Observe(elapsed.Seconds())
			s.config.Logger.LogAttrs(ctx, level, "call", append(attributes, slog.String("code", code), slog.Int64("ms", elapsed.Milliseconds()))...)
		}()
		return next(withCaller(ctx, who), spec, stream)
	}
}
