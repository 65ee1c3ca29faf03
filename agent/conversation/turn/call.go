package turn

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// call is one tool call on its way through hooks, rules and cards.
type call struct {
	tools.Call
	turn *Turn

	mu sync.Mutex
	// approved is what a person said yes to in attempts that a change of preset overtook.
	approved []tools.Action
	// preset is the one that the running attempt's boundary was made for.
	preset permission.Preset
	// stale is set when the permissions changed under an attempt, before it acted.
	stale bool
	// acting is set once the call may change something.
	acting bool
	// after holds what must happen once the tool has returned.
	after []func()
}

var errInterrupted = phrase.Errorf("interrupted: the turn was stopped")

// Execute runs a call and turns whatever comes of it into a result.
func (t *Turn) Execute(ctx context.Context, request providers.ToolCall) agent.Result {
	k, began := t.newCall(request.ID), time.Now()
	t.show(func() { t.running = append(t.running, RunningCall{request.ID, request.Name, began.UnixMilli()}) })
	defer t.show(func() {
		t.running = slices.DeleteFunc(t.running, func(r RunningCall) bool { return r.ID == request.ID })
	})
	var text string
	var err error
	ended := k.leaveable(ctx, func() { text, err = k.perform(ctx, request) })
	if t.parks(k, request) {
		return agent.Result{Parked: true}
	}
	if !ended {
		t.Called(true)
		result := event.NewFailure(phrase.New("Error: %v", errInterrupted))
		result.Cut = event.Stopped
		return agent.Result{ToolResult: result}
	}
	k.settle()
	if err != nil && ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	t.Called(err != nil)
	text = k.masked(withError(text, err))
	images, remarks := t.keepImages(k.Images)
	result := event.ToolResult{
		Text: k.fit(text + remarks), Failed: err != nil, Millis: time.Since(began).Milliseconds() - k.Waited.Load(),
		Detail: new(k.Detail), Attachments: images,
	}
	if errors.Is(err, errInterrupted) {
		result.Cut = event.Stopped
	}
	if cause := phrase.Of(err).Keyed(); !cause.IsZero() && k.Detail.Whole == "" && text == withError("", err) {
		// Where a secret was masked in the text, the phrase would still hold it.
		result.Phrase = phrase.New("Error: %v", cause)
	} else if !cause.IsZero() {
		result.Detail.Note(phrase.New("Error: %v", cause))
	}
	// So would a note.
	result.Detail.Notes = slices.DeleteFunc(result.Detail.Notes, func(note phrase.Phrase) bool { return !strings.Contains(result.Text, note.String()) })
	return agent.Result{EndTurn: k.EndTurn, ToolResult: result}
}

func (k *call) perform(ctx context.Context, request providers.ToolCall) (text string, err error) {
	if panicked := CatchPanic(k.turn.Logger, func() error {
		var tool tools.Tool
		if tool, err = k.turn.find(ctx, request.Name); err == nil {
			text, err = k.run(ctx, tool, json.RawMessage(request.Arguments))
		}
		return nil
	}); panicked != nil {
		err = panicked
		k.turn.cancel(panicked)
	}
	return text, err
}

func (t *Turn) newCall(id string) *call {
	k := &call{turn: t}
	k.ID, k.Authorize, k.Run, k.Concealed, k.Seen = id, k.authorize, k.run, t.setup.Policy.Conceals, t.Log.Seen
	k.Conversation = t.top.Log.Header.ID
	k.Unmasks, k.Extend, k.Passage, k.Sources = t.unmasks, k.extend, k.passage, t.sources
	k.Desk = k.desk
	k.Edited = t.edited
	k.Progress = func(text string) { t.Log.Broadcast(event.Progress{Call: id, Text: t.masker().Mask(text)}) }
	if t.Gate.Attended() {
		k.Fill = k.fill
	}
	return k
}

// run takes a tool through its hooks.
func (k *call) run(ctx context.Context, tool tools.Tool, args json.RawMessage) (string, error) {
	t := k.turn
	args, err := tools.Prepare(tool, t.Boundary(), args)
	if err != nil {
		return "", err
	}
	payload := hooks.Payload{Event: hooks.PreToolUse, ToolName: tool.Name(), ToolArgs: args}
	if outcome := t.RunHooks(ctx, t.setup, payload); outcome.Blocked {
		return "", phrase.Errorf("a hook blocked the call: %s", outcome.Reason)
	}
	text, err := k.attempt(func() (string, error) {
		if err := refuseMasks(tool, args); err != nil {
			return "", err
		}
		if !tools.Guarded(tool) {
			if err := k.authorize(ctx, tools.Action{Tool: tool.Name(), Effect: tools.EffectOther, ReadOnly: tool.ReadOnly(), Preview: string(args)}); err != nil {
				return "", err
			}
		}
		return tool.Execute(ctx, &k.Call, args)
	})
	if t.setup.HasHooks() && ctx.Err() == nil {
		// The checkpoint is still open, so undo covers what a formatter hook changes.
		payload.Event, payload.ToolResult = hooks.PostToolUse, new(withError(text, err))
		t.RunHooks(ctx, t.setup, payload)
	}
	return text, err
}

// attempt does work under the preset in force. A tool judges its target by its
// boundary, so when the preset changes before it may act, it starts afresh.
func (k *call) attempt(work func() (string, error)) (string, error) {
	for {
		preset := k.turn.Gate.Preset()
		k.Boundary, k.Unmasked = k.turn.boundary(preset), false
		k.mu.Lock()
		k.preset, k.stale = preset, false
		k.mu.Unlock()
		text, err := work()
		k.mu.Lock()
		stale := k.stale
		k.stale = false
		k.mu.Unlock()
		if !stale {
			return text, err
		}
	}
}

func (k *call) fill(ctx context.Context, form tools.Form) (tools.FormAnswer, error) {
	answer, err := k.turn.Ask(ctx, &k.Call, event.Card{Kind: event.CardForm, From: form.From, Text: k.turn.masker().Mask(form.Text), Schema: form.Schema, URL: form.URL})
	return tools.FormAnswer{Accepted: err == nil && answer.Decision != event.Deny, Text: answer.Text, Values: answer.Values}, err
}

func (k *call) settle() {
	k.mu.Lock()
	defer k.mu.Unlock()
	after := k.after
	finish := func() {
		for _, done := range after {
			done()
		}
	}
	if k.after = nil; k.Detail.Job == "" || len(after) == 0 {
		finish()
		return
	}
	t := k.turn
	t.Jobs.After(k.Detail.Job, func() {
		finish()
		CollectJobs(t.top.Log, t.tracker)
	})
}

func withError(text string, err error) string {
	if err == nil {
		return text
	}
	return strings.TrimLeft(strings.TrimRight(text, "\n")+"\nError: "+err.Error(), "\n")
}

// fit cuts a long result to its head and tail, and keeps the whole where the
// model and the user can page through it.
func (k *call) fit(text string) string {
	if len(text) <= tools.MaxResult || utf8.RuneCountInString(text) <= tools.MaxResult {
		return text
	}
	if name := "result-" + event.NewID() + ".txt"; k.Detail.Whole == "" && k.turn.Scratch.write(name, strings.NewReader(text[:min(len(text), tools.MaxKept)])) == nil {
		k.Detail.Whole = name
	}
	hint := ""
	if k.Detail.Whole != "" {
		hint = "; the whole is in " + k.turn.scratchName(k.Detail.Whole)
	}
	return tools.Clip(text, tools.MaxResult-len(hint)-100, hint)
}
