package seeing

import (
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

type args = map[string]any

// world is a conversation whose model makes, for each message, the call that the test planned.
type world struct {
	*rig.Rig
	*rig.Session
	t       *testing.T
	server  *rig.Server
	planned chan scripted.Reply
}

func newWorld(t *testing.T, settings string) *world {
	t.Parallel()
	w := &world{Rig: rig.New(t), t: t, planned: make(chan scripted.Reply, 1)}
	w.ScriptFunc(func(scripted.Request) scripted.Reply {
		select {
		case reply := <-w.planned:
			return reply
		default:
			return scripted.Text("Done.")
		}
	})
	w.Rig.Configure(settings)
	w.server = w.Serve()
	w.Session = w.server.Create(rig.Settings{})
	return w
}

func (w *world) start(tool string, a args) {
	w.planned <- scripted.Call(tool, a)
	w.Send("Go.")
}

// play answers the cards that a call is expected to raise, and returns its result.
func (w *world) play(tool string, a args, decisions ...event.Decision) string {
	w.t.Helper()
	w.start(tool, a)
	for _, decision := range decisions {
		w.Answer(w.Pending(), decision, "")
	}
	return w.result()
}

func (w *world) result() string {
	w.t.Helper()
	if state := w.Until(func(s rig.State) bool { return s.Status != "running" }); len(state.Pending) > 0 {
		w.t.Fatalf("a card too many: %+v", state.Pending[0].Action)
	}
	results := w.Rig.Model.Last().Results()
	return results[len(results)-1]
}

// holds checks that a text has each part, and none of those that start with "!".
func (w *world) holds(text string, parts ...string) string {
	w.t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			w.t.Fatalf("want %q in:\n%s", part, text)
		}
	}
	return text
}

func (w *world) browse(a args, parts ...string) string {
	w.t.Helper()
	return w.holds(w.play("browser", a), parts...)
}
