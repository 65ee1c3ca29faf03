// Package relay lets a program that git runs be carried out by the server. A script sends
// its arguments to a port of the loopback, and prints what comes back. It is bash, because
// that is in every sandbox, where our own binary may be hidden or replaced by an update.
package relay

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
)

// Script finds the port in the variable REASONIX_DESK, before any colon.
//
//go:embed relay.sh
var Script string

// Declined is the exit code by which the caller of Script knows to do the work itself.
const Declined = 200

// maxRequest is more than a system lets a program's arguments and environment be.
const maxRequest = 4 << 20

// Request is one run of Script.
type Request struct {
	Dir            string
	Args, Env      []string
	Stdout, Stderr io.Writer
}

// Serve answers one connection with the exit code that handle returns, and closes it. The
// context that handle gets ends if the script does.
func Serve(ctx context.Context, conn net.Conn, handle func(context.Context, Request) int) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	r, err := read(conn)
	if err != nil {
		return
	}
	go func() {
		io.Copy(io.Discard, conn)
		cancel()
	}()
	var mu sync.Mutex
	r.Stdout, r.Stderr = stream{'o', conn, &mu}, stream{'e', conn, &mu}
	io.WriteString(stream{'x', conn, &mu}, strconv.Itoa(handle(ctx, r)))
}

func read(from io.Reader) (r Request, err error) {
	reader := bufio.NewReader(io.LimitReader(from, maxRequest))
	next := func() (field string) {
		if err == nil {
			field, err = reader.ReadString(0)
		}
		return strings.TrimSuffix(field, "\x00")
	}
	next()
	r.Dir = next()
	count, bad := strconv.Atoi(next())
	for ; count > 0 && err == nil; count-- {
		r.Args = append(r.Args, next())
	}
	for entry := next(); entry != ""; entry = next() {
		r.Env = append(r.Env, entry)
	}
	return r, errors.Join(err, bad)
}

type stream struct {
	kind byte
	conn net.Conn
	mu   *sync.Mutex
}

func (s stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.conn.Write(append(append([]byte{s.kind}, bytes.ReplaceAll(p, []byte{0}, nil)...), 0))
	return len(p), err
}
