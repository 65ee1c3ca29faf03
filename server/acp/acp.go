// Package acp lets an editor drive the host through the Agent Client Protocol. A
// session is a conversation and has its id, so the page and the terminal can carry
// on with it.
package acp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/host"
	"reasonix/agent/refusal"
)

// Codes of JSON-RPC errors.
const (
	codeInvalid   = -32602
	codeFailed    = -32603
	codeNeedsAuth = -32000
	codeNotFound  = -32002
)

// answerGrace is how long the answers to the last requests get once the input has ended.
const answerGrace = 200 * time.Millisecond

// agent answers one editor.
type agent struct {
	ctx     context.Context
	host    *host.Host
	version string
	editor  *protocol.AgentSideConnection

	mu       sync.Mutex
	sessions map[protocol.SessionId]*session
	// elicits says which kinds of form the editor can show.
	elicits protocol.ElicitationCapabilities
}

// Serve speaks the protocol until the input or ctx ends. The host must be interactive.
func Serve(ctx context.Context, h *host.Host, version string, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	source := &input{Reader: in, ready: make(chan struct{})}
	a := &agent{ctx: ctx, host: h, version: version, sessions: map[protocol.SessionId]*session{}}
	a.editor = protocol.NewAgentSideConnection(a, out, source)
	// Its own log would quote what the editor sent.
	a.editor.SetLogger(slog.New(slog.DiscardHandler))
	close(source.ready)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-a.editor.Done():
	}
	if !source.ended.Load() {
		return errors.New("the editor sent a message over 10 MB; refer to a large file with @ instead")
	}
	time.Sleep(answerGrace)
	return nil
}

// input yields nothing until it is ready, since the connection starts reading before
// its constructor has finished. It notes its own end, since the connection does not
// say why it closed.
type input struct {
	io.Reader
	ready chan struct{}
	ended atomic.Bool
}

func (in *input) Read(p []byte) (int, error) {
	<-in.ready
	n, err := in.Reader.Read(p)
	in.ended.Store(err != nil)
	return n, err
}

func (a *agent) Initialize(_ context.Context, request protocol.InitializeRequest) (protocol.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if elicits := request.ClientCapabilities.Elicitation; elicits != nil {
		a.elicits = *elicits
	}
	return protocol.InitializeResponse{
		ProtocolVersion: protocol.ProtocolVersionNumber,
		AgentInfo:       &protocol.Implementation{Name: "reasonix", Title: new("Reasonix"), Version: a.version},
		AuthMethods:     authMethods(request.ClientCapabilities),
		AgentCapabilities: protocol.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    protocol.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: protocol.PromptCapabilities{EmbeddedContext: true, Image: true},
			SessionCapabilities: protocol.SessionCapabilities{
				List: &protocol.SessionListCapabilities{}, Resume: &protocol.SessionResumeCapabilities{},
				Close: &protocol.SessionCloseCapabilities{}, Delete: &protocol.SessionDeleteCapabilities{},
			},
		},
	}, nil
}

func (a *agent) Logout(context.Context, protocol.LogoutRequest) (protocol.LogoutResponse, error) {
	return protocol.LogoutResponse{}, protocol.NewMethodNotFound(protocol.AgentMethodLogout)
}

// refuse puts the cause in the error's message, which is the part that editors show.
func refuse(code int, message string) error { return protocol.NewRequestError(code, message, nil) }

// translate gives a host's error its code.
func translate(err error) error {
	switch _, coded := errors.AsType[*protocol.RequestError](err); {
	case err == nil || coded:
		return err
	case errors.Is(err, refusal.NotFound):
		return refuse(codeNotFound, err.Error())
	case errors.Is(err, refusal.Invalid), errors.Is(err, refusal.TooLarge):
		return refuse(codeInvalid, err.Error())
	}
	return refuse(codeFailed, err.Error())
}
