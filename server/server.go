// Package server puts a host on HTTP: the page, the JSON API with its event
// socket, and the routes of older clients, all behind one login.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/automation"
	"reasonix/agent/host"
	"reasonix/server/auth"
	"reasonix/server/compat"
	"reasonix/server/internal/front"
	"reasonix/server/internal/observe"
	"reasonix/server/internal/once"
	"reasonix/server/internal/page"
	"reasonix/server/preview"
	"reasonix/server/push"
	"reasonix/tools/egress"
)

const (
	// When the server stops, requests have requestGrace to finish, and then
	// sockets have socketGrace to say goodbye.
	requestGrace = 3 * time.Second
	socketGrace  = time.Second
)

// Options configure a Server.
type Options struct {
	Host *host.Host
	Gate *auth.Gate
	// BehindProxy makes the X-Forwarded headers count.
	BehindProxy bool
	// BasePath is the sub-path that browsers see the server under.
	BasePath string
	// TLSCert and TLSKey are PEM files. Without them the server speaks plain HTTP.
	TLSCert, TLSKey string
	// PreviewDomain and PreviewPorts are those of preview.Options.
	PreviewDomain string
	PreviewPorts  []int
	Version       string
	Logger        *slog.Logger
}

// Server serves one host.
type Server struct {
	options     Options
	tls         *tls.Config
	requests    *observe.Requests
	once        *once.Guard
	older       *compat.Surface
	automations *automation.Runner
	page        *page.Page
	push        *push.Service
	previews    *preview.Server
	routes      *chi.Mux
	handler     http.Handler
}

// New checks the options and builds the routes.
func New(o Options) (*Server, error) {
	var err error
	if o.BasePath, err = front.CleanPrefix(o.BasePath); err != nil {
		return nil, fmt.Errorf("the base path %w", err)
	}
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	o.Host.Shared.Served = true
	s := &Server{options: o, requests: observe.New(o.Logger), older: compat.New(o.Host), automations: automation.NewRunner(o.Host.Home.Dir, o.Host.Shared)}
	if s.tls, err = loadTLS(o.TLSCert, o.TLSKey); err != nil {
		return nil, err
	}
	s.once = once.New(o.Host.Life, o.Host.Home.Path("serve", "answers"))
	s.page = page.New(page.Options{Host: o.Host, Automations: s.automations, Auth: o.Gate.Mode(), Version: o.Version, Logger: o.Logger})
	s.push = push.New(o.Host.Home.Path("serve"), o.Logger)
	s.previews = preview.New(preview.Options{Host: o.Host, Gate: o.Gate, Domain: o.PreviewDomain, Ports: o.PreviewPorts, Logger: o.Logger})
	s.routes = s.route()
	s.handler = s.guard(s.routes)
	return s, nil
}

// URL is the page's address on a listener, ending in a slash.
func (s *Server) URL(addr net.Addr) string {
	link := url.URL{Scheme: "http", Host: addr.String(), Path: s.options.BasePath + "/"}
	if s.tls != nil {
		link.Scheme = "https"
	}
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		link.Host = fmt.Sprintf("localhost:%d", tcp.Port)
	}
	return link.String()
}

// Serve answers on l until ctx ends, and then stops gracefully. The caller
// closes the host afterwards.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	listeners, err := s.withPreviewPorts(l)
	if err != nil {
		return err
	}
	for _, l := range listeners {
		if address, ok := l.Addr().(*net.TCPAddr); ok {
			egress.Guard(address.AddrPort().Port())
		}
	}
	go s.push.Run(ctx, s.options.Host.News)
	s.options.Host.Life.Go(s.options.Host.ResumeAll)
	s.automations.Start(ctx)
	// Shutdown neither ends nor waits for sockets, so base and handlers do.
	base, endSockets := context.WithCancel(context.WithoutCancel(ctx))
	var handlers sync.RWMutex
	web := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handlers.RLock()
			defer handlers.RUnlock()
			s.handler.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.options.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, len(listeners))
	for _, l := range listeners {
		l = front.WithWriteDeadline(l)
		if s.tls != nil {
			l = tls.NewListener(l, s.tls)
		}
		go func() { failed <- web.Serve(l) }()
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	s.older.Close()
	grace, cancel := context.WithTimeout(base, requestGrace)
	defer cancel()
	web.Shutdown(grace)
	web.Close()
	endSockets()
	goodbyes, said := context.WithTimeout(context.Background(), socketGrace)
	go func() {
		handlers.Lock()
		defer handlers.Unlock()
		said()
	}()
	<-goodbyes.Done()
	return err
}
