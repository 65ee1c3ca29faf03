package remote

import (
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// Client is a logged-in connection. It closes itself when the host falls silent.
type Client struct {
	*ssh.Client
	// via is the jump host that carries it, or nil.
	via  *Client
	done chan struct{}
}

func newClient(inner *ssh.Client, link *watchedConn, via *Client, h *hop) *Client {
	c := &Client{Client: inner, via: via, done: make(chan struct{})}
	go func() {
		inner.Wait()
		c.Close()
		close(c.done)
	}()
	go c.keepAlive(link, h.interval, h.missed)
	return c
}

// Close ends the connection and those to its jump hosts.
func (c *Client) Close() error {
	if c.via != nil {
		// The socket goes first: on a dead link, saying goodbye through it could block.
		c.via.Close()
	}
	return c.Client.Close()
}

// keepAlive takes any byte as a sign of life, because on a slow link the answer to
// a keep-alive waits behind an upload.
func (c *Client) keepAlive(link *watchedConn, interval time.Duration, allowed int) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for silent := 0; silent <= allowed; {
		select {
		case <-c.done:
			return
		case <-ticker.C:
		}
		if silent++; link.heard.Swap(false) {
			silent = 0
		}
		go c.SendRequest("keepalive@openssh.com", true, nil)
	}
	c.Close()
}

// watchedConn notes what comes of reading from a connection.
type watchedConn struct {
	net.Conn
	heard  atomic.Bool
	failed atomic.Pointer[error]
}

func (w *watchedConn) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if n > 0 {
		w.heard.Store(true)
	}
	if err != nil {
		w.failed.Store(new(err))
	}
	return n, err
}

func (w *watchedConn) failure() error {
	if err := w.failed.Load(); err != nil {
		return *err
	}
	return nil
}
