package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

// rig is a manager that a test can wait on.
type rig struct {
	*Manager
	t *testing.T
}

func newRig(t *testing.T, options Options, servers ...Server) *rig {
	r := &rig{t: t}
	if options.Home == "" {
		options.Home, options.Workspace = t.TempDir(), t.TempDir()
	}
	r.Manager = NewManager(options)
	t.Cleanup(r.Close)
	r.Sync(servers)
	return r
}

// settled returns the first server's status once it is no longer starting.
func (r *rig) settled() Status {
	return r.until(func(s Status) bool { return s.State != Starting })
}

func (r *rig) until(done func(Status) bool) Status {
	for {
		s := r.all()[0]
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if status := r.Status()[0]; done(status) {
			return status
		}
		<-changed
	}
}

// record is what one call left with its conversation.
type record struct {
	tools.Call
	mu       sync.Mutex
	actions  []tools.Action
	progress string
}

func recording() *record {
	rec := &record{}
	rec.Authorize = func(_ context.Context, a tools.Action) error { rec.actions = append(rec.actions, a); return nil }
	rec.Progress = func(text string) { rec.mu.Lock(); defer rec.mu.Unlock(); rec.progress += text }
	return rec
}

func (r *rig) execute(ctx context.Context, rec *record, name, args string) (string, error) {
	tool, err := r.Lookup(ctx, name)
	if err != nil {
		return "", err
	}
	return tool.Execute(ctx, &rec.Call, json.RawMessage(args))
}

func (r *rig) try(name, args string) (string, error) {
	return r.execute(r.t.Context(), recording(), name, args)
}

func (r *rig) call(name, args string) string {
	r.t.Helper()
	text, err := r.try(name, args)
	if err != nil {
		r.t.Fatalf("%s: %v", name, err)
	}
	return text
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q in it", got, want)
	}
}

func said(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func addTool(server *sdk.Server, name string, notes *sdk.ToolAnnotations, run sdk.ToolHandler) {
	server.AddTool(&sdk.Tool{Name: name, Annotations: notes, InputSchema: json.RawMessage(`{"type":"object"}`)}, run)
}

func pong(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return said("pong"), nil
}

// pingServer has one tool, ping.
func pingServer(t *testing.T, options *sdk.ServerOptions) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, options)
	addTool(server, "ping", nil, pong)
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
	})
	return server
}

func handlerOf(server *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

// remote serves handler on loopback and declares it as the server "far".
func remote(t *testing.T, handler http.Handler) Server {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return Server{Name: "far", Type: "http", URL: web.URL + "/mcp"}
}
