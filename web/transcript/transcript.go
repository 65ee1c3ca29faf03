// Package transcript shows the blocks of agent/log/transcript as HTML, and tells a
// page that already shows them what has changed.
//
// A block's key is its element's id. So the request that renders a page, the socket
// that updates it and the request for older blocks each fold for themselves, and agree.
package transcript

import (
	"github.com/a-h/templ"

	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
)

// Transcript is one conversation on one page.
type Transcript struct {
	*fold.Transcript
	conversation string
	// readOnly is set for a subagent's conversation, which only its parent drives.
	readOnly bool
	// sought is the block that a search found, or nil.
	sought fold.Block
	page   pageState
}

// Fold returns the transcript of a conversation's stored events. Later patches
// assume that the page shows exactly these.
func Fold(conversation string, readOnly bool, events []event.Event) *Transcript {
	t := &Transcript{Transcript: fold.Fold(events), conversation: conversation, readOnly: readOnly}
	t.page.blocks, t.OnChange = len(t.Blocks), t.touch
	return t
}

func (t *Transcript) view(b fold.Block) templ.Component {
	switch b := b.(type) {
	case *fold.Message:
		return t.message(b)
	case *fold.Reply:
		return t.reply(b, answerOf(b))
	case *fold.Call:
		return t.call(b)
	case *fold.Reads:
		return t.reads(b)
	case *fold.Child:
		return t.child(b)
	case *fold.Marker:
		return t.marker(b)
	case *fold.Switched:
		return t.switched(b)
	case *fold.Footer:
		return t.footer(b)
	}
	return templ.NopComponent
}
