package turn

import (
	"context"
	"errors"
	"slices"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// Role binds a child conversation while its parent's turn drives it. The child follows
// the parent's preset as it changes, and the role can only narrow that. A person's own
// conversation has the nil role.
type Role struct {
	team.Role
	// MaxSteps bounds the next turn, unless zero.
	MaxSteps int
	parent   *Turn
	// ctx ends the child's work.
	ctx context.Context
}

// parentOnly are the tools that steer a whole conversation.
var parentOnly = []string{"task", "fleet", "exit_plan_mode", "update_goal"}

// awaitingApproval binds a turn, and its subagents, that was asked in words to show a plan first.
var awaitingApproval = &Role{Role: team.Role{ReadOnly: true}}

// binding returns the role that limits what the turn may write now.
func (t *Turn) binding() *Role {
	if t.top.Settings().Mode == event.ModePlan && team.PlanAskedIn(t.top.Log.Since(t.top.ID)) {
		return awaitingApproval
	}
	return t.role
}

func (r *Role) name() string {
	if r == nil {
		return ""
	}
	return r.Name
}

func (r *Role) plans() bool { return r != nil && r.Planner }

// bound reports whether the role writes less than its parent may.
func (r *Role) bound() bool { return r != nil && (r.ReadOnly || len(r.WritePaths) > 0) }

func (r *Role) offers(tool tools.Tool) bool {
	if r == nil {
		return true
	}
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

func (r *Role) boundary(s *workspace.Setup, preset permission.Preset, tmp string) *sandbox.Boundary {
	parent := s.Boundary(preset, tmp)
	switch {
	case !r.bound():
		return parent
	case r.ReadOnly:
		preset = permission.ReadOnly
	case preset == permission.FullAccess:
		preset = permission.WorkspaceWrite
	}
	b := s.Boundary(preset, tmp)
	if b.Widen = nil; preset != permission.ReadOnly {
		// The parent's preset may have narrowed since the paths were given.
		b.Writable = slices.DeleteFunc(slices.Clone(r.WritePaths), func(path string) bool {
			found, err := parent.Resolve(path)
			return err != nil || !found.Writable
		})
	}
	return b
}

func (r *Role) purpose() event.Purpose {
	if r.Planner {
		return event.ForPlanner
	}
	return event.ForSubagent
}

// refusal says why an action is past the role, so that not even a person is asked.
func (r *Role) refusal(action tools.Action) error {
	switch {
	case !r.bound() || action.Effect != tools.EffectWrite || !action.Crosses || team.Covers(r.WritePaths, action.Target):
		return nil
	case r == awaitingApproval:
		return errors.New("denied: the user asked to see a plan first; change nothing until they have approved one")
	case r.ReadOnly:
		return errors.New("denied: this subagent is read-only")
	}
	return errors.New("denied: this subagent may write only to " + strings.Join(r.WritePaths, ", "))
}
