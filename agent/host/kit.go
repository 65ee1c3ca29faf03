package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
	"reasonix/tools"
	"reasonix/tools/disk"
	"reasonix/tools/sandbox"
	"reasonix/tools/shell"
	"reasonix/tools/web"
)

const warmAfter = 100 * time.Millisecond

// kit is what a turn works with.
type kit struct {
	registry tools.Registry
	tracker  *checkpoint.Tracker
	team     *team.Team
	// role is that of a subagent or planner, and top the turn that a person began.
	role *role
	top  *turn
	// spending is held by whoever is checking the caps.
	spending chan struct{}

	mu         sync.Mutex
	boundaries map[permission.Preset]*sandbox.Boundary
}

// equip reads the workspace's files and gives a turn its tools.
func (c *Conversation) equip(t *turn) error {
	c.mu.Lock()
	k := &kit{role: c.role, top: t, spending: make(chan struct{}, 1), boundaries: map[permission.Preset]*sandbox.Boundary{}}
	c.mu.Unlock()
	if k.role != nil {
		k.top = k.role.turn
		t.setup, k.tracker, k.team = k.top.setup, k.top.kit.tracker, k.top.kit.team
	} else {
		var err error
		if t.setup, err = c.setup(); err != nil {
			return err
		}
		if err := os.MkdirAll(c.tmp(), 0o700); err != nil {
			return disk.Explain(err)
		}
		k.tracker, k.team = c.tracker(), team.New(session{c, t}, t.setup.cfg.Agent, t.setup.skills)
		if c.settings().Preset != string(permission.ReadOnly) {
			// The snapshot starts once the request is on its way, and not at all for a quick answer.
			warm := time.AfterFunc(warmAfter, k.tracker.Warm)
			context.AfterFunc(t.ctx, func() { warm.Stop() })
		}
		t.setup.syncServers()
		c.report(t.setup)
	}
	var errs []error
	for _, tool := range builtins(c, t, k.team) {
		enabled := t.setup.cfg.Tools.Enabled
		if (len(enabled) == 0 || slices.Contains(enabled, tool.Name()) || isPlumbing(tool.Name())) && k.offers(t.setup, tool) {
			errs = append(errs, k.registry.Add(tool))
		}
	}
	t.kit = k
	limits := t.setup.cfg.Agent
	c.agent.SnipRatio, c.agent.CompactRatio, c.agent.ForceRatio = limits.ToolResultSnipRatio, limits.CompactRatio, limits.CompactForceRatio
	if c.agent.MaxSteps = cmp.Or(c.host.opts.MaxSteps, limits.MaxSteps); k.role != nil {
		c.agent.MaxSteps = cmp.Or(k.role.maxSteps, c.agent.MaxSteps)
	}
	return errors.Join(errs...)
}

// registered is a variable so that a test can offer a tool of its own.
var registered = tools.Builtins

// builtins lists every tool that is not an MCP server's.
func builtins(c *Conversation, t *turn, team *team.Team) []tools.Tool {
	s := t.setup
	return slices.Concat(registered(), shell.Tools(c.jobs(s.cfg)), web.Tools(s.cfg.Web()), s.memory().Tools(), team.Tools(), []tools.Tool{
		askTool(session{c, t}), historyTool(c), mcp.UseCapability(t.reachable),
		skills.Tool(func() *skills.Catalog { return skills.Load(s.sources()) }),
	})
}

// isPlumbing names the tools that tools.enabled cannot switch off, because a mode
// or a configured server would be stuck without them.
func isPlumbing(name string) bool {
	return name == "exit_plan_mode" || name == "update_goal" || name == "use_capability"
}

// offers reports whether a tool is within the turn's reach at all.
func (k *kit) offers(s *setup, tool tools.Tool) bool {
	return !s.policy.Denies(tool.Name()) && (k.role == nil || k.role.offers(tool))
}

// reachable lists the MCP tools that the calling conversation may use.
func (t *turn) reachable(ctx context.Context) []*mcp.Tool {
	return slices.DeleteFunc(t.setup.servers.Tools(ctx), func(tool *mcp.Tool) bool { return !t.kit.offers(t.setup, tool) })
}

// find returns the tool that a call names. An MCP tool need not be in the prefix.
func (t *turn) find(ctx context.Context, name string) (tools.Tool, error) {
	if tool, ok := t.kit.registry.Get(name); ok {
		return tool, nil
	}
	if strings.HasPrefix(name, mcp.Prefix) {
		tool, err := t.setup.servers.Lookup(ctx, name)
		if err != nil || t.kit.role == nil || t.kit.role.offers(tool) {
			return tool, err
		}
	}
	if t.setup.policy.Denies(name) {
		return nil, errors.New("denied: a rule forbids the tool " + name)
	}
	return nil, errors.New("there is no tool " + name + " here; the tools are " + strings.Join(t.kit.registry.Names(), ", "))
}

// boundary returns the turn's boundary under a preset.
func (c *Conversation) boundary(t *turn, preset permission.Preset) *sandbox.Boundary {
	k := t.kit
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.boundaries[preset] == nil {
		if k.role != nil {
			k.boundaries[preset] = k.role.boundary(t.setup, preset, c.tmp())
		} else {
			k.boundaries[preset] = t.setup.boundary(preset, c.tmp())
		}
	}
	return k.boundaries[preset]
}

func (c *Conversation) tracker() *checkpoint.Tracker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.host.checkpoints().Tracker(c.id, c.dir(), c.hider())
}

// report tells people, once each, what was skipped or held back.
func (c *Conversation) report(s *setup) {
	for _, warning := range s.cfg.Warnings {
		c.notice(event.Warning, "config", warning.String())
	}
	for _, problem := range s.hookProblems {
		c.notice(event.Warning, "config", problem.String())
	}
	for _, item := range s.untrusted() {
		c.notice(event.Warning, "trust", item.notice())
	}
}

// reportServers tells people, once each, of the MCP servers that are not working.
func (c *Conversation) reportServers(s *setup) {
	for _, server := range s.servers.Status() {
		if server.State == mcp.Failed || server.State == mcp.NeedsLogin {
			c.notice(event.Warning, "mcp", "The MCP server "+server.Name+" is not available: "+server.Error.String())
		}
	}
}
