package host

import (
	"context"
	"slices"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// role binds a child conversation while its parent drives it. The child follows
// the parent's preset as it changes, and the role can only narrow that.
type role struct {
	team.Role
	parent *Conversation
	// turn is the parent's turn, and ctx ends the child's work.
	turn *turn
	ctx  context.Context
	// maxSteps bounds its next turn, unless zero.
	maxSteps int
}

// parentOnly are the tools that steer a whole conversation.
var parentOnly = []string{"task", "fleet", "exit_plan_mode", "update_goal"}

func (r *role) offers(tool tools.Tool) bool {
	name := tool.Name()
	if server, ok := tool.(*mcp.Tool); ok {
		// A server runs outside the sandbox, where write_paths cannot bind it.
		if r.Planner && server.Destructive() || !r.Planner && r.bound() && !server.ReadOnly() {
			return false
		}
	} else if slices.Contains(parentOnly, name) || r.ReadOnly && !tool.ReadOnly() && name != "bash" && name != "use_capability" || r.Planner && name == "bash" {
		return false
	}
	return len(r.Tools) == 0 || name == "use_capability" || slices.ContainsFunc(r.Tools, func(allowed string) bool {
		return allowed == name || strings.HasSuffix(allowed, "*") && strings.HasPrefix(name, strings.TrimSuffix(allowed, "*"))
	})
}

// bound reports whether the role writes less than its parent may.
func (r *role) bound() bool { return r.ReadOnly || len(r.WritePaths) > 0 }

func (r *role) boundary(s *setup, preset permission.Preset, tmp string) *sandbox.Boundary {
	parent := s.boundary(preset, tmp)
	switch {
	case !r.bound():
		return parent
	case r.ReadOnly:
		preset = permission.ReadOnly
	case preset == permission.FullAccess:
		preset = permission.WorkspaceWrite
	}
	b := s.boundary(preset, tmp)
	if b.Widen = nil; preset != permission.ReadOnly {
		// The parent's preset may have narrowed since the paths were given.
		b.Writable = slices.DeleteFunc(slices.Clone(r.WritePaths), func(path string) bool {
			found, err := parent.Resolve(path)
			return err != nil || !found.Writable
		})
	}
	return b
}

// refuses reports whether an action is past the role, so that not even a person is asked.
func (r *role) refuses(action tools.Action) bool {
	return r.bound() && action.Effect == tools.EffectWrite && action.Crosses && !team.Covers(r.WritePaths, action.Target)
}

func (r *role) limit() string {
	if r.ReadOnly {
		return "this subagent is read-only"
	}
	return "this subagent may write only to " + strings.Join(r.WritePaths, ", ")
}

func (r *role) purpose() event.Purpose {
	if r.Planner {
		return event.ForPlanner
	}
	return event.ForSubagent
}
