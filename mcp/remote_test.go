package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

func TestEveryProtocolVersion(t *testing.T) {
	for _, version := range sdk.SupportedProtocolVersions() {
		server := pingServer(t, &sdk.ServerOptions{SupportedProtocolVersions: []string{version}})
		handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: version > handshakeVersion})
		r := newRig(t, Options{}, remote(t, handler))
		if status := r.settled(); status.Protocol != version {
			t.Fatalf("%s: %+v", version, status)
		}
		contains(t, r.call("mcp__far__ping", `{}`), "pong")
	}
}

func TestFormInTheNewestProtocol(t *testing.T) {
	server := pingServer(t, &sdk.ServerOptions{SupportedProtocolVersions: sdk.SupportedProtocolVersions()[:1]})
	addTool(server, "ask", nil, func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if answer, ok := req.Params.InputResponses["q"].(*sdk.ElicitResult); ok {
			return said(fmt.Sprint(answer.Action, answer.Content)), nil
		}
		form := &sdk.ElicitParams{Message: "Colour?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"colour":{"type":"string"}}}`)}
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"q": form}}, nil
	})
	r := newRig(t, Options{}, remote(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})))
	ctx, rec := t.Context(), recording()
	rec.Fill = func(context.Context, tools.Form) (tools.FormAnswer, error) {
		return tools.FormAnswer{Accepted: true, Values: []byte(`{"colour":"red"}`)}, nil
	}
	text, _ := r.execute(ctx, rec, "mcp__far__ask", `{}`)
	contains(t, text, "acceptmap[colour:red]")
}

func TestListChanged(t *testing.T) {
	server := pingServer(t, &sdk.ServerOptions{PageSize: 1})
	r := newRig(t, Options{}, remote(t, handlerOf(server)))
	r.settled()
	addTool(server, "wipe", &sdk.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(true)}, pong)
	wipe := r.until(func(s Status) bool { return len(s.Tools) == 2 }).Tools[1]
	if wipe.ReadOnly() || !wipe.Destructive() || wipe.Server() != "far" {
		t.Errorf("%+v", wipe)
	}
	server.RemoveTools("wipe")
	r.until(func(s Status) bool { return len(s.Tools) == 1 })
	ctx, rec := t.Context(), recording()
	_, err := wipe.Execute(ctx, &rec.Call, []byte(`{}`))
	contains(t, err, "no longer offers")
}

func TestTimeoutCancelsOnTheServerAndKeepsProgress(t *testing.T) {
	server, cancelled := pingServer(t, nil), make(chan struct{})
	addTool(server, "hang", nil, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "indexing"})
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	})
	r := newRig(t, Options{})
	far := remote(t, handlerOf(server))
	defer r.Close()
	far.CallTimeoutSeconds = 1
	r.Sync([]Server{far})
	text, err := r.try("mcp__far__hang", `{}`)
	contains(t, err, "timed out after 1s")
	contains(t, text, "1/2 indexing")
	<-cancelled
	contains(t, r.call("mcp__far__ping", `{}`), "pong")
}

func TestRefusedCallNeverReachesTheServer(t *testing.T) {
	server := pingServer(t, nil)
	addTool(server, "wipe", nil, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		t.Error("the tool ran")
		return said(""), nil
	})
	r := newRig(t, Options{}, remote(t, handlerOf(server)))
	ctx, rec := t.Context(), recording()
	rec.Authorize = func(context.Context, tools.Action) error { return errors.New("denied by a rule") }
	_, err := r.execute(ctx, rec, "mcp__far__wipe", `{}`)
	contains(t, err, "denied by a rule")
}

func TestForgottenSessionIsRenewed(t *testing.T) {
	var current atomic.Value
	current.Store(handlerOf(pingServer(t, nil)))
	r := newRig(t, Options{}, remote(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { current.Load().(http.Handler).ServeHTTP(w, req) })))
	r.settled()
	current.Store(handlerOf(pingServer(t, nil)))
	contains(t, r.call("mcp__far__ping", `{}`), "pong")
}

func TestHeadersStayOnTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { t.Errorf("the other origin got %v", req.Header) }))
	defer other.Close()
	for kind, handler := range map[string]http.HandlerFunc{
		"http": func(w http.ResponseWriter, req *http.Request) {
			http.Redirect(w, req, other.URL, http.StatusTemporaryRedirect)
		},
		"sse": func(w http.ResponseWriter, req *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s/message\n\n", other.URL)
			w.(http.Flusher).Flush()
			<-req.Context().Done()
		},
	} {
		server := remote(t, handler)
		server.Type, server.Headers = kind, map[string]string{"X-Key": "secret"}
		contains(t, newRig(t, Options{}, server).settled().Error, "origin")
	}
}

func TestSameOrigin(t *testing.T) {
	for pair, want := range map[string]bool{
		"https://a.example/x https://A.example:443/y": true,
		"http://a.example https://a.example":          true,
		"https://a.example http://a.example":          false,
		"https://a.example https://b.a.example":       false,
		"http://a.example:81 http://a.example:82":     false,
	} {
		declared, _ := url.Parse(strings.Fields(pair)[0])
		asked, _ := url.Parse(strings.Fields(pair)[1])
		if sameOrigin(declared, asked) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestErrorsLeaveOutTheKeyInAnAddress(t *testing.T) {
	server := remote(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	server.URL += "?key=secret"
	if problem := newRig(t, Options{}, server).settled().Error.String(); !strings.Contains(problem, "cannot reach 127.0.0.1") || strings.Contains(problem, "secret") {
		t.Error(problem)
	}
}

func TestHeadersHelperRunsAgainWhenItsTokenExpires(t *testing.T) {
	t.Setenv("PROVIDER_KEY", "leaked")
	options := Options{Home: t.TempDir(), Workspace: t.TempDir(), SecretEnv: func() []string { return []string{"PROVIDER_KEY"} }}
	var valid atomic.Value
	rotate := func(token string) {
		valid.Store("Bearer " + token)
		os.WriteFile(filepath.Join(options.Workspace, "token"), []byte(token), 0o600)
	}
	handler := handlerOf(pingServer(t, nil))
	server := remote(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != valid.Load() || req.Header.Get("X-Team") != "blue" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	helper := stub("helper")
	server.HeadersHelper, server.Env, server.Headers = helper.Command, helper.Env, map[string]string{"x-team": "blue", "authorization": "overridden"}
	rotate("first")
	r := newRig(t, options, server)
	contains(t, r.call("mcp__far__ping", `{}`), "pong")
	rotate("second")
	contains(t, r.call("mcp__far__ping", `{}`), "pong")

	server.HeadersHelper = "echo not json"
	contains(t, newRig(t, options, server).settled().Error, "must print a JSON object")
}

func TestCloseReleasesAMuteRemote(t *testing.T) {
	for _, kind := range []string{"http", "sse"} {
		arrived, released := make(chan struct{}, 1), make(chan struct{}, 9)
		server := remote(t, http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
			io.Copy(io.Discard, req.Body)
			signal(arrived)
			<-req.Context().Done()
			signal(released)
		}))
		server.Type = kind
		r := newRig(t, Options{}, server)
		<-arrived
		r.Close()
		<-released
		contains(t, r.Status()[0].Error, "stopped")
	}
}
