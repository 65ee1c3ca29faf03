package front

import (
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"reasonix/server/internal/reply"
)

const (
	// A body has readGrace to arrive, and a second more for every slowestRate bytes.
	readGrace   = 15 * time.Second
	slowestRate = 16 << 10
	// A client has writeGrace to take each writeChunk bytes.
	writeGrace = 30 * time.Second
	writeChunk = 64 << 10
	// A refused body is thrown away for at most lingerFor.
	lingerFor = 2 * time.Second
)

// Limit bounds the size of a request's body and the time it may take. A body
// that is announced as too large is refused before any of it is read.
func Limit(limitOf func(*http.Request) int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limit, size := limitOf(r), r.ContentLength
		if size > limit {
			refuseBody(w, r, limit)
			return
		}
		if size < 0 {
			size = limit
		}
		if size > 0 {
			http.NewResponseController(w).SetReadDeadline(time.Now().Add(readGrace + time.Duration(size/slowestRate)*time.Second))
			r.Body = http.MaxBytesReader(w, r.Body, limit)
		}
		next.ServeHTTP(w, r)
	})
}

// refuseBody answers at once, and then lets the client finish: many write their
// whole body before they read, and would see a reset in place of the answer.
func refuseBody(w http.ResponseWriter, r *http.Request, limit int64) {
	control := http.NewResponseController(w)
	control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	reply.Error(w, reply.TooLarge(limit))
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerFor)) == nil {
		io.Copy(io.Discard, r.Body)
	}
}

// WithWriteDeadline gives every write on a listener's connections a deadline, so that a
// client that stops reading is dropped. http.Server's WriteTimeout cannot do
// that for streams and sockets, which last as long as they like.
func WithWriteDeadline(l net.Listener) net.Listener { return deadlineListener{l} }

type deadlineListener struct{ net.Listener }

func (l deadlineListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return deadlineConn{conn}, nil
}

type deadlineConn struct{ net.Conn }

func (c deadlineConn) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, writeChunk) {
		c.SetWriteDeadline(time.Now().Add(writeGrace))
		n, err := c.Conn.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
