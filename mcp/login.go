package mcp

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"

	"reasonix/mcp/internal/oauth"
	"reasonix/providers/phrase"
)

// ErrUnknownLogin means that a callback belongs to no login that this manager
// is waiting for.
var ErrUnknownLogin = phrase.Errorf("this login is unknown or has expired; start it again")

type pendingLogin struct {
	server string
	flow   *oauth.Flow
}

// BeginLogin starts an OAuth login to a remote server and returns the address
// for a person to visit. Their browser comes back to redirectURL, with a query
// for FinishLogin, and has ten minutes to do so.
func (m *Manager) BeginLogin(ctx context.Context, server, redirectURL string) (string, error) {
	s, err := m.find(server)
	if err != nil {
		return "", err
	}
	if s.Type == overStdio {
		return "", phrase.Errorf("MCP server %s is a local program, which has no login", server)
	}
	if s.Confined != "" {
		return "", phrase.Errorf("MCP server %s comes with the project, and gets no login until you accept it on the page or with `reasonix trust`", server)
	}
	var challenge []string
	s.mu.Lock()
	if wanted, ok := errors.AsType[*loginError](s.err); ok {
		challenge = wanted.challenge
	}
	s.mu.Unlock()
	flow, err := s.login().Begin(ctx, m.life, challenge, redirectURL)
	if err != nil {
		return "", phrase.Errorf("log in to %s: %w", server, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.logins[flow.State] = pendingLogin{server, flow}
	flow.AfterEnd(func() { m.takeLogin(flow.State) })
	return flow.Address, nil
}

// FinishLogin completes the login that a callback's query belongs to, stores the
// tokens and reconnects.
func (m *Manager) FinishLogin(query url.Values) error {
	pending, ok := m.takeLogin(query.Get("state"))
	if !ok {
		return ErrUnknownLogin
	}
	if err := pending.flow.Finish(query); err != nil {
		return phrase.Errorf("log in to %s: %w", pending.server, err)
	}
	return m.Restart(pending.server)
}

// Logout forgets a server's tokens and reconnects without them.
func (m *Manager) Logout(server string) error {
	s, err := m.find(server)
	if err != nil {
		return err
	}
	defer s.restart()
	return s.login().Forget()
}

func (m *Manager) takeLogin(state string) (pendingLogin, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	pending, ok := m.logins[state]
	delete(m.logins, state)
	return pending, ok
}

// login is keyed by address alone, so one login serves every workspace.
func (s *supervisor) login() *oauth.Login {
	return &oauth.Login{Path: filepath.Join(s.options.Home, "mcp", "logins", digest(s.URL)+".json"), Resource: s.URL, Client: s.OAuth}
}
