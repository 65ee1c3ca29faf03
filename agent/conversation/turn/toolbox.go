package turn

import (
	// These tools need nothing but their call, and register themselves.
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
	"reasonix/providers"
	"reasonix/tools"
	_ "reasonix/tools/files"
	"reasonix/tools/shell"
	_ "reasonix/tools/todo"
	"reasonix/tools/web"
)

// builtins lists every tool that is not an MCP server's.
func (t *Turn) builtins() []tools.Tool {
	top := t.top.Log.Header
	return slices.Concat(tools.Builtins(), shell.Tools(t.shell()), web.Tools(t.webOptions()), t.Workspace.MemoryOf(top.ID).Tools(), t.team.Tools(), t.languageTools(), []tools.Tool{
		t.Jobs.Browser().Tool(),
		t.askTool(),
		t.Catalog.HistoryTool(top.Workspace, top.ID),
		skills.Tool(func() *skills.Catalog { return skills.Load(t.setup.Sources()) }),
		mcp.UseCapability(func(ctx context.Context) []*mcp.Tool { return t.offered(t.Workspace.Servers.Tools(ctx)) }),
	})
}

func (t *Turn) shell() *shell.Session {
	return t.Jobs.Shell(time.Duration(t.setup.Config.Tools.BashTimeoutSeconds) * time.Second)
}

// plumbing names the tools that tools.enabled cannot switch off, because a mode or
// a configured server would be stuck without them.
var plumbing = []string{"exit_plan_mode", "update_goal", "use_capability"}

func (t *Turn) register() (err error) {
	enabled := t.setup.Config.Tools.Enabled
	for _, tool := range t.builtins() {
		if (len(enabled) == 0 || slices.Contains(enabled, tool.Name()) || slices.Contains(plumbing, tool.Name())) && t.offers(tool) {
			err = errors.Join(err, t.registry.Add(tool))
		}
	}
	return err
}

// offers reports whether a tool is within the turn's reach at all.
func (t *Turn) offers(tool tools.Tool) bool {
	return !t.setup.Policy.Denies(tool.Name()) && t.role.offers(tool)
}

func (t *Turn) offered(list []*mcp.Tool) []*mcp.Tool {
	return slices.DeleteFunc(list, func(tool *mcp.Tool) bool { return !t.offers(tool) })
}

// find returns the tool that a call names. An MCP tool need not be in the prefix.
func (t *Turn) find(ctx context.Context, name string) (tools.Tool, error) {
	if tool, ok := t.registry.Get(name); ok {
		return tool, nil
	}
	if strings.HasPrefix(name, mcp.Prefix) {
		tool, err := t.Workspace.Servers.Lookup(ctx, name)
		if err != nil || t.role.offers(tool) {
			return tool, err
		}
	}
	if t.setup.Policy.Denies(name) {
		return nil, errors.New("denied: a rule forbids the tool " + name)
	}
	return nil, errors.New("there is no tool " + name + " here; the tools are " + strings.Join(t.registry.Names(), ", "))
}

// ReadOnly is false for a tool that it does not know, which then runs alone.
func (t *Turn) ReadOnly(call providers.ToolCall) bool {
	if tool, ok := t.registry.Get(call.Name); ok {
		return tool.ReadOnly()
	}
	return slices.ContainsFunc(t.Workspace.Servers.Known(), func(tool *mcp.Tool) bool { return tool.Name() == call.Name && tool.ReadOnly() })
}
