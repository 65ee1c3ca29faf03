package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools"
	"reasonix/web/ui"
)

func htmlOf(t *testing.T, view templ.Component) string {
	var out strings.Builder
	if err := view.Render(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// screen stands in for a browser: it holds #blocks and applies patches to it.
type screen struct {
	t    *testing.T
	root *html.Node
}

func show(t *testing.T, view templ.Component) screen {
	s := screen{t, &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}}
	s.insert(s.root, nil, view)
	return s
}

func (s screen) insert(parent, before *html.Node, view templ.Component) {
	nodes, err := html.ParseFragment(strings.NewReader(htmlOf(s.t, view)), parent)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, node := range nodes {
		parent.InsertBefore(node, before)
	}
}

func (s screen) find(target string) *html.Node {
	want := html.Attribute{Key: "id", Val: target[1:]}
	switch target {
	case "#blocks":
		return s.root
	case "#blocks > .draft":
		want = html.Attribute{Key: "class", Val: "reply draft"}
	}
	for node := range s.root.Descendants() {
		if slices.Contains(node.Attr, want) {
			return node
		}
	}
	return nil
}

func (s screen) apply(patches ...ui.Patch) {
	for _, p := range patches {
		target := s.find(p.Target)
		if target == nil {
			continue
		}
		switch p.Swap {
		case "innerHTML", "innerMorph":
			for target.FirstChild != nil {
				target.RemoveChild(target.FirstChild)
			}
			fallthrough
		case "beforeend":
			s.insert(target, nil, p.View)
		case "afterbegin":
			s.insert(target, target.FirstChild, p.View)
		case "beforebegin":
			s.insert(target.Parent, target, p.View)
		case "afterend":
			s.insert(target.Parent, target.NextSibling, p.View)
		case "outerMorph", "outerHTML", "delete":
			parent := target.Parent
			s.insert(parent, target, p.View)
			if parent.RemoveChild(target); p.Swap == "outerMorph" {
				keepSkipped(target, parent)
			}
		default:
			s.t.Fatalf("unknown swap %q", p.Swap)
		}
	}
}

// keepSkipped moves over from old the children that a morph is told to leave alone.
func keepSkipped(old, within *html.Node) {
	for _, node := range slices.Collect(within.Descendants()) {
		if !slices.Contains(node.Attr, html.Attribute{Key: "hx-morph-skip-children"}) {
			continue
		}
		if was := (screen{root: old}).find("#" + node.Attr[0].Val); was != nil {
			node.FirstChild, node.LastChild = was.FirstChild, was.LastChild
			for child := range node.ChildNodes() {
				child.Parent = node
			}
		}
	}
}

func (s screen) words() string {
	var words []string
	for node := range s.root.Descendants() {
		if node.Type == html.TextNode {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func musing(text string) event.Event { return event.Event{Payload: event.Thinking{Text: text}} }
func saying(text string) event.Event { return event.Event{Payload: event.Delta{Text: text}} }

// conversation draws what a subscriber may hear, live events included.
func conversation(t *rapid.T) []event.Event {
	var events []event.Event
	store := func(p event.Payload) { events = append(events, event.Event{Seq: len(events) + 1, Payload: p}) }
	stream := func(piece func(string) event.Event) (whole string) {
		for range rapid.IntRange(0, 3).Draw(t, "deltas") {
			word := fmt.Sprintf("word%d ", len(events))
			events, whole = append(events, piece(word)), whole+word
		}
		return whole
	}
	for range rapid.IntRange(1, 2).Draw(t, "turns") {
		store(event.User{Text: "Go."})
		for range rapid.IntRange(1, 3).Draw(t, "steps") {
			reply := event.Assistant{Reasoning: stream(musing), Text: stream(saying)}
			if rapid.Bool().Draw(t, "notice") {
				store(event.Notice{Text: "Meanwhile."})
			}
			if rapid.IntRange(0, 4).Draw(t, "fault") == 0 {
				events = append(events, event.Event{Payload: event.Discarded{}})
				continue
			}
			for i, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"read_file", "grep", "bash"}), 0, 2).Draw(t, "calls") {
				reply.Calls = append(reply.Calls, providers.ToolCall{ID: fmt.Sprint(i), Name: name, Arguments: `{"path":"a","pattern":"b","command":"c"}`})
			}
			store(reply)
			for _, call := range reply.Calls {
				printing := func(text string) event.Event { return event.Event{Payload: event.Progress{Call: call.ID, Text: text}} }
				store(event.ToolResult{Call: call.ID, Text: stream(printing), Failed: rapid.Bool().Draw(t, "failed")})
			}
		}
		store(event.TurnEnd{Outcome: event.Done})
	}
	return events
}

func TestAPatchedPageReadsLikeAFreshOne(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		events := conversation(rt)
		// The page was rendered at one point, and its socket joins at the last stored event.
		rendered := rapid.IntRange(0, len(events)).Draw(rt, "rendered")
		page := show(t, Fold("id", false, events[:rendered]).Latest())
		joined := rendered
		for joined > 0 && events[joined-1].Seq == 0 {
			joined--
		}
		live := Fold("id", false, events[:joined])
		if live.Draft != nil {
			// A subscriber gets the reply so far again, as live events.
			text, reasoning := live.Draft.Text.String(), live.Draft.Reasoning.String()
			live.Draft = nil
			live.Add(musing(reasoning))
			live.Add(saying(text))
		}
		page.apply(live.Rejoin())
		for i := joined; i < len(events); i++ {
			live.Add(events[i])
			if i < len(events)-1 && rapid.Bool().Draw(rt, "joined with the next") {
				continue
			}
			page.apply(live.Patches(t.Context())...)
			if got, want := page.words(), show(t, Fold("id", false, events[:i+1]).Latest()).words(); got != want {
				rt.Fatalf("after event %d the page reads\n%s\nand a fresh one\n%s", i, got, want)
			}
		}
	})
}

func TestToolLinesAreWords(t *testing.T) {
	for _, c := range []struct {
		name, arguments string
		result          event.ToolResult
		want            string
	}{
		{"read_file", `{"path":"/ws/a.go"}`, event.ToolResult{Detail: &tools.Detail{Path: "a.go", Count: 12}}, "Read a.go 12 lines"},
		{"edit_file", `{"path":"a.go"}`, event.ToolResult{Detail: &tools.Detail{Added: 4, Removed: 1}}, "Edited a.go +4 −1"},
		{"edit_file", `{"path":"a.go"}`, event.ToolResult{Failed: true}, "Edit a.go failed"},
		{"bash", `{"command":"go test"}`, event.ToolResult{Millis: 1200, Detail: &tools.Detail{ExitCode: new(0)}}, "go test succeeded, 1.2 s"},
		{"bash", `{"command":"touch /x"}`, event.ToolResult{Detail: &tools.Detail{ExitCode: new(1), Denied: true}}, "touch /x blocked by the sandbox"},
		{"grep", `{"path":7,"pattern":"<b>"}`, event.ToolResult{Detail: &tools.Detail{Count: 1}}, "Searched for <b> 1 match"},
		{"mcp__db__query", `{"sql":"select 1","limit":5}`, event.ToolResult{}, "Called db · query limit 5 sql select 1"},
	} {
		events := []event.Event{{Seq: 1, Payload: event.Assistant{Calls: []providers.ToolCall{{Name: c.name, Arguments: c.arguments}}}}, {Seq: 2, Payload: c.result}}
		if got := show(t, Fold("id", false, events).Latest()).words(); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s reads %q, want %q", c.name, c.arguments, got, c.want)
		}
	}
}

// streamedBytes is the HTML that it takes to stream so many deltas, one an update.
func streamedBytes(t testing.TB, kind func(string) event.Event, opening, delta string, deltas int) (sent int) {
	live := Fold("id", false, nil)
	live.Add(kind(opening))
	for range deltas {
		live.Add(kind(delta))
		for _, p := range live.Patches(t.Context()) {
			var out strings.Builder
			if err := p.View.Render(t.Context(), &out); err != nil {
				t.Fatal(err)
			}
			sent += out.Len()
		}
	}
	return sent
}

var streams = []struct {
	name           string
	kind           func(string) event.Event
	opening, delta string
}{
	{"reasoning", musing, "", "and another thought "},
	{"paragraphs", saying, "", "A short **paragraph**.\n\n"},
	{"code", saying, "```go\n", "total += price(item)\n"},
}

func TestStreamedBytesGrowWithTheLength(t *testing.T) {
	for _, s := range streams {
		short, long := streamedBytes(t, s.kind, s.opening, s.delta, 800), streamedBytes(t, s.kind, s.opening, s.delta, 3200)
		if long > 5*short {
			t.Errorf("%s: four times the text takes %d bytes against %d", s.name, long, short)
		}
	}
}

func BenchmarkStreamedBytes(b *testing.B) {
	for _, s := range streams {
		for _, deltas := range []int{500, 5000} {
			b.Run(fmt.Sprint(s.name, "/", deltas), func(b *testing.B) {
				var sent int
				for b.Loop() {
					sent = streamedBytes(b, s.kind, s.opening, s.delta, deltas)
				}
				b.ReportMetric(float64(sent)/float64(deltas*len(s.delta)), "sent/written")
			})
		}
	}
}

func TestALongReplyKeepsNoWordsOfADraftThatDiffered(t *testing.T) {
	long := func(word string) string { return strings.Repeat(strings.Repeat(word+" ", 100)+"\n\n", 300) }
	tr := Fold("id", false, nil)
	tr.Add(event.Event{Seq: 1, Payload: event.User{Text: "Write."}})
	page := show(t, tr.Latest())
	tr.Add(event.Event{Payload: event.Delta{Text: long("draft")}})
	page.apply(tr.Patches(t.Context())...)
	// The attempt is dropped, and the next is whole before the page hears of either.
	tr.Add(event.Event{Payload: event.Discarded{}})
	tr.Add(event.Event{Seq: 2, Payload: event.Assistant{Text: long("final")}})
	page.apply(tr.Patches(t.Context())...)
	if words := page.words(); strings.Contains(words, "draft") || strings.Count(words, "final") != 30_000 {
		t.Errorf("the page has %d words of the draft and %d of the reply", strings.Count(words, "draft"), strings.Count(words, "final"))
	}
}
