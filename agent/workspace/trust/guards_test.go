//go:build unix

package trust

import (
	"slices"
	"testing"

	"reasonix/agent/workspace/config"
)

const guarded = `printf '[permissions]\ndeny = ["Bash(rm:*)"]\nask = ["task"]\n[sandbox]\nforbid_read = ["/srv/keys"]\nnetwork = false\n' > reasonix.toml`

// expectGuards loads the settings, and counts the guards in effect and those held.
func (p project) expectGuards(inEffect, held int) *config.Config {
	p.Helper()
	s := Open(p.home)
	cfg, err := config.Load(config.Options{Home: p.home, Workspace: p.dir, Accepted: s.Accepted, Dropped: s.Dropped})
	p.must(err)
	found := len(slices.Concat(cfg.Permissions.Deny, cfg.Permissions.Ask, cfg.Sandbox.ForbidRead))
	if cfg.Sandbox.Network != nil && !*cfg.Sandbox.Network {
		found++
	}
	if found != inEffect || len(cfg.Held) != held {
		p.Fatalf("%d guards in effect and held %v, want %d and %d", found, cfg.Held, inEffect, held)
	}
	return cfg
}

func TestAnAgentCannotDropAProjectsGuards(t *testing.T) {
	for _, change := range []string{"rm reasonix.toml", "echo > reasonix.toml", "mv reasonix.toml old", "touch empty; ln -sf empty reasonix.toml"} {
		t.Run(change, func(t *testing.T) {
			p := newProject(t, guarded)
			p.expectGuards(4, 0)
			p.agent(change)
			p.expectGuards(4, 4)
			for _, held := range p.expectGuards(4, 4).Held {
				p.must(Open(p.home).AcceptFingerprint(held.Fingerprint))
			}
			p.expectGuards(0, 0)
		})
	}
}

func TestAPersonDropsGuardsFreely(t *testing.T) {
	const without = "grep -v ^$key reasonix.toml > new; mv new reasonix.toml"
	p := newProject(t, guarded)
	p.expectGuards(4, 0)
	p.user("key=deny;" + without)
	p.expectGuards(3, 0)
	p.agent("key=ask;" + without)
	p.expectGuards(3, 1)
	p.user("key=network;" + without)
	if cfg := p.expectGuards(2, 1); cfg.Held[0].Key != "permissions.ask" {
		t.Errorf("held %v", cfg.Held)
	}
}
