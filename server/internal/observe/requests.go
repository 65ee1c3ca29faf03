// Package observe logs and counts requests, and writes the counts as Prometheus
// text. It knows a request only by its route's pattern, so no secret or content
// can reach a log or a label.
package observe

import (
	"bufio"
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
)

// Requests watches the requests of one server.
type Requests struct {
	log               *slog.Logger
	inFlight, sockets atomic.Int64

	mu     sync.Mutex
	counts map[series]tally
}

type series struct {
	route string
	code  int
}

type tally struct {
	requests int64
	time     time.Duration
}

// New returns a Requests that has seen none.
func New(log *slog.Logger) *Requests { return &Requests{log: log, counts: map[series]tally{}} }

// Watch wraps a handler that ends in routes.
func (o *Requests) Watch(routes chi.Routes, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The router fills in a context that it is given, which is how the pattern
		// gets back out here.
		routing := chi.NewRouteContext()
		routing.Routes = routes
		r = r.WithContext(context.WithValue(r.Context(), chi.RouteCtxKey, routing))
		response, began := &recorder{ResponseWriter: w, sockets: &o.sockets}, time.Now()
		o.inFlight.Add(1)
		defer func() {
			if response.hijacked {
				o.sockets.Add(-1)
			}
			o.inFlight.Add(-1)
		}()
		o.survive(next, response, r)
		route := "none"
		if pattern := routing.RoutePattern(); pattern != "" {
			route = r.Method + " " + pattern
		}
		o.record(r, series{route, cmp.Or(response.code, http.StatusOK)}, time.Since(began))
	})
}

// survive turns a handler's panic into a log entry and, if it is not too late, a 500.
func (o *Requests) survive(next http.Handler, w *recorder, r *http.Request) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if cause != http.ErrAbortHandler {
			o.log.Error("a handler panicked", "cause", cause, "stack", string(debug.Stack()))
		}
		if w.code != 0 || cause == http.ErrAbortHandler {
			panic(http.ErrAbortHandler)
		}
		w.Header().Del("Content-Encoding")
		reply.Error(w, phrase.Errorf("this is a bug in Reasonix; the server's log says where"))
	}()
	next.ServeHTTP(w, r)
}

func (o *Requests) record(r *http.Request, s series, took time.Duration) {
	o.mu.Lock()
	o.counts[s] = tally{o.counts[s].requests + 1, o.counts[s].time + took}
	o.mu.Unlock()

	level := slog.LevelDebug
	switch {
	case s.code >= http.StatusInternalServerError:
		level = slog.LevelError
	case s.code == http.StatusForbidden, s.code == http.StatusUpgradeRequired:
		level = slog.LevelWarn
	}
	o.log.LogAttrs(r.Context(), level, "request", slog.String("route", s.route), slog.Int("status", s.code),
		slog.Int64("ms", took.Milliseconds()), Client(r))
}

// Client is the log attribute that says where a request came from.
func Client(r *http.Request) slog.Attr {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return slog.String("client", host)
}

// recorder notes a response's status.
type recorder struct {
	http.ResponseWriter
	code     int
	hijacked bool
	sockets  *atomic.Int64
}

func (r *recorder) WriteHeader(code int) {
	r.code = cmp.Or(r.code, code)
	r.ResponseWriter.WriteHeader(code)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.code = cmp.Or(r.code, http.StatusOK)
	return r.ResponseWriter.Write(p)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// Hijack is spelled out because the WebSocket library does not unwrap.
func (r *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.hijacked = true
	r.sockets.Add(1)
	return http.NewResponseController(r.ResponseWriter).Hijack()
}
