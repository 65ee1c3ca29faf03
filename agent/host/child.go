package host

import (
	"cmp"
	"context"
	"errors"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
)

// child is a conversation while its parent drives it.
type child struct {
	*Conversation
	// first is the number of the first prompt since Spawn.
	first int
}

// Spawn opens a child and logs that in the parent.
func (s session) Spawn(ctx context.Context, k *tools.Call, r team.Role, task string) (team.Child, error) {
	parent := s.c
	settings := parent.settings()
	if r.Model != "" {
		settings.Effort = ""
	}
	if r.ReadOnly {
		settings.Preset = string(permission.ReadOnly)
	} else if len(r.WritePaths) > 0 && settings.Preset == string(permission.FullAccess) {
		settings.Preset = string(permission.WorkspaceWrite)
	}
	own := event.Settings{Preset: settings.Preset, Mode: event.ModeNormal, LeftWorktree: settings.LeftWorktree}
	if err := (Change{Model: new(cmp.Or(r.Model, settings.Model)), Effort: new(cmp.Or(r.Effort, settings.Effort))}).apply(&own, s.t.setup.cfg); err != nil {
		return nil, err
	}
	c, err := parent.openChild(r, own, titleOf(r.Name+": "+task))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.role = &role{Role: r, parent: parent, turn: s.t, ctx: ctx}
	c.mu.Unlock()

	spawned := event.Spawned{Child: event.Child{ID: c.id, Name: r.Name, Task: titleOf(task), Planner: r.Planner}}
	if k != nil {
		spawned.Call = k.ID
	}
	opened := &child{Conversation: c}
	if err := parent.log.Append(spawned); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

func (c *Conversation) openChild(r team.Role, settings event.Settings, title string) (*Conversation, error) {
	c.mu.Lock()
	id := c.current().planner
	c.mu.Unlock()
	// A fork names its source's planner, and gets one of its own.
	if meta, err := c.host.store.Meta(id); r.Planner && err == nil && meta.Parent == c.id {
		if planner, err := c.host.Get(id); err == nil {
			err := planner.adjust(func(s *event.Settings) { *s = settings })
			if end, _ := lastTurn(event.Visible(planner.Events())).Payload.(event.TurnEnd); err == nil && end.Outcome == event.Interrupted {
				// A crash came before the rollback.
				err = planner.log.Append(event.Rewound{From: end.Turn})
			}
			if err != nil {
				planner.Release()
				return nil, err
			}
			return planner, nil
		}
	}
	header := store.Header{ID: store.NewID(), Workspace: c.header.Workspace, Worktree: c.header.Worktree, Parent: c.id}
	return c.host.create(header, nil, event.Configured{Settings: settings}, event.Labelled{Label: event.Label{Title: title}})
}

// Run plays one turn of the child.
func (c *child) Run(prompt string, maxSteps int) (string, error) {
	c.mu.Lock()
	c.role.maxSteps = maxSteps
	err := c.converse([]event.User{{Text: prompt}})
	t := c.turn
	c.mu.Unlock()
	if t == nil {
		return "", cmp.Or(err, errShutdown)
	}
	c.first = cmp.Or(c.first, t.id)
	<-t.done
	if t.err == nil {
		return c.Result(), nil
	}
	if errors.Is(context.Cause(t.ctx), errStopped) {
		return "", errors.New("the user stopped it")
	}
	return "", t.err
}

// Rollback rewinds to before the first prompt, which leaves the cached prefix whole.
func (c *child) Rollback() error {
	if c.first == 0 {
		return nil
	}
	return c.log.Append(event.Rewound{From: c.first})
}

// Close ends the child's jobs and lets go of it.
func (c *child) Close() {
	c.endJobs()
	c.update(func() { c.role = nil })
	c.Release()
}
