package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

var errNoSandbox = phrase.Errorf("this system has no sandbox to run it in")

// confine returns the boundary for what a project declares and nobody has accepted. Full
// access is given to the agent, not to a stranger's code, and so does not count. No card
// is raised for it: only the connections pass that need none.
func (s *Setup) confine(preset permission.Preset, tmp string, network *sandbox.Network) (*sandbox.Boundary, egress.Permit) {
	preset = confined(preset)
	b := s.Boundary(preset, tmp)
	b.Net, b.Widen = network, nil
	// What the user lets the agent's commands have is still the user's secret.
	b.Secrets.Allowed, b.Secrets.PassEnv = nil, nil
	return b, func(_ context.Context, to egress.Endpoint, listed bool) error {
		if verdict := s.Policy.Decide(tools.Connection(to, listed), preset, nil); verdict.Decision != permission.Allow {
			return verdict.Reason.Err()
		}
		return nil
	}
}

func confined(preset permission.Preset) permission.Preset {
	if preset == permission.ReadOnly {
		return preset
	}
	return permission.WorkspaceWrite
}

// confineServer gives a server a network and a /tmp of its own, since it outlasts conversations.
func (w *Workspace) confineServer(server mcp.Server) (*mcp.Confinement, error) {
	s, err := w.Setup()
	if err != nil {
		return nil, err
	}
	tmp := w.Home.Path("mcp", "tmp", fmt.Sprintf("%.16x", sha256.Sum256([]byte(w.Dir+"\x00"+server.Name))))
	b, permit := s.confine(permission.Preset(server.Confined), tmp, sandbox.NewNetwork())
	if !b.ConfinesCommands() && server.Command+server.HeadersHelper != "" {
		return nil, errNoSandbox
	}
	if err := os.MkdirAll(filepath.Dir(tmp), 0o700); err != nil {
		return nil, disk.Explain(err)
	}
	unused := disk.Use(tmp)
	return &mcp.Confinement{Boundary: b, Permit: permit, Release: func() {
		b.Net.Close()
		unused()
		disk.Unused(tmp, func() error { return os.RemoveAll(tmp) })
	}}, nil
}
