package turn

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/realpath"
)

// authorize lets an action go ahead, by rule or by a person's word, and then gets
// ready for what it may change.
func (k *call) authorize(ctx context.Context, action tools.Action) error {
	t := k.turn
	action.Diff = t.masker().Mask(action.Diff)
	k.mu.Lock()
	request := gate.Request{Action: action, Policy: t.setup.Policy, Preset: k.preset, Card: event.Card{Call: k.ID, From: t.role.name()}, Approved: k.approved}
	request.Lasting = t.lasts() && k.ID != "" && !k.acting
	k.mu.Unlock()
	err := cmp.Or(ctx.Err(), t.refusal(action))
	if ctx.Err() == nil && request.Preset != t.Gate.Preset() {
		err = tools.ErrStale
	} else if err == nil {
		began := time.Now()
		err = t.Gate.Authorize(ctx, request)
		waitedSince(&k.Call, began)
		if err == nil && request.Lasting && !action.ReadOnly {
			// With the answer on disk, a power cut cannot have the call asked and run again.
			err = t.Log.Sync()
		}
	}
	k.mu.Lock()
	k.stale = k.stale || errors.Is(err, tools.ErrStale)
	if errors.Is(err, gate.ErrApprovedMeanwhile) {
		k.approved = append(k.approved, action)
	}
	// Under the lock, so that a call which has been left behind is never allowed.
	err = cmp.Or(err, ctx.Err())
	k.acting = k.acting || err == nil && !action.ReadOnly
	k.mu.Unlock()
	if err != nil {
		return err
	}
	t.visit(action)
	return k.prepare(ctx, action)
}

// refusal says why the role or the mode rules an action out.
func (t *Turn) refusal(action tools.Action) error {
	if action.Effect == tools.EffectExternal && !action.ReadOnly && !t.role.plans() && t.top.Settings().Mode == event.ModePlan {
		return errors.New("denied: in Plan mode only read-only MCP tools run; put this step in the plan")
	}
	if action.Effect == tools.EffectExternal {
		for _, stray := range t.setup.Strays() {
			if stray.Meant == action.Tool {
				return phrase.Errorf("denied: %s", stray.Phrase())
			}
		}
	}
	return t.binding().refusal(action)
}

// prepare opens the checkpoint, and the window that trust is judged by, before an
// action that may change files.
func (k *call) prepare(ctx context.Context, action tools.Action) error {
	t := k.turn
	fileWrite := action.Effect == tools.EffectWrite && !action.ForCommands() && !realpath.Within(action.Target, string(t.Scratch))
	command := action.Effect == tools.EffectCommand && (action.Crosses || !k.Boundary.ReadOnly())
	if !fileWrite && !command && (action.Effect != tools.EffectExternal || action.ReadOnly) {
		return nil
	}
	if err := t.top.Jobs.OpenWindow(func() (func(), error) { return t.setup.OpenWindow(string(t.Scratch)) }); err != nil {
		return err
	}
	t.survey.overtake()
	t.top.survey.overtake()
	var done func()
	if fileWrite && !t.setup.HasHooks() {
		done = t.tracker.BeforeWrite(ctx, t.top.ID, action.Target)
	} else if done = k.beforeCommand(ctx, action); fileWrite {
		// A hook may change any file, and the tool one among the dependencies.
		wide, narrow := done, t.tracker.BeforeWrite(ctx, t.top.ID, action.Target)
		done = func() { narrow(); wide() }
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.after = append(k.after, done)
	return ctx.Err()
}

func (k *call) beforeCommand(ctx context.Context, action tools.Action) (done func()) {
	t := k.turn
	cmd := checkpoint.Command{Hooked: t.setup.HasHooks()}
	if action.Effect == tools.EffectCommand {
		cmd.Text = action.Target
	}
	cmd.Confined = action.Effect != tools.EffectExternal && !action.Crosses && !k.Boundary.Unconfined && runtime.GOOS != "windows"
	done, warning := t.tracker.BeforeCommand(ctx, t.top.ID, cmd)
	if !warning.IsZero() {
		t.top.Log.Notice(event.Warning, "uncovered", warning)
	}
	return done
}
