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
	"reasonix/web/markdown"
	"reasonix/web/ui"
)

// message is what a person said.
type message struct {
	element
	Seq  int
	Time int64
	event.User
}

// messageLimit is how much of a message shows before it is asked for.
const messageLimit = 8000

// reply is what the model said and thought in one step.
type reply struct {
	element
	Seq int
	event.Assistant
}

func (r *reply) spoke() bool { return strings.TrimSpace(r.Text) != "" }

func (r *reply) thought(ctx context.Context) string {
	if r.ThoughtMillis < 1000 {
		return ui.T(ctx, "Thought briefly")
	}
	return ui.T(ctx, "Thought for %s", ui.Duration(ctx, r.ThoughtMillis))
}

func (r *reply) broken() []event.Citation {
	return slices.DeleteFunc(slices.Clone(r.Citations), func(c event.Citation) bool { return c.OK })
}

// correction is the message that asks the model to mend its citations.
func (r *reply) correction(ctx context.Context) string {
	lines := []string{ui.T(ctx, "These citations in your answer are broken. Check each against the workspace, then correct it or withdraw the claim.")}
	for _, c := range r.broken() {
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

// draft is the reply being written.
type draft struct {
	element
	reasoning, text strings.Builder
	// The page has this many bytes of each, and stream has rendered the text's.
	sentReasoning, sentText int
	stream                  *markdown.Stream
}

func (t *Transcript) writing() *draft {
	if t.draft == nil {
		t.draft = &draft{element: t.nextReply()}
	}
	return t.draft
}

// patches sends only what is new. Shown is whether the page has the draft at all.
func (d *draft) patches(ctx context.Context, t *Transcript, shown bool) []ui.Patch {
	var patches []ui.Patch
	id := d.elementID()
	if !shown {
		d.stream = markdown.NewStream(id+"-text", t.markdownOptions(ctx, nil))
		patches = append(patches, ui.Append("blocks", d.frame(templ.NopComponent, templ.NopComponent)))
	}
	thought, written := d.reasoning.String()[d.sentReasoning:], d.text.String()[d.sentText:]
	switch {
	case thought != "" && d.sentReasoning == 0:
		patches = append(patches, ui.Patch{Target: "#" + id, Swap: "afterbegin", View: d.thinking()})
	case thought != "":
		patches = append(patches, ui.Append(id+"-reasoning", text(thought)))
	}
	if written != "" {
		if d.sentText == 0 {
			patches = append(patches, ui.Morph(id+"-summary", d.summary()))
		}
		d.stream.Write(written)
		for _, p := range d.stream.Flush() {
			patches = append(patches, ui.Patch{Target: "#" + p.TargetID, Swap: p.Swap, View: templ.Raw(p.HTML)})
		}
	}
	d.sentReasoning, d.sentText = d.reasoning.Len(), d.text.Len()
	return patches
}

func (t *Transcript) markdownOptions(ctx context.Context, citations []event.Citation) markdown.Options {
	citations = slices.Clone(citations)
	for i, c := range citations {
		citations[i].Reason = brokenBecause(ctx, c.Reason)
	}
	return markdown.Options{
		Citations: citations,
		FileURL:   func(c event.Citation) string { return t.fileURL(ctx, c.Path, c.Line, c.EndLine) },
		T:         ui.ViewerOf(ctx).Language.Translate,
	}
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
