package transcript

import (
	"slices"

	"github.com/a-h/templ"
)

// batch is how many blocks a page gets at a time.
const batch = 60

// Latest shows the end of the transcript, with the reply being written, and above
// it the surroundings of the block that Seek found.
func (t *Transcript) Latest() templ.Component {
	end := len(t.blocks)
	if t.sought == nil {
		return templ.Join(t.older(end-batch), t.span(end-batch, end), t.unfinished())
	}
	start := min(t.index(t.sought.elementID())-batch/2, end-batch)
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
	return max(0, slices.IndexFunc(t.blocks, func(b block) bool { return b.elementID() == id }))
}

// Seek has Latest include an event, and returns the ids of the elements that show
// it: none if a rewind has taken it out.
func (t *Transcript) Seek(seq int) (ids []string) {
	for _, b := range t.blocks {
		for _, step := range stepsOf(b) {
			if shows(step, seq) {
				t.sought, ids = b, append(ids, step.elementID())
			}
		}
	}
	return ids
}

func shows(b block, seq int) bool {
	switch b := b.(type) {
	case *message:
		return b.Seq == seq
	case *reply:
		return b.Seq == seq
	case *marker:
		return b.Seq == seq
	case *call:
		return b.asked == seq || b.result != nil && b.answered == seq
	}
	return false
}

func stepsOf(b block) []block {
	if run, ok := b.(*reads); ok {
		return run.steps
	}
	return []block{b}
}

// Part returns the long content that the element with that id left out, or nil.
func (t *Transcript) Part(id string) templ.Component {
	for _, b := range t.blocks {
		for _, step := range stepsOf(b) {
			if long, ok := step.(partial); ok && step.elementID() == id {
				return long.part(t)
			}
		}
	}
	return nil
}

// partial is a block that sends its long part only when it is asked for.
type partial interface {
	part(*Transcript) templ.Component
}

// inlineLimit is the size up to which a folded part comes with its block.
const inlineLimit = 2000
