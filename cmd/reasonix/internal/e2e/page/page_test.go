// Package page tests the page as people use it: in Chromium, against the real
// binary. Only the model is scripted.
package page

import (
	"fmt"
	"path/filepath"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestMain(m *testing.M) { browser.Main(m) }

type args = map[string]any

func calls(reasoning string, uses ...providers.ToolCall) scripted.Reply {
	return scripted.Reply{Reasoning: reasoning, Calls: uses}
}

func write(path, content string) scripted.Reply {
	return scripted.Call("write_file", args{"path": path, "content": content})
}

// titled makes the model name every conversation so.
func titled(model *scripted.Model, title string) {
	model.SetAside(func(scripted.Request) scripted.Reply { return scripted.Text(title) })
}

// visit logs a new browser in, and opens a path.
func visit(t testing.TB, s *rig.Server, path string) *browser.Tab {
	t.Helper()
	tab := browser.Open(t, s.URL+path+"#token="+rig.Token)
	tab.Live()
	return tab
}

// start opens a new conversation on a server whose model plays replies.
func start(t testing.TB, r *rig.Rig, replies ...scripted.Reply) (*browser.Tab, *rig.Session) {
	t.Helper()
	if len(replies) > 0 {
		r.Script(replies...)
	}
	s := r.Serve()
	c := s.Create(rig.Settings{})
	return visit(t, s, "/s/"+c.ID), c
}

func typedText(tab *browser.Tab) string {
	return browser.Eval[string](tab, `document.getElementById("text").value`)
}

// stored writes a conversation into the home, as an earlier server would have.
func stored(t testing.TB, r *rig.Rig, title string, events ...event.Payload) string {
	t.Helper()
	header := store.Header{ID: store.NewID(), Workspace: r.Workspace}
	conversations := store.Store{Dir: filepath.Join(r.Home, "conversations")}
	log, err := conversations.Create(header, nil, append([]event.Payload{
		event.Configured{Settings: event.Settings{Preset: "workspace-write", Mode: event.ModeNormal}},
		event.Labelled{Label: event.Label{Title: title}},
	}, events...)...)
	if err == nil {
		err = log.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return header.ID
}

// exchanges is so many turns of a question and its answer.
func exchanges(turns int) []event.Payload {
	var events []event.Payload
	for i := 1; i <= turns; i++ {
		events = append(events,
			event.User{Text: fmt.Sprintf("Question %d.", i)},
			event.Assistant{Text: fmt.Sprintf("Answer %d has **some** `code`.\n\n```go\nfunc f() int { return %d }\n```", i, i)},
			event.TurnEnd{Outcome: event.Done})
	}
	return events
}
