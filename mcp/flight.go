package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/mcp/internal/child"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// flight is a request that awaits its answer.
type flight struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	session *sdk.ClientSession
	server  string
	token   string // names the flight in progress notifications
	call    *tools.Call
	limit   time.Duration
	clock   *time.Timer
	said    child.Tail
	// refused is set when the server turned this very request away, which makes
	// it safe to send again.
	refused atomic.Bool

	// These need the mutex of the flights. Asking counts its questions that a person sees now,
	// and gaveUp is when it was stopped or timed out.
	asking int
	asked  bool
	gaveUp time.Time
}

type flightKey struct{}

func flightFrom(ctx context.Context) *flight {
	f, _ := ctx.Value(flightKey{}).(*flight)
	return f
}

// flights routes what a server sends in mid-request to the request concerned.
type flights struct {
	mu     sync.Mutex
	flying []*flight // oldest first
	// abandoned are those that the server may still be working on.
	abandoned []*flight
	// homeless counts the questions that wait to be told apart, until landed is closed.
	homeless int
	landed   chan struct{}
}

func (fs *flights) begin(ctx context.Context, session *sdk.ClientSession, server string, limit time.Duration, call *tools.Call) *flight {
	f := &flight{session: session, server: server, token: rand.Text(), call: call, limit: limit}
	f.ctx, f.cancel = context.WithCancelCause(context.WithValue(ctx, flightKey{}, f))
	f.clock = time.AfterFunc(limit, func() { f.cancel(phrase.Errorf("the call timed out after %s and was cancelled", limit)) })
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.flying = append(fs.flying, f)
	return f
}

// finish ends f and returns its progress. No more is shown after that.
func (fs *flights) finish(f *flight) string {
	gaveUp := f.ctx.Err() != nil
	f.clock.Stop()
	f.cancel(nil)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.land(f, gaveUp)
	return f.said.String()
}

func (fs *flights) progress(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
	token, _ := req.Params.ProgressToken.(string)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.flying {
		if f.token == token && f.call != nil {
			line := progressLine(req.Params)
			fmt.Fprint(&f.said, line)
			f.call.Progress(line)
		}
	}
}

func progressLine(p *sdk.ProgressNotificationParams) string {
	count := fmt.Sprintf("%.10g", p.Progress)
	if p.Total > 0 {
		count += fmt.Sprintf("/%.10g", p.Total)
	}
	return strings.TrimSpace(count+" "+p.Message) + "\n"
}
