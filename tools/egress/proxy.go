package egress

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"
)

// MaxConnections bounds what one command can hold open at its door, so that it cannot
// use up the server's files.
const MaxConnections = 512

// Serve answers as an HTTP and a SOCKS 5 proxy on one port, until the listener is closed.
// The connections end with the context.
func (d *Door) Serve(ctx context.Context, listener net.Listener) {
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { d.serveHTTP(ctx, w, r, quiet) }),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    quiet, MaxHeaderBytes: 64 << 10, IdleTimeout: time.Minute,
	}
	sorted := &httpListener{Listener: listener, conns: make(chan net.Conn), closed: make(chan struct{})}
	go server.Serve(sorted)
	defer server.Close()
	defer close(sorted.closed)
	for open := make(chan struct{}, MaxConnections); ; {
		select {
		case open <- struct{}{}:
		case <-ctx.Done():
			return
		}
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			client := &buffered{Conn: conn, reader: bufio.NewReader(conn), closed: sync.OnceFunc(func() { <-open })}
			if first, _ := client.reader.Peek(1); len(first) == 1 && first[0] == socksVersion {
				d.serveSOCKS(ctx, client)
				return
			} else if len(first) == 1 && first[0] == 0 && d.Desk != nil {
				d.Desk(ctx, client)
				return
			}
			select {
			case sorted.conns <- client:
			case <-sorted.closed:
				client.Close()
			}
		}()
	}
}

// httpListener hands on the connections that do not speak SOCKS.
type httpListener struct {
	net.Listener
	conns  chan net.Conn
	closed chan struct{}
}

func (l *httpListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// serveHTTP asks in the command's context and not the request's, so that a card stays
// while an impatient client hangs up and tries again.
func (d *Door) serveHTTP(ctx context.Context, w http.ResponseWriter, r *http.Request, quiet *log.Logger) {
	to, err := Parse(r.URL.Host, schemePorts[r.URL.Scheme])
	if err != nil {
		http.Error(w, "This is the sandbox's proxy: "+err.Error(), http.StatusBadRequest)
		return
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		status := http.StatusBadGateway
		if _, refused := errors.AsType[*Refusal](err); refused {
			status = http.StatusForbidden
		} else if r.Method != http.MethodConnect {
			// A server that is not there must not look like one that answered.
			panic(http.ErrAbortHandler)
		}
		http.Error(w, err.Error(), status)
	}
	scheme := r.URL.Scheme
	if r.Method == http.MethodConnect {
		scheme = tunnelScheme(to)
	}
	way, err := d.admit(ctx, to, scheme)
	switch {
	case err != nil:
		fail(w, r, err)
	case r.Method != http.MethodConnect:
		(&httputil.ReverseProxy{Rewrite: unchanged, Transport: d.transport(way), FlushInterval: -1, ErrorLog: quiet, ErrorHandler: fail}).ServeHTTP(w, r)
	default:
		far, err := d.take(r.Context(), way)
		if err != nil {
			fail(w, r, err)
			return
		}
		near, ahead, err := http.NewResponseController(w).Hijack()
		if err != nil {
			far.Close()
			return
		}
		io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
		Splice(ctx, &buffered{Conn: near, reader: ahead.Reader}, far)
	}
}

// tunnelScheme picks which of the user's proxies a tunnel takes.
func tunnelScheme(to Endpoint) string {
	if to.Port == 80 {
		return "http"
	}
	return "https"
}

// unchanged puts back what a reverse proxy drops and a forward one must not.
func unchanged(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
}

// transport is good for one request, since the next is judged anew.
func (d *Door) transport(w way) *http.Transport {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, Proxy: http.ProxyURL(w.upstream)}
	if w.upstream == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return d.take(ctx, w) }
	}
	return transport
}
