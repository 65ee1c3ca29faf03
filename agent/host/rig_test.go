package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/agent/workspace"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

type args = map[string]any

// rig is a real host, with the real sandbox, on a scratch home and workspace.
type rig struct {
	testing.TB
	*Host
	model             *scripted.Model
	home, ws, outside string
	window            int
	unattended        bool
	providerExtra     string
}

func newRig(t testing.TB, model *scripted.Model, config string, options ...func(*rig)) *rig {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	// The host's /tmp is not the sandbox's, so what lies outside must lie elsewhere.
	outside, err := os.MkdirTemp("/var/tmp", "reasonix-test-")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, model: model, home: filepath.Join(root, "home"), ws: filepath.Join(root, "ws"), outside: outside, window: 1_000_000}
	for _, option := range options {
		option(r)
	}
	os.Mkdir(r.ws, 0o755)
	r.write(filepath.Join(r.home, ".env"), "TEST_KEY=sk-test-secret\n")
	r.configure(config)
	r.start()
	t.Cleanup(func() {
		r.Close()
		os.RemoveAll(outside)
	})
	return r
}

func window(tokens int) func(*rig) { return func(r *rig) { r.window = tokens } }
func unattended(r *rig)            { r.unattended = true }

// priced makes every token cost a hundredth of a cent.
func priced(r *rig) { r.providerExtra = "price = { input = 100, cache_hit = 10, output = 100 }" }

func (r *rig) configure(config string) {
	r.write(filepath.Join(r.home, "config.toml"), fmt.Sprintf(
		"default_model = \"test\"\n[[providers]]\nname = \"test\"\nkind = \"openai\"\nbase_url = %q\nmodels = [\"one\", \"two\"]\napi_key_env = \"TEST_KEY\"\ncontext_window = %d\n%s\n%s\n",
		r.model.URL, r.window, r.providerExtra, config))
}

func (r *rig) start() {
	var err error
	if r.Host, err = Open(Options{Options: workspace.Options{Home: r.home}, Dir: r.ws, Interactive: !r.unattended}); err != nil {
		r.Fatal(err)
	}
}

// restart closes the host and opens the conversation in a new one.
func (r *rig) restart(c chat) chat {
	r.must(r.Close())
	r.start()
	return r.chat(r.Get(c.ID()))
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.ws, name)
}

func (r *rig) write(name, content string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(content), 0o644))
}

// read returns "<none>" for a file that does not exist.
func (r *rig) read(name string) string {
	content, err := os.ReadFile(r.path(name))
	if err != nil {
		return "<none>"
	}
	return string(content)
}

func (r *rig) gitInit() {
	cmd := exec.Command("sh", "-c", "git init -q . && git config user.name test && git config user.email test@example.com && git add -A && git commit -q --allow-empty -m start")
	cmd.Dir = r.ws
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%v: %s", err, out)
	}
}

// chat drives one conversation.
type chat struct {
	*conversation.Conversation
	r *rig
}

func (r *rig) new(n conversation.New) chat { return r.chat(r.Create(n)) }

func (r *rig) chat(c *conversation.Conversation, err error) chat {
	r.Helper()
	r.must(err)
	return chat{c, r}
}

func (c chat) send(text string) conversation.Receipt {
	c.r.Helper()
	receipt, err := slash.Send(c.r.Context(), c.Conversation, conversation.Input{Text: text})
	c.r.must(err)
	return receipt
}

// end waits for the conversation to be idle, and returns how its last turn ended.
func (c chat) end() event.TurnEnd {
	c.r.Helper()
	c.until(func(s conversation.State) bool {
		if s.Status == catalog.Waiting {
			c.r.Fatalf("a card waits: %+v", s.Pending[0])
		}
		return s.Status == catalog.Idle
	})
	return last[event.TurnEnd](c)
}

// turn sends a message and expects its turn to end well.
func (c chat) play(text string) event.TurnEnd {
	c.r.Helper()
	c.send(text)
	return c.done()
}

func (c chat) done() event.TurnEnd {
	c.r.Helper()
	end := c.end()
	if end.Outcome != event.Done {
		c.r.Fatalf("the turn %s: %s", end.Outcome, end.Text)
	}
	return end
}

func (c chat) until(holds func(conversation.State) bool) conversation.State {
	sub := c.Subscribe(len(c.Events()))
	defer sub.Close()
	for {
		if s := c.State(); holds(s) {
			return s
		}
		_, err := sub.Next(c.r.Context())
		c.r.must(err)
	}
}

// await returns once a live event of a kind has been broadcast.
func await[P event.Payload](c chat) {
	sub := c.Subscribe(len(c.Events()))
	defer sub.Close()
	for {
		events, err := sub.Next(c.r.Context())
		c.r.must(err)
		if slices.ContainsFunc(events, event.Is[P]) {
			return
		}
	}
}

func (c chat) card() event.Card {
	c.r.Helper()
	s := c.until(func(s conversation.State) bool { return s.Status != catalog.Running })
	if len(s.Pending) == 0 {
		c.r.Fatalf("the turn ended without a card: %+v", last[event.TurnEnd](c))
	}
	return s.Pending[0]
}

func (c chat) decide(decision event.Decision, text string) event.Card {
	c.r.Helper()
	card := c.card()
	c.r.must(c.Answer(card.ID, event.Answer{Decision: decision, Revision: card.Revision, Text: text}))
	return card
}

func all[P event.Payload](c chat) []P { return event.All[P](event.Visible(c.Events())) }

// messages returns the numbers of the user's messages.
func (c chat) messages() (seqs []int) {
	for _, e := range event.Visible(c.Events()) {
		if event.Is[event.User](e) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs
}

func last[P event.Payload](c chat) P {
	c.r.Helper()
	payload, seq := event.Last[P](event.Visible(c.Events()))
	if seq == 0 {
		c.r.Fatalf("there is no %s event", payload.Type())
	}
	return payload
}

func bash(command string) scripted.Reply { return scripted.Call("bash", args{"command": command}) }

func writeFile(path string) scripted.Reply {
	return scripted.Call("write_file", args{"path": path, "content": "x"})
}

func together(replies ...scripted.Reply) scripted.Reply {
	var calls []providers.ToolCall
	for _, reply := range replies {
		calls = append(calls, reply.Calls...)
	}
	return scripted.Reply{Calls: calls}
}

// breaks counts the requests that did not extend the one before.
func breaks(model *scripted.Model) int {
	return len(slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return r.Extends }))
}
