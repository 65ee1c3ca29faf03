package mcp

import (
	"slices"
	"strings"

	"reasonix/providers/phrase"
)

// State is how a server is doing.
type State string

// The states. A server that is Failed or NeedsLogin is tried again when it is
// next used.
const (
	Starting   State = "starting"
	Ready      State = "ready"
	Failed     State = "failed"
	NeedsLogin State = "needs-login"
	Disabled   State = "disabled"
)

// Status describes one server for people. It holds nothing of the declaration
// that might be secret.
type Status struct {
	Name   string
	Source string
	// Transport is stdio, http or sse.
	Transport string
	State     State
	// Error is why the last connection failed, until there is a new one.
	Error phrase.Phrase
	// Protocol is the agreed protocol version, while it is Ready.
	Protocol string
	// LoggedIn is set when OAuth tokens are stored for the server.
	LoggedIn bool
	// Stderr is the end of what the server has logged, across restarts.
	Stderr    string
	Tools     []*Tool
	Prompts   []Prompt
	Resources []Resource
}

// Status describes every server, in order of name.
func (m *Manager) Status() []Status {
	m.mu.Lock()
	all := slices.Clone(m.disabled)
	m.mu.Unlock()
	for _, s := range m.all() {
		all = append(all, m.status(s))
	}
	slices.SortFunc(all, func(a, b Status) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func (m *Manager) status(s *supervisor) Status {
	status := Status{Name: s.Name, Source: s.Source, Transport: s.Type, Stderr: s.stderr.String()}
	status.LoggedIn = status.Transport != overStdio && s.Confined == "" && s.login().Exists()
	s.mu.Lock()
	defer s.mu.Unlock()
	status.State, status.Prompts, status.Resources = s.state, s.catalog.Prompts, s.catalog.Resources
	if s.err != nil {
		status.Error = s.explain(s.err)
	}
	if s.conn != nil {
		status.Protocol = s.conn.session.InitializeResult().ProtocolVersion
	}
	for _, spec := range s.catalog.Tools {
		status.Tools = append(status.Tools, newTool(m, s.Name, spec))
	}
	return status
}
