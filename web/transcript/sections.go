package transcript

import (
	"context"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	source "reasonix/agent/markdown"
	"reasonix/web/markdown"
	"reasonix/web/ui"
)

// A browser stalls on a large tree, so an answer is a row of sections. Those of a long one
// hold its plain text, which can be searched and copied, until they come near the screen.

// mostDrawn is how many sections an answer may have and still be drawn at once.
const mostDrawn = 4

// answer is the text of a reply, or of a draft.
type answer struct {
	key       string
	sections  []source.Section
	citations []event.Citation
	draft     bool
	// hollow leaves the text of waiting sections to fills.
	hollow bool
}

func answerOf(r *fold.Reply) answer {
	return answer{key: r.Key(), sections: source.Split(r.Text), citations: r.Citations}
}

func draftOf(d *fold.Draft) answer {
	return answer{key: d.Key(), sections: source.Split(d.Text.String()), draft: true}
}

func sectionID(key string, i int) string {
	if i == 0 {
		return key + "-text"
	}
	return key + "-text" + strconv.Itoa(i)
}

// parseSectionID undoes sectionID.
func parseSectionID(id string) (key string, i int, ok bool) {
	key, number, ok := strings.Cut(id, "-text")
	i, _ = strconv.Atoi(number)
	return key, i, ok && i >= 0
}

// waits reports whether a section is left for later. The end of an answer never is, since
// that is where a page opens.
func (a answer) waits(i int) bool {
	last := len(a.sections) - 1
	return last >= mostDrawn && i < last && (i < last-1 || len(a.sections[last].Text) > source.SectionSize/4)
}

func (t *Transcript) sections(ctx context.Context, a answer) templ.Component {
	views := make([]templ.Component, len(a.sections))
	for i := range views {
		views[i] = t.section(ctx, a, i, a.waits(i))
	}
	return templ.Join(views...)
}

func (t *Transcript) section(ctx context.Context, a answer, i int, waits bool) templ.Component {
	id, s := sectionID(a.key, i), a.sections[i]
	if !waits {
		return drawnSection(id, s.CodeGoesOn, i < len(a.sections)-1 && (a.draft || len(a.sections) > mostDrawn), t.drawn(ctx, a, i))
	}
	if a.hollow {
		s.Text = ""
	}
	// A new address has the section fetched again, once the draft has become the reply.
	return waitingSection(id, s, t.url(ctx, "/parts/", id, "?draft=", strconv.FormatBool(a.draft)))
}

// fills gives the waiting sections from first on their text, nearest the end first. Each is
// a patch of its own, since a browser hears no key while it takes one in.
func (a answer) fills(first int) (patches []ui.Patch) {
	for i := len(a.sections) - 1; i >= first; i-- {
		if a.waits(i) {
			patches = append(patches, ui.Patch{Target: "#" + sectionID(a.key, i) + "-plain", Swap: "innerHTML", View: text(a.sections[i].Text)})
		}
	}
	return patches
}

func (t *Transcript) drawn(ctx context.Context, a answer, i int) templ.Component {
	return templ.Raw(markdown.RenderSection(a.sections[i:], t.markdownOptions(ctx, a.citations)))
}

// sectionPart returns the inside of the section with that id, or nil.
func (t *Transcript) sectionPart(ctx context.Context, id string) templ.Component {
	key, i, ok := parseSectionID(id)
	var a answer
	if !ok {
		return nil
	} else if t.Draft != nil && t.Draft.Key() == key {
		a = draftOf(t.Draft)
	} else if reply, ok := t.step(key).(*fold.Reply); ok {
		a = answerOf(reply)
	}
	if i >= len(a.sections) {
		return nil
	}
	return t.drawn(ctx, a, i)
}
