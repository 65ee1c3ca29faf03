// Package mcp connects a workspace to its Model Context Protocol servers. A
// Manager keeps them running and turns what they offer into tools, prompts and
// resources. Their catalogs are cached, so that a conversation can start before
// they have.
package mcp

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/providers/phrase"
)

// patience is how long after its start a server with no cached catalog may hold
// up a conversation.
const patience = 3 * time.Second

// Options configures a Manager.
type Options struct {
	// Home is the Reasonix home. Catalogs and logins are kept in its mcp folder.
	Home string
	// Workspace is where local servers start, and the first root.
	Workspace string
	// ExtraRoots are further folders that servers are told about.
	ExtraRoots []string
	// Version is the version of Reasonix that servers are told.
	Version string
	// SecretEnv names the variables that servers do not inherit.
	SecretEnv func() []string
	// Admit may refuse a start. It is asked before restarts too, because the
	// agent may have rewritten the server's program since the last one.
	Admit func(Server) error
	// Confine is asked for each connection to a server that is Confined.
	Confine func(Server) (*Confinement, error)
}

// Manager runs the servers of one workspace for all of its conversations. Its
// methods are safe to call at the same time.
type Manager struct {
	options Options
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	servers  map[string]*supervisor
	disabled []Status
	logins   map[string]pendingLogin // by OAuth state
}

// NewManager returns a manager with no servers. It touches neither the disk nor
// the network.
func NewManager(options Options) *Manager {
	life, end := context.WithCancel(context.Background())
	return &Manager{options: options, life: life, end: end, logins: map[string]pendingLogin{}}
}

// Sync makes servers the set that runs: it starts the new, stops the missing and
// restarts the changed, all in the background. Disabled ones only show in Status.
func (m *Manager) Sync(servers []Server) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return
	}
	before := m.servers
	m.servers, m.disabled = make(map[string]*supervisor, len(servers)), nil
	for _, server := range servers {
		if server.Disabled {
			m.disabled = append(m.disabled, Status{Name: server.Name, Source: server.Source, Transport: server.Type, State: Disabled})
			continue
		}
		s := before[server.Name]
		if s == nil || !reflect.DeepEqual(s.Server, server) {
			s = m.supervise(server, s)
		}
		m.servers[server.Name] = s
	}
	for name, s := range before {
		if m.servers[name] != s {
			s.stop()
		}
	}
}

// Tools returns the tools for a new conversation, in order of name. It waits
// only for servers with no cached catalog, until 3 s after they were started.
func (m *Manager) Tools(ctx context.Context) []*Tool {
	for _, s := range m.all() {
		s.awaitCatalog(ctx)
	}
	return m.Known()
}

// Known returns the tools known so far, in order of name, without waiting.
func (m *Manager) Known() []*Tool {
	var known []*Tool
	for _, s := range m.all() {
		for _, spec := range s.snapshot().Tools {
			known = append(known, newTool(m, s.Name, spec))
		}
	}
	slices.SortFunc(known, func(a, b *Tool) int { return strings.Compare(a.name, b.name) })
	return known
}

// Lookup finds a tool by the name that the model uses. For a name that is not
// known yet, it waits for the servers that might offer it and asks them afresh.
func (m *Manager) Lookup(ctx context.Context, name string) (*Tool, error) {
	problem := fmt.Errorf("no MCP server offers a tool named %s", name)
	for _, s := range m.all() {
		if !mayOffer(s.Name, name) {
			continue
		}
		spec, found := s.tool(name)
		if !found {
			if err := s.relist(ctx); err != nil {
				problem = err
			}
			spec, found = s.tool(name)
		}
		if found {
			return newTool(m, s.Name, spec), nil
		}
	}
	return nil, problem
}

// Wait returns once each server has connected or failed to, or when ctx ends.
func (m *Manager) Wait(ctx context.Context) {
	for _, s := range m.all() {
		s.await(ctx, func() bool { return s.starts > 0 })
	}
}

// Restart stops a server if it runs, and starts it again in the background.
func (m *Manager) Restart(server string) error {
	s, err := m.find(server)
	if err == nil {
		s.restart()
	}
	return err
}

// Close stops every server, with its children, and returns when they are gone.
func (m *Manager) Close() {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.running.Wait()
}

// all returns the servers in order of name.
func (m *Manager) all() []*supervisor {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.servers), func(a, b *supervisor) int { return strings.Compare(a.Name, b.Name) })
}

func (m *Manager) find(name string) (*supervisor, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.servers[name]; s != nil {
		return s, nil
	}
	return nil, phrase.Errorf("no MCP server named %q is in use here", name)
}
