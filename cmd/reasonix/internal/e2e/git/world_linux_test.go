package git

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const password = "Zq7Kx2Vb9Lm4Tn8R"

// world is a workspace whose origin is a bare repository outside the sandbox. Its model takes
// a message that starts with $ for a command, and then ends the turn.
type world struct {
	*rig.Rig
	t      *testing.T
	remote string
	// visits counts the requests to the forge.
	visits atomic.Int32
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Rig: rig.New(t), t: t}
	w.remote = w.Outside + "/remote.git"
	w.Write(w.UserHome+"/.gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n")
	w.Write("a", "one\n")
	w.Sh("git init -q && git add -A && git commit -qm start && git clone -q --bare . " + w.remote + " && git remote add origin " + w.remote + " && git fetch -q && git branch -qu origin/main")
	w.ScriptFunc(func(request scripted.Request) scripted.Reply {
		for _, m := range slices.Backward(request.Messages) {
			if m.Role != "user" {
				break
			} else if command, ok := strings.CutPrefix(m.Text, "$ "); ok {
				return scripted.Call("bash", scripted.Use("bash", map[string]string{"command": command}).Arguments)
			}
		}
		return scripted.Text("Done.")
	})
	return w
}

// forge serves the remote over HTTP, to those who have the password, and returns its address.
func (w *world) forge() string {
	backend := &cgi.Handler{Path: rig.Need(w.t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + w.Outside, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=tester"}}
	var large largeStore
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.visits.Add(1)
		if _, given, _ := r.BasicAuth(); given != password {
			out.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.Contains(r.URL.Path, "/info/lfs/objects/") {
			large.ServeHTTP(out, r)
		} else {
			backend.ServeHTTP(out, r)
		}
	}))
	w.t.Cleanup(site.Close)
	return site.URL + "/remote.git"
}

// elsewhere has somebody else run a command in a clone of the remote, and push.
func (w *world) elsewhere(command string) {
	w.t.Helper()
	w.Sh("cd $(mktemp -d " + w.Root + "/other.XXXX) && git clone -q " + w.remote + " . && " + command + " && git push -q origin HEAD")
}

// bash has the agent run a command, answers the cards that it must raise, and returns them
// with the result.
func (w *world) bash(c *rig.Session, command string, decisions ...event.Decision) (result string, cards []event.Card) {
	w.t.Helper()
	c.Send("$ " + command)
	for _, decision := range decisions {
		card := w.card(c)
		cards = append(cards, card)
		c.Answer(card, decision, "")
	}
	return w.result(c), cards
}

func (w *world) card(c *rig.Session) event.Card {
	w.t.Helper()
	state := c.Until(func(s rig.State) bool { return s.Status != "running" })
	if len(state.Pending) == 0 {
		w.t.Fatalf("no card came, but:\n%s", w.output())
	}
	return state.Pending[0]
}

func (w *world) result(c *rig.Session) string {
	w.t.Helper()
	if state := c.Until(func(s rig.State) bool { return s.Status != "running" }); len(state.Pending) > 0 {
		w.t.Fatalf("a card too many: %s", state.Pending[0].Text)
	}
	return w.output()
}

// output is the latest result of a tool.
func (w *world) output() string {
	for _, m := range slices.Backward(w.Model.Last().Messages) {
		if m.Role == "tool" {
			return m.Text
		}
	}
	return ""
}

// holds checks that a text has each part, and lacks those that start with a "!".
func (w *world) holds(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if wanted, absent := strings.CutPrefix(part, "!"); strings.Contains(text, wanted) == absent {
			w.t.Errorf("%q does not hold of:\n%s", part, text)
		}
	}
}

// pushed lists the remote's refs, each with its subject.
func (w *world) pushed() string {
	return w.Sh("git -C " + w.remote + " for-each-ref --format='%(refname:short)=%(subject)'")
}
