package transcript

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	fold "reasonix/agent/log/transcript"
	"reasonix/web/ui"
)

// pageState is what the page being patched shows.
type pageState struct {
	// blocks counts those that it has been given; stale ones have changed since.
	blocks int
	stale  []fold.Block
	draft  *fold.Draft
	sent   sentDraft
}

// draftSelector finds the draft without its id, which a thought that has just
// joined a run of reads has too.
const draftSelector = "#blocks > .draft"

func (t *Transcript) touch(b fold.Block) {
	if !slices.Contains(t.page.stale, b) {
		t.page.stale = append(t.page.stale, b)
	}
}

// Patches returns what brings the page up to date, in order, and from then on
// takes it to be so.
func (t *Transcript) Patches(ctx context.Context) []ui.Patch {
	var patches []ui.Patch
	fresh := t.Blocks[t.page.blocks:]
	rendered := slices.Clone(fresh)
	for _, b := range t.page.stale {
		if !slices.Contains(fresh, b) {
			patches = append(patches, ui.Morph(b.Key(), t.view(b)))
			rendered = append(rendered, b)
		}
	}
	for _, c := range t.Calls {
		if more := plainText(c.TakeOutput()); more != "" && !slices.Contains(rendered, c.Within) {
			patches = append(patches, ui.Append(c.Key()+"-output", text(more)))
		}
	}
	shown := t.page.draft
	for _, b := range fresh {
		var view templ.Component
		said, has := answer{}, 0
		if reply, ok := b.(*fold.Reply); ok {
			said = answerOf(reply)
			said.hollow = true
			view = t.reply(reply, said)
		} else {
			view = t.view(b)
		}
		switch {
		case shown == nil:
			patches = append(patches, ui.Append("blocks", view))
		case shown.Key() == b.Key():
			// A morph leaves a waiting section as it is. The one being streamed must not stay half
			// written, nor any keep words of the draft that the reply does not have there.
			closed := t.page.sent.closed
			for has < min(len(closed), len(said.sections)) && closed[has].Text == said.sections[has].Text {
				has++
			}
			for i := has; i <= len(closed); i++ {
				if said.waits(i) {
					patches = append(patches, ui.Remove("#"+sectionID(b.Key(), i)))
				}
			}
			patches, shown = append(patches, ui.Morph(b.Key(), view)), nil
		default:
			patches = append(patches, ui.Patch{Target: draftSelector, Swap: "beforebegin", View: view})
		}
		patches = append(patches, said.fills(has)...)
	}
	if shown != nil && shown != t.Draft {
		patches, shown = append(patches, ui.Remove(draftSelector)), nil
	}
	if t.Draft != nil {
		patches = append(patches, t.draftPatches(ctx, t.Draft, shown != nil)...)
	}
	t.page.blocks, t.page.stale, t.page.draft = len(t.Blocks), nil, t.Draft
	return patches
}

// Rejoin returns what a page must undo when its socket connects: whatever it
// shows of unfinished work is about to be sent again from the start.
func (t *Transcript) Rejoin() ui.Patch {
	for _, c := range t.Calls {
		t.touch(c.Within)
	}
	for _, c := range t.Children {
		t.touch(c)
	}
	return ui.Remove(draftSelector)
}

// Redraw returns the patch that replaces all that the page shows.
func (t *Transcript) Redraw() ui.Patch {
	return ui.Patch{Target: "#blocks", Swap: "innerHTML", View: t.Latest()}
}

func (t *Transcript) url(ctx context.Context, parts ...string) string {
	return ui.URL(ctx, append([]string{"/ui/s/", t.conversation}, parts...)...)
}
