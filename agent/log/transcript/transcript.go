// Package transcript folds a conversation's events into the blocks that people
// read, and words them. The page, the terminal and editors each draw these in their
// own way, and so say the same.
//
// A block's key follows from the log alone, so two folds of one log agree.
package transcript

import (
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/log/event"
)

// Transcript is one conversation as people read it. The zero value is empty.
type Transcript struct {
	Blocks []Block
	// Draft is the reply being written, or nil.
	Draft *Draft
	// Calls are those of the latest reply, and Children the subagents that have not ended.
	Calls    []*Call
	Children []*Child
	// OnChange, if set, hears of each block that changes after it was added.
	OnChange func(Block)

	// replies counts the replies, so that a draft knows the key it will have.
	replies int
	// turn is the footer of the turn under way, or nil.
	turn     *Footer
	footers  []*Footer
	settings *event.Settings
	goal     event.GoalStatus
}

// Block is a *Message, *Reply, *Call, *Reads, *Child, *Marker, *Switched or *Footer.
type Block interface{ Key() string }

type key string

// Key names a block within its transcript.
func (k key) Key() string { return string(k) }

func keyOf(e event.Event) key { return key("e" + strconv.Itoa(e.Seq)) }

// Fold returns the transcript of a conversation's events.
func Fold(events []event.Event) *Transcript {
	t := &Transcript{}
	for _, e := range event.Shown(events) {
		t.Add(e)
	}
	return t
}

func (t *Transcript) touch(b Block) {
	if t.OnChange != nil {
		t.OnChange(b)
	}
}

// Add takes in the next event, stored or live. A rewind takes blocks away, so it
// calls for a new Fold instead.
func (t *Transcript) Add(e event.Event) {
	switch p := e.Payload.(type) {
	case event.User:
		t.begin(e)
		t.Blocks = append(t.Blocks, &Message{keyOf(e), e.Seq, e.Time, p})
	case event.Delta:
		t.writing().Text.WriteString(p.Text)
	case event.Thinking:
		t.writing().Reasoning.WriteString(p.Text)
	case event.Discarded:
		t.Draft = nil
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
	case event.Returned:
		t.welcomeBack(e, p)
	case event.Billed:
		t.bill(e, p.Request)
	case event.TurnEnd:
		t.end(e, p)
	case event.Undone:
		t.undo(e, p.Turn)
	case event.Redone:
		t.undo(e, p.Turn)
	case event.Amended:
		t.amend(p)
	case event.Configured:
		if t.settings != nil && len(t.Blocks) > 0 {
			t.Blocks = append(t.Blocks, &Switched{keyOf(e), *t.settings, p.Settings})
		}
		t.settings = &p.Settings
		t.relocate(p.Settings.LeftWorktree)
	case event.GoalSet:
		if p.Goal.Status != t.goal {
			t.mark(e)
		}
		t.goal = p.Goal.Status
	case event.Rewound:
		t.turn = nil
		t.mark(e)
	case event.Notice:
		t.supersede(p)
		t.mark(e)
	case event.Ran, event.Compacted, event.Routed, event.Planned, event.Branched, event.Harvested:
		t.mark(e)
	}
}

func (t *Transcript) mark(e event.Event) {
	t.Blocks = append(t.Blocks, &Marker{key: keyOf(e), Event: e})
}

// supersede leaves one line for an act that is repeated with nothing but its like in between,
// as the saving of a file is. The list of kept work has them all.
func (t *Transcript) supersede(notice event.Notice) {
	for _, b := range slices.Backward(t.Blocks) {
		m, ok := b.(*Marker)
		if !ok || notice.Kept == "" {
			return
		}
		if earlier, _ := m.Payload.(event.Notice); earlier.Kept == "" {
			return
		} else if !earlier.Phrase.IsZero() && earlier.Phrase.String() == notice.Phrase.String() {
			m.Joined = true
			t.touch(m)
			return
		}
	}
}

func (t *Transcript) nextReply() key { return key("r" + strconv.Itoa(t.replies+1)) }

func (t *Transcript) last() Block {
	if len(t.Blocks) == 0 {
		return nil
	}
	return t.Blocks[len(t.Blocks)-1]
}

// addReply adds a reply and its calls. Thinking between two reads joins their
// run, or a reasoning model's reads would never fold.
func (t *Transcript) addReply(seq int, e event.Assistant) {
	r := &Reply{t.nextReply(), seq, e}
	t.replies++
	t.Draft, t.Calls = nil, callsOf(seq, e)
	if m, ok := t.last().(*Marker); ok {
		if plan, ok := m.Payload.(event.Planned); ok && strings.Contains(e.Text, plan.Text) {
			m.Payload = event.Planned{} // the answer is the plan
			t.touch(m)
		}
	}
	run, reading := t.last().(*Reads)
	switch {
	case r.Spoke():
		t.turn.Answer = e.Text
		t.Blocks = append(t.Blocks, r)
	case e.Reasoning == "":
	case reading && len(t.Calls) > 0 && t.Calls[0].reads():
		run.Steps = append(run.Steps, r)
	default:
		t.Blocks = append(t.Blocks, r)
	}
	for _, c := range t.Calls {
		t.addCall(c)
	}
	t.advance()
}

func (t *Transcript) addCall(c *Call) {
	if !c.reads() {
		c.Within = c
		t.Blocks = append(t.Blocks, c)
		return
	}
	run, ok := t.last().(*Reads)
	if !ok {
		run = &Reads{key: c.key + "-run"}
		t.Blocks = append(t.Blocks, run)
	}
	c.Within, run.Steps = run, append(run.Steps, c)
	t.touch(run)
}

// decide notes an approval on its call's line. Any other answer is a line itself.
func (t *Transcript) decide(e event.Event, p event.Decided) {
	if c := t.Call(p.Card.Call); c != nil && p.Card.Kind == event.CardApproval && p.Card.From == "" {
		c.Decision, c.Explained = p.Answer.Decision, p.Answer.Text != ""
		t.touch(c.Within)
		return
	}
	t.mark(e)
}

// Call finds one of the latest reply's calls, or returns nil.
func (t *Transcript) Call(id string) *Call {
	if i := slices.IndexFunc(t.Calls, func(c *Call) bool { return c.ID == id }); i >= 0 {
		return t.Calls[i]
	}
	return nil
}

// Shows reports whether a block stands for the event with a number.
func Shows(b Block, seq int) bool {
	switch b := b.(type) {
	case *Message:
		return b.Seq == seq
	case *Reply:
		return b.Seq == seq
	case *Marker:
		return b.Seq == seq
	case *Call:
		return b.asked == seq || b.Result != nil && b.answered == seq
	}
	return false
}

// Steps returns the blocks within a run of reads, or any other block by itself.
func Steps(b Block) []Block {
	if run, ok := b.(*Reads); ok {
		return run.Steps
	}
	return []Block{b}
}
