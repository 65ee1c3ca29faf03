package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
	"reasonix/tools/disk/realpath"
)

// Grant is what a person has allowed for the rest of a session.
type Grant struct {
	ID string `json:"id"`
	// Scope is the folder, command prefix, host or tool, and Text says it in words.
	Scope string `json:"scope"`
	Text  string `json:"text"`

	grant permission.Grant
}

// authorize lets an action go ahead, by rule or by a person's word, and then gets
// ready for what it may change.
func (k *call) authorize(ctx context.Context, action tools.Action) error {
	err := k.decide(ctx, action)
	if errors.Is(err, tools.ErrStale) {
		k.mu.Lock()
		k.stale = true
		k.mu.Unlock()
	}
	if err != nil {
		return err
	}
	return k.prepare(ctx, action)
}

func (k *call) decide(ctx context.Context, action tools.Action) error {
	root, role := k.conversation.root(), k.turn.kit.role
	root.mu.Lock()
	settings := root.current().settings
	var grants []permission.Grant
	for _, g := range root.grants {
		grants = append(grants, g.grant)
	}
	root.mu.Unlock()

	preset := permission.Preset(settings.Preset)
	k.mu.Lock()
	stale := preset != k.preset
	k.mu.Unlock()
	switch {
	case stale:
		return tools.ErrStale
	case role != nil && role.refuses(action):
		return fmt.Errorf("denied: %s", role.limit())
	case (role == nil || !role.Planner) && settings.Mode == event.ModePlan && action.Effect == tools.EffectExternal && !action.ReadOnly:
		return errors.New("denied: in Plan mode only read-only MCP tools run; put this step in the plan")
	}
	verdict := k.turn.setup.policy.Decide(action, preset, grants)
	switch verdict.Decision {
	case permission.Allow:
		return nil
	case permission.Deny:
		return fmt.Errorf("denied: %s", verdict.Reason)
	}
	card := &pendingCard{Card: event.Card{Kind: event.CardApproval, Revision: settings.Revision, Text: verdict.Reason.String(), Phrase: verdict.Reason, Action: &action}, grant: verdict.Grant}
	if verdict.Grant != nil {
		card.Scope, card.ScopePhrase = verdict.Grant.String(), verdict.Grant.Phrase()
	}
	answer, err := k.raise(ctx, card)
	switch {
	case errors.Is(err, team.ErrUnattended):
		return fmt.Errorf("denied: this needs a person's approval (%s), and %w; do without it, or say what you need", verdict.Reason, err)
	case err != nil || answer.Decision != event.Deny:
		return err
	case answer.Text != "":
		return fmt.Errorf("the user denied this call, saying: %s", answer.Text)
	}
	return errors.New("the user denied this call; do not try to reach the same end another way")
}

// prepare opens the checkpoint, and the window that trust is judged by, before an
// action that may change files.
func (k *call) prepare(ctx context.Context, action tools.Action) error {
	c, kit := k.conversation, k.turn.kit
	fileWrite := action.Effect == tools.EffectWrite && !realpath.Within(action.Target, c.tmp())
	command := action.Effect == tools.EffectCommand && (action.Crosses || !k.Boundary.ReadOnly())
	if !fileWrite && !command && (action.Effect != tools.EffectExternal || action.ReadOnly) {
		return nil
	}
	if err := c.root().openWindow(k.turn.setup); err != nil {
		return err
	}
	var done func()
	if fileWrite && len(k.turn.setup.hooks) == 0 {
		done = kit.tracker.BeforeWrite(ctx, kit.top.id, action.Target)
	} else if done = kit.tracker.BeforeCommand(ctx, kit.top.id); fileWrite {
		// A hook may change any file, and the tool an ignored one.
		wide, narrow := done, kit.tracker.BeforeWrite(ctx, kit.top.id, action.Target)
		done = func() { narrow(); wide() }
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.after = append(k.after, done)
	return ctx.Err()
}

// Revoke takes back a grant, and advances the revision.
func (c *Conversation) Revoke(id string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.grants, func(g Grant) bool { return g.ID == id })
	if i < 0 {
		return failf(ErrNotFound, "there is no grant %q; it may have been revoked already", id)
	}
	// The grant goes even if the disk refuses the new revision.
	c.grants = slices.Delete(c.grants, i, i+1)
	settings := c.current().settings
	settings.Revision++
	err := c.log.Append(event.Configured{Settings: settings})
	c.withdrawApprovals()
	return err
}
