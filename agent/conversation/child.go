package conversation

import (
	"cmp"
	"errors"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/team"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
)

// child is a subagent's or the planner's conversation while its parent's turn drives it.
type child struct {
	*Conversation
	role *turn.Role
	// first is the number of the first prompt since it was opened.
	first int
	// back is what the parent's log is told in the end.
	back   event.Returned
	parent *journal.Journal
}

// OpenChild opens a conversation for a role, and logs that under the call that asked.
func (c *Conversation) OpenChild(role *turn.Role, cfg *config.Config, call, task string) (_ team.Child, err error) {
	opened := &child{role: role, parent: c.Log, back: event.Returned{Child: event.Child{Name: role.Name, Task: TitleOf(task), Planner: role.Planner}, Outcome: event.Stopped}}
	defer func() {
		if err != nil {
			opened.back.Outcome, opened.back.Cause = event.Failed, phrase.Of(err)
			opened.Close()
		}
	}()
	parent := c.Log.Settings()
	settings := event.Settings{Preset: parent.Preset, Mode: event.ModeNormal, LeftWorktree: parent.LeftWorktree}
	if role.ReadOnly {
		settings.Preset = string(permission.ReadOnly)
	} else if len(role.WritePaths) > 0 && parent.Preset == string(permission.FullAccess) {
		settings.Preset = string(permission.WorkspaceWrite)
	}
	if role.Model != "" {
		parent.Effort = ""
	}
	if err := (Change{Model: new(cmp.Or(role.Model, parent.Model)), Effort: new(cmp.Or(role.Effort, parent.Effort))}).Apply(&settings, cfg); err != nil {
		return nil, err
	}
	if role.Planner {
		opened.Conversation, err = c.resumePlanner(settings)
	}
	if opened.Conversation == nil {
		header := store.Header{ID: store.NewID(), Workspace: c.Log.Header.Workspace, Worktree: c.Log.Header.Worktree, Parent: c.ID()}
		opened.Conversation, err = c.Host.Start(header, nil, event.Configured{Settings: settings}, event.Labelled{Label: event.Label{Title: TitleOf(role.Name + ": " + task)}})
		if err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	opened.mu.Lock()
	opened.dismiss, opened.back.Child.ID = role.Stop, opened.ID()
	opened.mu.Unlock()
	return opened, c.Log.Append(event.Spawned{Call: call, Child: opened.back.Child})
}

// resumePlanner returns the planner of earlier turns, or nil if there is none to be had.
func (c *Conversation) resumePlanner(settings event.Settings) (*Conversation, error) {
	id := c.Log.View().Planner
	// A fork names its source's planner, and gets one of its own.
	if meta, err := c.Catalog.Store.Meta(id); err != nil || meta.Parent != c.ID() {
		return nil, nil
	}
	planner, err := c.Host.Get(id)
	if err != nil {
		return nil, nil
	}
	err = planner.Log.Adjust(func(s *event.Settings) error { *s = settings; return nil })
	if end, _ := journal.LastTurn(event.Visible(planner.Events())); err == nil && end.Outcome == event.Interrupted {
		// A crash came before the rollback.
		err = planner.Log.Append(event.Rewound{From: end.Turn})
	}
	return planner, err
}

// play runs one turn in a role, and returns it once it has ended.
func (c *Conversation) play(role *turn.Role, prompt string) (*activeTurn, error) {
	c.mu.Lock()
	err := c.startAnswering(role, true, event.User{Text: prompt})
	active := c.active
	c.mu.Unlock()
	if active == nil {
		return nil, cmp.Or(err, turn.ErrShutdown)
	}
	<-active.done
	return active, nil
}

// Run plays one turn of the child.
func (c *child) Run(prompt string, maxSteps int) (string, error) {
	c.role.MaxSteps = maxSteps
	ended, err := c.play(c.role, prompt)
	if err != nil {
		return "", err
	}
	end, _ := journal.LastTurn(c.Events())
	if c.back.Outcome, c.back.Cause = cmp.Or(end.Outcome, event.Failed), (phrase.Phrase{}); end.Outcome == event.Failed {
		c.back.Cause = end.Phrase.Or(end.Text)
	}
	switch c.first = cmp.Or(c.first, ended.ID); {
	case ended.err == nil:
		return c.Result(), nil
	case errors.Is(ended.Cause(), turn.ErrStopped):
		return "", errors.New("the user stopped it")
	}
	return "", ended.err
}

// Rollback rewinds to before the first prompt, which leaves the cached prefix whole.
func (c *child) Rollback() error {
	if c.first == 0 {
		return nil
	}
	return c.Log.Append(event.Rewound{From: c.first})
}

// Close ends the child's jobs, lets go of it, and logs how it ended.
func (c *child) Close() {
	if c.Conversation != nil {
		c.Jobs.Close()
		c.Release()
	}
	// Only the line on the page depends on it, and the turn's next event reports a full disk.
	_ = c.parent.Append(c.back)
}
