package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/mcp"
)

// Untrusted is something of a project's that waits for a person's acceptance.
type Untrusted struct {
	// Kind is setting, hook or server.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// File declares it, and Description says what accepting would let happen.
	File        string `json:"file"`
	Description string `json:"description"`
	// Changed lists the files that changed while an agent could write them.
	Changed []string `json:"changed,omitempty"`
	// Fingerprint names it as it is now, for Accept.
	Fingerprint string `json:"fingerprint"`
}

// fromEditor stands for the File of a server that an editor passed.
const fromEditor = "the editor's settings"

func (u Untrusted) notice() string {
	why := "would loosen your settings"
	if u.Kind != "setting" {
		why = "changed while the agent could write there"
	}
	return fmt.Sprintf("The %s %s in %s %s, and waits for you: %s. Accept it on the page or with `reasonix trust`.", u.Kind, u.Name, u.File, why, strings.TrimSuffix(u.Description, "."))
}

// Untrusted lists what waits for acceptance in a workspace, in its conversations'
// worktrees, and in the editors that have worked there.
func (h *Host) Untrusted(workspace string) ([]Untrusted, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, err
	}
	list := s.untrusted()
	for _, server := range h.trust.Unfiled(s.dir) {
		list = append(list, Untrusted{"server", server.Name, fromEditor, "it runs as your editor has it set up", server.Changed, server.Fingerprint})
	}
	if len(s.hooks) > 0 {
		for _, c := range h.List() {
			if c.Workspace == s.dir && c.work != "" {
				list = append(list, s.waitingHooks(c.work)...)
			}
		}
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(list, func(u Untrusted) (again bool) {
		again, listed[u.Fingerprint] = listed[u.Fingerprint], true
		return again
	}), nil
}

// Untrusted lists what waits in the folder that the conversation works in.
func (c *Conversation) Untrusted() ([]Untrusted, error) {
	s, err := c.setup()
	if err != nil {
		return nil, err
	}
	return s.untrusted(), nil
}

// Accept records a person's acceptance of what Untrusted showed them. It applies
// from the next turn.
func (h *Host) Accept(fingerprints ...string) error {
	for _, fingerprint := range fingerprints {
		if err := h.trust.AcceptFingerprint(fingerprint); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) untrusted() []Untrusted {
	list := []Untrusted{}
	for _, held := range s.cfg.Held {
		list = append(list, Untrusted{Kind: "setting", Name: held.Key, File: held.File, Description: held.Description.String(), Fingerprint: held.Fingerprint})
	}
	list = append(append(list, s.lostHooks...), s.waitingHooks(s.work)...)
	for _, server := range s.cfg.Plugins {
		if server.Disabled {
			continue
		}
		if review, err := s.host.trust.Review(s.dir, trust.PluginItem(server)); err == nil && !review.Allowed {
			list = append(list, Untrusted{"server", server.Name, cmp.Or(server.Source, fromEditor), describeServer(server), review.Changed, review.Fingerprint})
		}
	}
	return list
}

// describeServer shows a server as written, since its expanded form may hold secrets.
func describeServer(server config.Plugin) string {
	if server.Raw != nil {
		server = *server.Raw
	}
	text := "it runs " + strings.Join(append([]string{server.Command}, server.Args...), " ")
	if server.Command == "" {
		text = "it connects to " + server.URL
	}
	if server.HeadersHelper != "" {
		text += ", and runs " + server.HeadersHelper
	}
	return text + settingOf(server.Env)
}

// settingOf names variables without their values, which may be secret.
func settingOf(env map[string]string) string {
	if len(env) == 0 {
		return ""
	}
	return ", setting " + strings.Join(slices.Sorted(maps.Keys(env)), ", ")
}

// syncServers runs the servers that are declared and trusted, and no others.
func (s *setup) syncServers() {
	s.servers.Sync(slices.DeleteFunc(s.cfg.Servers(s.cfg.Plugins), func(server mcp.Server) bool {
		return !server.Disabled && s.admitServer(server) != nil
	}))
}

func (p *project) admitServer(server mcp.Server) error {
	if p.host.trust.Allowed(p.dir, trust.ServerItem(server)) {
		return nil
	}
	return fmt.Errorf("the server %s changed while the agent could write to it; accept it on the page or with `reasonix trust`", server.Name)
}
