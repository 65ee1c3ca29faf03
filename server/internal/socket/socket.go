//lint:file-ignore SA1019 The module has moved, and this is the one file to change when we follow it.

// Package socket is a WebSocket that keeps itself alive, notices
// a peer that is gone, and says why it closes.
package socket

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"nhooyr.io/websocket"

	"reasonix/providers/phrase"
	"reasonix/server/auth"
	"reasonix/server/internal/reply"
)

const (
	// pingEvery is well inside the 60 s that proxies let a connection idle.
	pingEvery = 20 * time.Second
	// missedPings in a row mean that the peer is gone.
	missedPings = 6
	readLimit   = 4 << 20
)

// The close codes. After GoingAway a client should reconnect.
const (
	GoingAway = int(websocket.StatusGoingAway)
	LoggedOut = 4401
)

// Conn is one end of a socket.
type Conn struct {
	ws     *websocket.Conn
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// Accept upgrades a request to a socket that only sends. On an error it has
// already answered. The caller must Close the Conn.
func Accept(w http.ResponseWriter, r *http.Request) (*Conn, error) {
	return AcceptReading(w, r, func([]byte, bool) {})
}

// AcceptReading is Accept for a socket that also receives, one message at a time.
func AcceptReading(w http.ResponseWriter, r *http.Request, receive func(message []byte, binary bool)) (*Conn, error) {
	if !r.ProtoAtLeast(1, 1) || !mentions(r, "Upgrade", "websocket") || !mentions(r, "Connection", "upgrade") {
		err := &reply.Problem{Status: http.StatusUpgradeRequired, Code: "no_upgrade",
			Cause: phrase.New("this is a WebSocket; a proxy must speak HTTP/1.1 and pass on the Upgrade and Connection headers (see docs/remote-box.md)")}
		reply.Error(w, err)
		return nil, err
	}
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(readLimit)
	c := &Conn{ws: ws}
	c.ctx, c.cancel = context.WithCancelCause(r.Context())
	go c.read(receive)
	go c.ping()
	return c, nil
}

func mentions(r *http.Request, header, word string) bool {
	return strings.Contains(strings.ToLower(strings.Join(r.Header.Values(header), ",")), word)
}

// Context ends when the peer is gone, the login ends or the server stops.
func (c *Conn) Context() context.Context { return c.ctx }

// Send writes one text message. The listener's write deadline bounds the wait.
func (c *Conn) Send(message []byte) error { return c.write(websocket.MessageText, message) }

// SendBinary is Send for a binary message.
func (c *Conn) SendBinary(message []byte) error { return c.write(websocket.MessageBinary, message) }

func (c *Conn) write(kind websocket.MessageType, message []byte) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	return c.ws.Write(c.ctx, kind, message)
}

// Close ends the socket, and tells the peer whether to come back.
func (c *Conn) Close() {
	code, reason := GoingAway, ""
	if errors.Is(context.Cause(c.ctx), auth.ErrNoLogin) {
		code, reason = LoggedOut, "logged out"
	}
	c.ws.Close(websocket.StatusCode(code), reason)
	c.cancel(nil)
}

// read handles pongs and the peer's close, and passes messages on. It outlives the context,
// since a cancelled read would cut the connection before Close could give its reason.
func (c *Conn) read(receive func(message []byte, binary bool)) {
	for {
		kind, message, err := c.ws.Read(context.Background())
		if err != nil {
			c.cancel(err)
			return
		}
		// A peer whose login has ended may keep sending.
		if c.ctx.Err() == nil {
			receive(message, kind == websocket.MessageBinary)
		}
	}
}

func (c *Conn) ping() {
	tick := time.Tick(pingEvery)
	for missed := 0; missed < missedPings; missed++ {
		select {
		case <-c.ctx.Done():
			return
		case <-tick:
		}
		ctx, cancel := context.WithTimeout(c.ctx, pingEvery)
		if c.ws.Ping(ctx) == nil {
			missed = -1
		}
		cancel()
	}
	c.cancel(errors.New("the peer does not answer pings"))
}
