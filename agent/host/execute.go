package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// call is one tool call on its way through hooks, rules and cards.
type call struct {
	tools.Call
	conversation *Conversation
	turn         *turn
	// card is the id of the call's cards, which stays when one is asked again.
	card string

	mu sync.Mutex
	// preset is the one that the running attempt's boundary was made for.
	preset permission.Preset
	// stale is set when the permissions changed under an attempt, before it acted.
	stale bool
	// after holds what must happen once the tool has returned.
	after []func()
}

// Execute runs a call and turns whatever comes of it into a result.
func (l loop) Execute(ctx context.Context, request providers.ToolCall) agent.Result {
	c, began := l.c, now()
	k := c.newCall(request.ID)
	c.update(func() { c.running = append(c.running, RunningCall{request.ID, request.Name, began}) })
	defer c.update(func() {
		c.running = slices.DeleteFunc(c.running, func(r RunningCall) bool { return r.ID == request.ID })
	})

	var text string
	var err error
	if panicked := c.host.shield(func() error {
		var tool tools.Tool
		if tool, err = k.turn.find(ctx, request.Name); err == nil {
			text, err = k.run(ctx, tool, json.RawMessage(request.Arguments))
		}
		return nil
	}); panicked != nil {
		err = panicked
		k.turn.cancel(panicked)
	}
	k.settle()
	if err != nil && ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted: the turn was stopped")
	}
	c.host.counts.call(err != nil)
	result := event.ToolResult{Text: k.fit(text, err), Failed: err != nil, Millis: now() - began - k.Waited.Load(), Detail: &k.Detail}
	result.Attachments = c.keepImages(k.turn, k.Images)
	return agent.Result{ToolResult: result, EndTurn: k.EndTurn}
}

func (c *Conversation) newCall(id string) *call {
	k := &call{conversation: c, turn: c.active(), card: newID()}
	k.Call = tools.Call{
		ID: id, Run: k.run, Authorize: k.authorize, Concealed: k.turn.setup.policy.Conceals,
		Progress: func(text string) { c.log.Broadcast(event.Progress{Call: id, Text: text}) },
		Seen: func(path string) string {
			c.mu.Lock()
			defer c.mu.Unlock()
			return c.current().seen[path]
		},
	}
	if c.host.opts.Interactive {
		k.Fill = k.fill
	}
	return k
}

// run takes a tool through its hooks.
func (k *call) run(ctx context.Context, tool tools.Tool, args json.RawMessage) (string, error) {
	c, s := k.conversation, k.turn.setup
	payload := hooks.Payload{Event: hooks.PreToolUse, ToolName: tool.Name(), ToolArgs: args}
	if outcome := c.runHooks(ctx, s, payload); outcome.Blocked {
		return "", fmt.Errorf("a hook blocked the call: %s", outcome.Reason)
	}
	text, err := k.attempt(ctx, func(ctx context.Context) (string, error) {
		if !tools.Guarded(tool) {
			if err := k.authorize(ctx, tools.Action{Tool: tool.Name(), Effect: tools.EffectOther, ReadOnly: tool.ReadOnly(), Preview: string(args)}); err != nil {
				return "", err
			}
		}
		return tool.Execute(ctx, &k.Call, args)
	})
	if len(s.hooks) > 0 && ctx.Err() == nil {
		// The checkpoint is still open, so undo covers what a formatter hook changes.
		payload.Event, payload.ToolResult = hooks.PostToolUse, new(withError(text, err))
		c.runHooks(ctx, s, payload)
	}
	return text, err
}

// attempt does work under the preset in force. A tool judges its target by its
// boundary, so when the preset changes before it may act, it starts afresh.
func (k *call) attempt(ctx context.Context, work func(context.Context) (string, error)) (string, error) {
	c := k.conversation
	for {
		preset := permission.Preset(c.root().settings().Preset)
		k.mu.Lock()
		k.preset, k.stale = preset, false
		k.mu.Unlock()
		k.Boundary = c.boundary(k.turn, preset)
		text, err := work(ctx)
		k.mu.Lock()
		stale := k.stale
		k.stale = false
		k.mu.Unlock()
		if !stale {
			return text, err
		}
	}
}

func (k *call) settle() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, done := range k.after {
		done()
	}
	k.after = nil
}

func withError(text string, err error) string {
	if err == nil {
		return text
	}
	return strings.TrimLeft(strings.TrimRight(text, "\n")+"\nError: "+err.Error(), "\n")
}

// fit cuts a long result to its head and tail, and keeps the whole where the
// model and the user can page through it.
func (k *call) fit(text string, err error) string {
	text = withError(text, err)
	if len(text) <= tools.MaxResult || utf8.RuneCountInString(text) <= tools.MaxResult {
		return text
	}
	c, hint := k.conversation, ""
	if k.Detail.Whole == "" {
		name := "result-" + k.card + ".txt"
		if c.writeTmp(name, strings.NewReader(text[:min(len(text), tools.MaxKept)])) == nil {
			k.Detail.Whole = name
		}
	}
	if k.Detail.Whole != "" {
		hint = "; the whole is in " + c.tmpName(k.turn, k.Detail.Whole)
	}
	return tools.Clip(text, tools.MaxResult-len(hint)-100, hint)
}

// tmpName is the name by which tools reach a file in the conversation's /tmp.
func (c *Conversation) tmpName(t *turn, name string) string {
	real := filepath.Join(c.tmp(), name)
	if c.boundary(t, permission.Preset(c.root().settings().Preset)).Unconfined {
		return real
	}
	if path, err := c.reader(t.setup).Resolve("/tmp/" + name); err == nil && path.Real == real {
		return path.Display
	}
	return real
}

// Whole opens the full output that a result's Detail.Whole names.
func (c *Conversation) Whole(name string) (*os.File, error) {
	// Commands can write in this folder, so it is read as they would read it.
	b := &sandbox.Boundary{Workspace: c.tmp()}
	if filepath.IsLocal(name) {
		if f, err := b.OpenReal(filepath.Join(c.tmp(), name)); err == nil {
			return f, nil
		}
	}
	return nil, failf(ErrNotFound, "the full output is no longer in the conversation's /tmp; run the call again")
}
