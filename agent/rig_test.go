package agent

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// rig is the least Host that the loop can run on. It offers the tools look, which
// only reads, and change.
type rig struct {
	*Agent
	t     *testing.T
	model Model
	// run answers a call, at first with its arguments.
	run      func(ctx context.Context, call providers.ToolCall) Result
	retrying func(*Retry)
	silent   func(*Silence, bool)
	// afford comes before each attempt.
	afford func() error
}

func newRig(t *testing.T, provider providers.Provider, window int) *rig {
	schema := json.RawMessage(`{"type":"object"}`)
	prefix := event.Prefix{System: "Be brief.", Tools: []providers.ToolSchema{{Name: "look", Parameters: schema}, {Name: "change", Parameters: schema}}}
	log, err := (&store.Store{Dir: t.TempDir()}).Create(store.Header{ID: "c"}, nil, prefix)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	r := &rig{t: t, model: Model{Ref: "scripted/model", Provider: provider, Window: window}, retrying: func(*Retry) {}, silent: func(*Silence, bool) {}, afford: func() error { return nil }}
	r.run = func(_ context.Context, call providers.ToolCall) Result { return says(call.Arguments) }
	r.open(log)
	return r
}

// open starts from nothing but the log, as after a restart.
func (r *rig) open(log *store.Log) {
	r.Agent = New(NewHistory(log), r, Options{SnipRatio: 0.6, CompactRatio: 0.8, ForceRatio: 0.9})
}

func (r *rig) BeforeStep(context.Context) error      { return nil }
func (r *rig) ReadOnly(call providers.ToolCall) bool { return call.Name == "look" }
func (r *rig) Cite(string) []event.Citation          { return nil }
func (r *rig) Retrying(retry *Retry)                 { r.retrying(retry) }
func (r *rig) Silent(s *Silence, lasts bool)         { r.silent(s, lasts) }
func (r *rig) Afford(context.Context, Model) error   { return r.afford() }
func (r *rig) Bill(request event.Request) error      { return r.log.Append(event.Billed{Request: request}) }

func (r *rig) Execute(ctx context.Context, call providers.ToolCall) Result { return r.run(ctx, call) }

func (r *rig) Model() (Model, error) {
	model := r.model
	for _, notice := range all[event.Notice](r) {
		if notice.Code == event.CodeWindow {
			model.Window = notice.Window
		}
	}
	return model, nil
}

func (r *rig) add(payloads ...event.Payload) {
	if err := r.log.Append(payloads...); err != nil {
		r.t.Error(err)
	}
}

// turn answers a message.
func (r *rig) turn(ctx context.Context, text string) error {
	r.add(event.User{Text: text})
	err, end := r.Run(ctx), event.TurnEnd{}
	if refusal, ok := errors.AsType[*providers.Error](err); ok {
		end.Code = string(refusal.Fault)
	}
	r.add(end)
	return err
}

// play is a turn that must end well.
func (r *rig) play(text string) {
	r.t.Helper()
	if err := r.turn(r.t.Context(), text); err != nil {
		r.t.Fatal(err)
	}
}

// halts is a turn that the loop must end for a reason.
func (r *rig) halts(code string) *Halt {
	r.t.Helper()
	err := r.turn(r.t.Context(), "Go.")
	halt, ok := errors.AsType[*Halt](err)
	if !ok || halt.Code != code {
		r.t.Fatalf("the turn ended with %v, want a halt for %s", err, code)
	}
	return halt
}

func all[P event.Payload](r *rig) []P { return event.All[P](r.log.Since(0)) }

func says(text string) Result { return Result{ToolResult: event.ToolResult{Text: text}} }

func use(tool string, n int) providers.ToolCall { return scripted.Use(tool, map[string]int{"n": n}) }

func calls(uses ...providers.ToolCall) scripted.Reply { return scripted.Reply{Calls: uses} }

// rewrites counts the requests that did not begin with the one before.
func rewrites(model *scripted.Model) (n int) {
	for _, request := range model.Requests() {
		if !request.Extends {
			n++
		}
	}
	return n
}
