package transcript

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/conversation/citation"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	source "reasonix/agent/markdown"
	"reasonix/web/markdown"
	"reasonix/web/ui"
)

// messageLimit is how much of a message shows before it is asked for.
const messageLimit = 8000

// correction is the message that asks the model to mend its citations.
func correction(ctx context.Context, r *fold.Reply) string {
	lines := []string{ui.T(ctx, "These citations in your answer are broken. Check each against the workspace, then correct it or withdraw the claim.")}
	for _, c := range r.Broken() {
		lines = append(lines, "- "+c.Target+": "+brokenBecause(ctx, c.Reason))
	}
	return strings.Join(lines, "\n")
}

func brokenBecause(ctx context.Context, reason string) string {
	switch reason {
	case citation.NoSuchFile:
		return ui.T(ctx, "no such file")
	case citation.PastTheEnd:
		return ui.T(ctx, "past the end of the file")
	case citation.Outside:
		return ui.T(ctx, "outside the workspace")
	case citation.Folder:
		return ui.T(ctx, "a folder, not a file")
	case citation.BadRange:
		return ui.T(ctx, "not a range of lines")
	case citation.Unreadable:
		return ui.T(ctx, "cannot be read as text")
	}
	return reason
}

// sentDraft is how many bytes of the reply being written the page has.
type sentDraft struct {
	reasoning, text int
	// closed are the sections that are whole, and hold the text up to start.
	closed []source.Section
	start  int
	// stream renders the section after them, which has this lead.
	lead   string
	stream *markdown.Stream
}

// draftPatches sends only what is new. Shown is whether the page has the draft at all.
func (t *Transcript) draftPatches(ctx context.Context, d *fold.Draft, shown bool) []ui.Patch {
	var patches []ui.Patch
	id, sent := d.Key(), &t.page.sent
	if !shown {
		*sent = sentDraft{stream: markdown.NewStream(sectionID(id, 0), t.markdownOptions(ctx, nil))}
		patches = append(patches, ui.Append("blocks", frame(d, templ.NopComponent, drawnSection(sectionID(id, 0), false, false, templ.NopComponent))))
	}
	thought, written := d.Reasoning.String()[sent.reasoning:], d.Text.String()[sent.text:]
	switch {
	case thought != "" && sent.reasoning == 0:
		patches = append(patches, ui.Patch{Target: "#" + id, Swap: "afterbegin", View: thinking(d)})
	case thought != "":
		patches = append(patches, ui.Append(id+"-reasoning", text(thought)))
	}
	if written != "" {
		if sent.text == 0 {
			patches = append(patches, ui.Morph(id+"-summary", summary(d)))
		}
		if d.Text.Len()-sent.start > source.SectionSize {
			patches = append(patches, t.closeSections(ctx, d)...)
			written = d.Text.String()[sent.start:]
		}
		sent.stream.Write(written)
		for _, p := range sent.stream.Flush() {
			patches = append(patches, ui.Patch{Target: "#" + p.TargetID, Swap: p.Swap, View: templ.Raw(p.HTML)})
		}
	}
	sent.reasoning, sent.text = d.Reasoning.Len(), d.Text.Len()
	return patches
}

// closeSections sends the sections that have become whole, and opens an empty one.
func (t *Transcript) closeSections(ctx context.Context, d *fold.Draft) []ui.Patch {
	sent := &t.page.sent
	first, open := len(sent.closed), source.Section{Lead: sent.lead, Text: d.Text.String()[sent.start:]}
	for len(open.Text) > source.SectionSize {
		var whole source.Section
		whole, open = open.Cut()
		sent.closed = append(sent.closed, whole)
	}
	sent.start, sent.lead = d.Text.Len()-len(open.Text), open.Lead
	id := sectionID(d.Key(), len(sent.closed))
	sent.stream = markdown.NewStream(id, t.markdownOptions(ctx, nil))
	sent.stream.Resume(open.Lead)

	// The open section is taken to be within a code block, so that no button copies half of one.
	a := answer{key: d.Key(), sections: append(slices.Clone(sent.closed), source.Section{Text: open.Text, CodeGoesOn: true}), draft: true, hollow: true}
	// Text that comes faster than anyone reads is drawn only where it stays on screen.
	rushed := len(sent.closed) > first+1 || sent.text == 0
	var views []templ.Component
	for i := first; i < len(sent.closed); i++ {
		views = append(views, t.section(ctx, a, i, rushed && a.waits(i)))
	}
	views = append(views, drawnSection(id, false, false, templ.NopComponent))
	if rushed {
		return append([]ui.Patch{{Target: "#" + sectionID(d.Key(), first), Swap: "outerHTML", View: templ.Join(views...)}}, a.fills(first)...)
	}
	return []ui.Patch{ui.Morph(sectionID(d.Key(), first), views[0]), ui.Append(d.Key(), views[1])}
}

func (t *Transcript) markdownOptions(ctx context.Context, citations []event.Citation) markdown.Options {
	citations = slices.Clone(citations)
	for i, c := range citations {
		citations[i].Reason = brokenBecause(ctx, c.Reason)
	}
	options := markdown.Options{
		Citations: citations,
		FileURL:   func(c event.Citation) string { return t.fileURL(ctx, c.Path, c.Line, c.EndLine) },
		T:         ui.Language(ctx).Translate,
	}
	// The files of an attached server are not served from here.
	if !strings.HasPrefix(t.conversation, "at/") {
		options.ImageURL = func(path string) (src, href string) {
			return ui.URL(ctx, "/ui/s/", t.conversation, "/image?path=", url.QueryEscape(path)), t.fileURL(ctx, path, 0, 0)
		}
	}
	return options
}

// fileURL opens a file in the side panel, at the lines given unless they are zero.
func (t *Transcript) fileURL(ctx context.Context, path string, line, end int) string {
	query := url.Values{"tab": {"files"}, "path": {path}}
	if line > 0 {
		query.Set("line", strconv.Itoa(line))
		query.Set("end", strconv.Itoa(max(line, end)))
	}
	return t.panelURL(ctx, query)
}

func (t *Transcript) panelURL(ctx context.Context, query url.Values) string {
	return ui.URL(ctx, "/s/", t.conversation, "?", query.Encode())
}
