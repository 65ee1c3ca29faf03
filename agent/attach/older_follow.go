package attach

import (
	"context"
	"errors"
	"slices"
	"time"

	"reasonix/agent/gate"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/tools/sandbox"
)

// olderPoll is how often the state is read without a cue: the stream does not tell
// of a change of preset.
const olderPoll = 2 * time.Second

// olderFollower takes finished messages from the history, which is always right, and
// uses the stream only for what is being written and as the cue to look again.
type olderFollower struct {
	older
	mirror  *Mirror
	id      string
	session olderSession
	// opener is the message that began the turn that the stream has got to.
	opener string
	// stateDue and historyDue say what the frames so far call for.
	stateDue, historyDue bool
}

func (o older) follow(ctx context.Context, id string, m *Mirror) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	frames, err := o.stream(ctx, cancel)
	if err != nil {
		return err
	}
	f := &olderFollower{older: o, mirror: m, id: id, historyDue: true}
	err = errors.Join(m.add(event.Discarded{}, 0), f.look(ctx, true))
	f.opener = m.past.opener
	poll := time.NewTicker(olderPoll)
	defer poll.Stop()
	for err == nil {
		select {
		case next := <-frames:
			if err = f.take(ctx, next); err == nil && f.stateDue && len(frames) == 0 {
				err = f.look(ctx, false)
			}
		case <-poll.C:
			f.historyDue = f.historyDue || frames == nil
			err = f.look(ctx, frames == nil)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (f *olderFollower) take(ctx context.Context, next frame) error {
	m, p := f.mirror, &f.mirror.past
	switch {
	case next.Kind == "session_changed":
		f.stateDue, f.historyDue = true, true
	case !f.session.Current, next.SessionID != "" && next.SessionID != f.id:
	case next.Kind == "text", next.Kind == "reasoning":
		return f.write(ctx, next)
	case next.Kind == "tool_progress" && next.Tool != nil:
		return m.add(event.Progress{Call: next.Tool.ID, Text: next.Tool.Output}, len(next.Tool.Output))
	case next.StreamAttempt != nil && next.StreamAttempt.Action != "commit" && !p.has(next.MessageID):
		f.stateDue, f.historyDue = true, true
		return m.add(event.Discarded{}, 0)
	case next.Kind == "notice" && next.Code != "decision_receipt":
		level := event.Warning
		if next.Level == "info" {
			level = event.Info
		}
		return m.add(event.Notice{Level: level, Text: next.Text}, len(next.Text))
	case next.Kind == "user_message":
		f.opener, f.stateDue, f.historyDue = next.MessageID, true, true
	case next.Kind == "turn_done":
		return f.finish(ctx, next)
	case next.Kind == "runtime_state", next.Kind == "turn_phase", next.Kind == "usage":
		f.stateDue = true
	default:
		p.note(next.Tool)
		f.stateDue, f.historyDue = true, true
	}
	return nil
}

// write adds to the reply, after the messages that come before it. The history may
// be ahead of the stream, and have the whole reply already.
func (f *olderFollower) write(ctx context.Context, next frame) error {
	if err := f.catchUp(ctx); err != nil || f.mirror.past.has(next.MessageID) {
		return err
	}
	if next.Kind == "reasoning" {
		return f.mirror.add(event.Thinking{Text: next.Text}, len(next.Text))
	}
	return f.mirror.add(event.Delta{Text: next.Text}, len(next.Text))
}

func (f *olderFollower) finish(ctx context.Context, done frame) error {
	f.stateDue, f.historyDue = true, true
	if err := f.catchUp(ctx); err != nil {
		return err
	}
	outcome := event.Stopped
	switch {
	case done.Status == "failed", done.Status == "" && done.Err != "":
		outcome = event.Failed
	case done.Status == "completed", done.Status == "":
		outcome = event.Done
	}
	p, opener := &f.mirror.past, f.opener
	if f.opener = ""; opener == p.opener || !slices.Contains(p.keys, opener) {
		return p.endTurn(f.mirror, outcome, done.Err)
	}
	// The history is already in a later turn, which this must not end.
	if outcome == event.Failed {
		return f.mirror.add(event.Notice{Level: event.Error, Text: done.Err}, len(done.Err))
	}
	return nil
}

// catchUp adds the history's new messages, if there may be any.
func (f *olderFollower) catchUp(ctx context.Context) (err error) {
	if !f.historyDue {
		return nil
	}
	f.historyDue = false
	var history []olderMessage
	if f.session.Current {
		history, err = get[[]olderMessage](ctx, f.greeting, "/history")
	} else if f.offers("session-history-v1") {
		history, err = f.stored(ctx, f.id)
	} else {
		return nil
	}
	if err != nil {
		return err
	}
	return f.mirror.past.extend(f.mirror, history)
}

// look reads the state. With settle, no frame will come for a turn that has ended.
func (f *olderFollower) look(ctx context.Context, settle bool) (err error) {
	wasCurrent := f.session.Current
	if f.session, err = f.older.session(ctx, f.id); err != nil {
		return err
	}
	f.stateDue, f.historyDue = false, f.historyDue || wasCurrent != f.session.Current
	view := View{HistoryOnly: !f.drivable(), Basic: true, Parked: !f.session.Current}
	view.Summary, view.Unread = f.session.summary(), view.Parked && !f.offers("session-history-v1")
	if f.session.Current {
		if err := f.describe(ctx, &view); err != nil {
			return err
		}
	}
	if err := f.catchUp(ctx); err != nil {
		return err
	}
	if (settle || view.Parked) && view.Status == catalog.Idle {
		err = f.mirror.past.endTurn(f.mirror, event.Done, "")
	}
	f.mirror.past.locate(view.Pending)
	f.mirror.show(view)
	return err
}

func (f *olderFollower) describe(ctx context.Context, v *View) error {
	status, err := f.status(ctx)
	if err != nil {
		return err
	}
	if v.Model, v.Status = status.Label, catalog.Idle; status.Running {
		v.Status = catalog.Running
	}
	permission, err := optional[olderPermission](ctx, f.greeting, "/permission")
	if err != nil {
		return err
	}
	box := permission.Capabilities
	v.Sandbox = sandbox.Status{Enforcement: sandbox.Enforcement(box.Enforcement), Backend: box.Backend, Problem: box.UnavailableReason}
	v.Preset, v.Revision, v.Workspace = permission.Preset, permission.Revision, permission.WorkspaceRoot
	for _, grant := range permission.Grants {
		v.Grants = append(v.Grants, gate.Grant{ID: grant.id(), Scope: grant.Target})
	}
	prompts, err := optional[[]frame](ctx, f.greeting, "/pending-prompts")
	for _, prompt := range prompts {
		if card := prompt.card(); card.ID != "" {
			v.Pending = append(v.Pending, card)
		}
		v.Status = catalog.Waiting
	}
	return err
}
