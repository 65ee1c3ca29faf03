package transcript

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	fold "reasonix/agent/log/transcript"
)

// batch is how many blocks a page gets at a time.
const batch = 60

// Latest shows the end of the transcript, with the reply being written, and above
// it the surroundings of the block that Seek found.
func (t *Transcript) Latest() templ.Component {
	end := len(t.Blocks)
	if t.sought == nil {
		return templ.Join(t.older(end-batch), t.span(end-batch, end), t.unfinished())
	}
	start := min(t.index(t.sought.Key())-batch/2, end-batch)
	return templ.Join(t.older(start), t.between(max(0, start), end-batch), t.span(end-batch, end), t.unfinished())
}

// Before shows the blocks that come before the one with that id.
func (t *Transcript) Before(id string) templ.Component {
	start := t.index(id) - batch
	return templ.Join(t.older(start), t.span(start, t.index(id)))
}

// Gap shows the first of the blocks from one id up to another, which the page has.
func (t *Transcript) Gap(from, before string) templ.Component {
	return t.between(t.index(from), t.index(before))
}

func (t *Transcript) index(id string) int {
	return max(0, slices.IndexFunc(t.Blocks, func(b fold.Block) bool { return b.Key() == id }))
}

// Seek has Latest include an event, and returns the ids of the elements that show
// it: none if a rewind has taken it out.
func (t *Transcript) Seek(seq int) (ids []string) {
	for _, b := range t.Blocks {
		for _, step := range fold.Steps(b) {
			if fold.Shows(step, seq) {
				t.sought, ids = b, append(ids, step.Key())
			}
		}
	}
	return ids
}

// Part returns the long content that the element with that id left out, or nil.
func (t *Transcript) Part(ctx context.Context, id string) templ.Component {
	switch step := t.step(id).(type) {
	case *fold.Message:
		return t.messagePart(step)
	case *fold.Reply:
		return t.replyPart(step)
	case *fold.Call:
		return t.callPart(step)
	}
	return t.sectionPart(ctx, id)
}

// step returns the one with that id, or nil.
func (t *Transcript) step(id string) fold.Block {
	for _, b := range t.Blocks {
		for _, step := range fold.Steps(b) {
			if step.Key() == id {
				return step
			}
		}
	}
	return nil
}

// inlineLimit is the size up to which a folded part comes with its block.
const inlineLimit = 2000
