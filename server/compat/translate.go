package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/log/event"
)

// translator turns one conversation's events into frames.
type translator struct {
	session string
	send    func(frame)

	// last is the number of the latest stored event.
	last int
	// turn is empty between turns.
	turn string
	// streamed is whether any of the reply being written has been sent.
	streamed bool
	args     map[string]string
	asked    []event.Card
}

// newTranslator picks up after past, of which it sends nothing.
func newTranslator(session string, past []event.Event, send func(frame)) *translator {
	t := &translator{session: session, send: func(frame) {}, args: map[string]string{}}
	for _, e := range past {
		t.translate(e)
	}
	t.send = send
	return t
}

func (t *translator) emit(f frame) {
	f.SessionID, f.TurnID = t.session, t.turn
	if t.turn != "" {
		f.Status = cmp.Or(f.Status, "in_progress")
	}
	t.send(f)
}

func (t *translator) translate(e event.Event) {
	t.last = max(t.last, e.Seq)
	switch p := e.Payload.(type) {
	case event.User:
		if t.turn == "" {
			t.turn = fmt.Sprint("turn_", e.Seq)
			t.emit(frame{Kind: "turn_started"})
		}
		t.emit(frame{Kind: "user_message", MessageID: strconv.Itoa(e.Seq), Text: p.Text})
	case event.Thinking:
		t.emit(frame{Kind: "reasoning", Text: p.Text})
	case event.Delta:
		t.streamed = true
		t.emit(frame{Kind: "text", Text: p.Text})
	case event.Discarded:
		t.discard()
	case event.Assistant:
		t.reply(e.Seq, p)
	case event.Progress:
		t.emit(frame{Kind: "tool_progress", Tool: &tool{ID: p.Call, Output: p.Text}})
	case event.ToolResult:
		t.result(p)
	case event.Billed:
		u := p.Request.Usage
		t.emit(frame{Kind: "usage", Usage: &usage{u.Prompt, u.Completion, u.Prompt + u.Completion, u.CacheHit, u.Prompt - u.CacheHit}})
	case event.Notice:
		t.notice(p.Level, p.Text)
	case event.TurnEnd:
		t.end(p)
	}
}

func (t *translator) notice(level event.Level, text string) {
	f := frame{Kind: "notice", Level: "warn", Text: text}
	if level == event.Info {
		f.Level = "info"
	}
	t.emit(f)
}

// discard closes the half-written reply, since these clients cannot take text back.
func (t *translator) discard() {
	if t.streamed {
		t.streamed = false
		t.emit(frame{Kind: "message"})
		t.notice(event.Warning, "That reply was cut off, and is being written again.")
	}
}

func (t *translator) reply(seq int, e event.Assistant) {
	// Clients draw the text frames, and take the message only as their end.
	if !t.streamed && e.Text != "" {
		t.emit(frame{Kind: "text", Text: e.Text})
	}
	t.streamed = false
	if e.Text != "" || e.Reasoning != "" {
		t.emit(frame{Kind: "message", MessageID: strconv.Itoa(seq), Text: e.Text, Reasoning: e.Reasoning})
	}
	for _, call := range e.Calls {
		t.args[call.ID] = call.Arguments
		t.emit(frame{Kind: "tool_dispatch", Tool: &tool{ID: call.ID, Name: call.Name, RunState: "pending", Args: call.Arguments}})
	}
}

func (t *translator) result(e event.ToolResult) {
	result := &tool{ID: e.Call, Name: e.Tool, RunState: "completed", Args: t.args[e.Call], Output: e.Text, Millis: e.Millis}
	delete(t.args, e.Call)
	if e.Failed {
		result.RunState, result.Err = "failed", e.Text[strings.LastIndex(strings.TrimSpace(e.Text), "\n")+1:]
	}
	if d := e.Detail; d != nil {
		result.Diff, result.Added, result.Removed = d.Diff, d.Added, d.Removed
		result.Todos, result.TodoWritten = d.Todos, d.Todos != nil
	}
	t.emit(frame{Kind: "tool_result", Tool: result})
}

func (t *translator) end(e event.TurnEnd) {
	t.prompts(nil)
	done := frame{Kind: "turn_done", Status: "interrupted"}
	switch e.Outcome {
	case event.Done:
		done.Status = "completed"
	case event.Failed:
		done.Status, done.Err = "failed", e.Text
	}
	t.emit(done)
	t.turn, t.streamed = "", false
}

// prompts sends the difference between the cards last sent and those that wait.
func (t *translator) prompts(pending []event.Card) {
	has := func(cards []event.Card, card event.Card) bool {
		return slices.ContainsFunc(cards, func(c event.Card) bool { return c.ID == card.ID && c.Revision == card.Revision })
	}
	for _, card := range t.asked {
		if !has(pending, card) {
			t.emit(frame{Kind: "prompt_answered", PromptID: card.ID, PromptKind: promptOf(card).PromptKind, ItemID: card.ID})
		}
	}
	for _, card := range pending {
		if !has(t.asked, card) {
			t.emit(promptOf(card))
		}
	}
	t.asked = pending
}
