package acp

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/conversation"
	"reasonix/agent/workspace/config"
	"reasonix/tools/disk/realpath"
)

func (a *agent) NewSession(ctx context.Context, request protocol.NewSessionRequest) (none protocol.NewSessionResponse, err error) {
	if err := a.prepare(request.Cwd, request.McpServers); err != nil {
		return none, err
	}
	if err := a.needKey(request.Cwd); err != nil {
		return none, err
	}
	c, err := a.host.Create(conversation.New{Workspace: request.Cwd})
	if err != nil {
		return none, translate(err)
	}
	s := a.adopt(ctx, c, false)
	state := c.State()
	return protocol.NewSessionResponse{SessionId: s.id, Modes: modesOf(state), ConfigOptions: a.options(state)}, nil
}

func (a *agent) LoadSession(ctx context.Context, request protocol.LoadSessionRequest) (protocol.LoadSessionResponse, error) {
	return a.reopen(ctx, request, true)
}

func (a *agent) ResumeSession(ctx context.Context, request protocol.ResumeSessionRequest) (protocol.ResumeSessionResponse, error) {
	loaded, err := a.reopen(ctx, protocol.LoadSessionRequest{SessionId: request.SessionId, Cwd: request.Cwd, McpServers: request.McpServers}, false)
	return protocol.ResumeSessionResponse{Modes: loaded.Modes, ConfigOptions: loaded.ConfigOptions}, err
}

func (a *agent) reopen(ctx context.Context, request protocol.LoadSessionRequest, replay bool) (none protocol.LoadSessionResponse, err error) {
	summary, _, err := a.host.Catalog.Read(string(request.SessionId))
	if err != nil {
		return none, translate(err)
	}
	if realpath.Of(request.Cwd) != summary.Workspace {
		return none, refuse(codeInvalid, fmt.Sprintf("this conversation works in %s; open that folder to carry on with it", summary.Workspace))
	}
	if err := a.prepare(request.Cwd, request.McpServers); err != nil {
		return none, err
	}
	c, err := a.host.Get(summary.ID)
	if err != nil {
		return none, translate(err)
	}
	a.adopt(ctx, c, replay)
	state := c.State()
	return protocol.LoadSessionResponse{Modes: modesOf(state), ConfigOptions: a.options(state)}, nil
}

// prepare checks a workspace, and gives it the editor's MCP servers.
func (a *agent) prepare(cwd string, servers []protocol.McpServer) error {
	if !filepath.IsAbs(cwd) {
		return refuse(codeInvalid, fmt.Sprintf("cwd must be an absolute path, not %q", cwd))
	}
	var plugins []config.Plugin
	for _, server := range servers {
		switch {
		case server.Stdio != nil:
			plugin := config.Plugin{Name: server.Stdio.Name, Type: "stdio", Command: server.Stdio.Command, Args: server.Stdio.Args, Env: map[string]string{}}
			for _, variable := range server.Stdio.Env {
				plugin.Env[variable.Name] = variable.Value
			}
			plugins = append(plugins, plugin)
		case server.Http != nil:
			plugins = append(plugins, remote("http", server.Http.Name, server.Http.Url, server.Http.Headers))
		case server.Sse != nil:
			plugins = append(plugins, remote("sse", server.Sse.Name, server.Sse.Url, server.Sse.Headers))
		default:
			return refuse(codeInvalid, "an MCP server has a transport that is not offered; use stdio, http or sse")
		}
	}
	return translate(a.host.Workspace(cwd).AddEditorServers(plugins))
}

func remote(kind, name, url string, headers []protocol.HttpHeader) config.Plugin {
	plugin := config.Plugin{Name: name, Type: kind, URL: url, Headers: map[string]string{}}
	for _, header := range headers {
		plugin.Headers[header.Name] = header.Value
	}
	return plugin
}

func (a *agent) ListSessions(_ context.Context, request protocol.ListSessionsRequest) (protocol.ListSessionsResponse, error) {
	list, workspace := []protocol.SessionInfo{}, ""
	if request.Cwd != nil {
		workspace = realpath.Of(*request.Cwd)
	}
	for _, s := range a.host.Catalog.List() {
		if s.Messages > 0 && !s.Archived && (workspace == "" || s.Workspace == workspace) {
			updated := time.UnixMilli(s.Updated).UTC().Format(time.RFC3339)
			list = append(list, protocol.SessionInfo{SessionId: protocol.SessionId(s.ID), Cwd: s.Workspace, Title: &s.Title, UpdatedAt: &updated})
		}
	}
	return protocol.ListSessionsResponse{Sessions: list}, nil
}

func (a *agent) CloseSession(_ context.Context, request protocol.CloseSessionRequest) (protocol.CloseSessionResponse, error) {
	s, err := a.session(request.SessionId)
	if err == nil {
		s.conversation.Cancel()
		a.replace(s.id, nil)
	}
	return protocol.CloseSessionResponse{}, err
}

func (a *agent) DeleteSession(_ context.Context, request protocol.DeleteSessionRequest) (protocol.DeleteSessionResponse, error) {
	a.replace(request.SessionId, nil)
	return protocol.DeleteSessionResponse{}, translate(a.host.Delete(a.host.Life, string(request.SessionId)))
}

func (a *agent) session(id protocol.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, refuse(codeNotFound, fmt.Sprintf("the session %q is not open; load it, or start a new one", id))
}

// replace ends the session with an id, and puts next in its place unless that is nil.
func (a *agent) replace(id protocol.SessionId, next *session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if old := a.sessions[id]; old != nil {
		old.end()
	}
	if a.sessions[id] = next; next == nil {
		delete(a.sessions, id)
	}
}
