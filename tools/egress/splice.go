package egress

import (
	"bufio"
	"context"
	"io"
	"net"
	"time"
)

// linger is how long what a command sent just before its end has to get out.
const linger = 5 * time.Second

// Splice joins two connections until both have ended, or shortly after the context has.
func Splice(ctx context.Context, a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	defer context.AfterFunc(ctx, func() {
		a.SetDeadline(time.Now().Add(linger))
		b.SetDeadline(time.Now().Add(linger))
	})()
	pass := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			to.Close()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pass(a, b)
	}()
	pass(b, a)
	<-done
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// buffered is a connection of which some has been read ahead.
type buffered struct {
	net.Conn
	reader *bufio.Reader
	// closed, if set, is called by Close.
	closed func()
}

func (b *buffered) Close() error {
	if b.closed != nil {
		b.closed()
	}
	return b.Conn.Close()
}

func (b *buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }
func (b *buffered) CloseWrite() error          { return closeWrite(b.Conn) }
