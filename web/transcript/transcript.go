// Package transcript folds a conversation's events into the blocks that the page
// shows, and tells a page that already shows them what has changed.
//
// A block's id follows from the log alone. So the request that renders a page, the
// socket that updates it and the request for older blocks each fold for
// themselves, and agree.
package transcript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/log/event"
)

// Transcript is one conversation as people read it.
type Transcript struct {
	conversation string
	// readOnly is set for a subagent's conversation, which only its parent drives.
	readOnly bool
	blocks   []block
	// replies counts the replies, so that a draft knows the id it will have.
	replies int
	draft   *draft
	// calls are those of the latest reply.
	calls    []*call
	children []*child
	// turn is the footer of the turn under way, or nil.
	turn     *footer
	footers  []*footer
	settings *event.Settings
	goal     event.GoalStatus

	// sought is the block that a search found, or nil.
	sought block

	page pageState
}

// block is one top-level element of the transcript.
type block interface {
	elementID() string
	view(*Transcript) templ.Component
}

// element is the id of a block.
type element string

func (e element) elementID() string { return string(e) }

func elementOf(e event.Event) element { return element("e" + strconv.Itoa(e.Seq)) }

// Fold returns the transcript of a conversation's stored events. Later patches
// assume that the page shows exactly these.
func Fold(conversation string, readOnly bool, events []event.Event) *Transcript {
	t := &Transcript{conversation: conversation, readOnly: readOnly}
	for _, e := range event.Visible(events) {
		t.Add(e)
	}
	t.page = pageState{blocks: len(t.blocks)}
	return t
}

// Add takes in the next event, stored or live. A rewind takes blocks away, so it
// calls for a new Fold instead.
func (t *Transcript) Add(e event.Event) {
	switch p := e.Payload.(type) {
	case event.User:
		t.begin(e)
		t.blocks = append(t.blocks, &message{elementOf(e), e.Seq, e.Time, p})
	case event.Delta:
		t.writing().text.WriteString(p.Text)
	case event.Thinking:
		t.writing().reasoning.WriteString(p.Text)
	case event.Discarded:
		t.draft = nil
	case event.Assistant:
		t.begin(e)
		t.addReply(e.Seq, p)
	case event.Progress:
		t.progress(p)
	case event.ToolResult:
		t.finishCall(e.Seq, p)
	case event.Decided:
		t.decide(e, p)
	case event.Spawned:
		t.spawn(e, p.Child)
	case event.Billed:
		t.bill(e, p.Request)
	case event.TurnEnd:
		t.end(e, p)
	case event.Undone:
		t.undo(e, p.Turn)
	case event.Redone:
		t.undo(e, p.Turn)
	case event.Configured:
		if t.settings != nil && len(t.blocks) > 0 {
			t.blocks = append(t.blocks, &switched{elementOf(e), *t.settings, p.Settings})
		}
		t.settings = &p.Settings
	case event.GoalSet:
		if p.Goal.Status != t.goal {
			t.mark(e)
		}
		t.goal = p.Goal.Status
	case event.Rewound:
		t.turn = nil
		t.mark(e)
	case event.Notice, event.Compacted, event.Routed, event.Planned, event.Branched, event.Harvested:
		t.mark(e)
	}
}

func (t *Transcript) mark(e event.Event) { t.blocks = append(t.blocks, &marker{elementOf(e), e}) }

func (t *Transcript) nextReply() element { return element("r" + strconv.Itoa(t.replies+1)) }

func (t *Transcript) last() block {
	if len(t.blocks) == 0 {
		return nil
	}
	return t.blocks[len(t.blocks)-1]
}

// addReply adds a reply and its calls. Thinking between two reads joins their
// run, or a reasoning model's reads would never fold.
func (t *Transcript) addReply(seq int, e event.Assistant) {
	r := &reply{t.nextReply(), seq, e}
	t.replies++
	t.draft, t.calls = nil, callsOf(seq, e)
	if m, ok := t.last().(*marker); ok {
		if plan, ok := m.Payload.(event.Planned); ok && strings.Contains(e.Text, plan.Text) {
			m.Payload = event.Planned{} // the answer is the plan
			t.touch(m)
		}
	}
	run, reading := t.last().(*reads)
	switch {
	case r.spoke():
		t.turn.answer = e.Text
		t.blocks = append(t.blocks, r)
	case e.Reasoning == "":
	case reading && len(t.calls) > 0 && t.calls[0].reads():
		run.steps = append(run.steps, r)
	default:
		t.blocks = append(t.blocks, r)
	}
	for _, c := range t.calls {
		t.addCall(c)
	}
	t.advance()
}

func (t *Transcript) addCall(c *call) {
	if !c.reads() {
		c.within = c
		t.blocks = append(t.blocks, c)
		return
	}
	run, ok := t.last().(*reads)
	if !ok {
		run = &reads{element: c.element + "-run"}
		t.blocks = append(t.blocks, run)
	}
	c.within, run.steps = run, append(run.steps, c)
	t.touch(run)
}

// decide notes an approval on its call's line. Any other answer is a line itself.
func (t *Transcript) decide(e event.Event, p event.Decided) {
	if c := t.call(p.Card.Call); c != nil && p.Card.Kind == event.CardApproval && p.Card.From == "" {
		c.decision, c.explained = p.Answer.Decision, p.Answer.Text != ""
		t.touch(c.within)
		return
	}
	t.mark(e)
}

func (t *Transcript) call(id string) *call {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.ID == id }); i >= 0 {
		return t.calls[i]
	}
	return nil
}
