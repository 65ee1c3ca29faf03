package host

import (
	"slices"
	"sync"
	"time"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/tools/shell"
)

// Conversation is one open conversation. It is safe for concurrent use.
//
// While a turn runs, one goroutine drives the agent. Everything else is a short
// change under mu, which is never held across a request, a tool or a card.
type Conversation struct {
	id     string
	header store.Header
	host   *Host
	slot   *slot
	log    *store.Log
	agent  *agent.Agent

	// restoring is held while files are put back, which no turn may overlap.
	restoring sync.Mutex

	mu   sync.Mutex
	view view
	turn *turn
	// role is set while a parent drives this conversation.
	role    *role
	cards   []*pendingCard
	grants  []Grant
	running []RunningCall
	retry   *agent.Retry
	shell   *shell.Session
	// closeWindow ends the time in which the agent could write to the workspace.
	closeWindow func()
	// problem is why the last turn's end could not be saved.
	problem string
	closed  bool
}

func newConversation(h *Host, s *slot, log *store.Log) *Conversation {
	header := log.Meta().Header
	c := &Conversation{id: header.ID, header: header, host: h, slot: s, log: log}
	c.agent = agent.New(log, loop{c})
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.recover(); err != nil {
		c.problem = err.Error()
	}
	c.changed()
	return c
}

// ID names the conversation.
func (c *Conversation) ID() string { return c.id }

// Events returns every stored event. Callers must not change them.
func (c *Conversation) Events() []event.Event { return c.log.Since(0) }

// Subscribe follows the conversation from after the given number.
func (c *Conversation) Subscribe(after int) *store.Subscription { return c.log.Subscribe(after) }

// Result is the model's answer to the latest message: the text that it wrote
// since its last tool call.
func (c *Conversation) Result() string { return resultOf(c.Events()) }

func resultOf(events []event.Event) string {
	answer := ""
	for _, e := range slices.Backward(event.Visible(events)) {
		if event.Is[event.User](e) || (event.Is[event.ToolResult](e) || event.Is[event.GoalSet](e) || event.Is[event.Planned](e)) && answer != "" {
			break
		}
		if reply, ok := e.Payload.(event.Assistant); ok {
			answer = reply.Text + answer
		} else if plan, ok := e.Payload.(event.Planned); ok {
			answer = plan.Text
		}
	}
	return answer
}

// current brings the view up to date. It needs mu.
func (c *Conversation) current() *view {
	c.view.catchUp(c.log)
	return &c.view
}

// settings returns the choices in force.
func (c *Conversation) settings() event.Settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current().settings
}

// dir is the folder that the conversation works in. It needs mu.
func (c *Conversation) dir() string {
	if tree := c.header.Worktree; tree != nil && !c.current().settings.LeftWorktree {
		return tree.Workspace
	}
	return c.header.Workspace
}

// root is the conversation that a person sees: this one, or the parent that drives it.
func (c *Conversation) root() *Conversation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.role != nil {
		return c.role.parent
	}
	return c
}

// changed tells watchers about state outside the log. It needs mu.
func (c *Conversation) changed() {
	c.log.Broadcast(event.Changed{})
	if !c.closed {
		c.host.list.put(c.summary(), true)
	}
}

// update makes a change to state outside the log.
func (c *Conversation) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.changed()
}

// notice tells people something once, however often it is found.
func (c *Conversation) notice(level event.Level, code, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.current().noticed[text] {
		// A notice that cannot be saved is not worth failing for; the next event will.
		_ = c.log.Append(event.Notice{Level: level, Code: code, Text: text})
	}
}

func (c *Conversation) hasLiveState() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.grants) > 0 || c.hasJobs()
}

// close ends the turn and the jobs, and lets go of the log.
func (c *Conversation) close() error {
	c.mu.Lock()
	t, already := c.turn, c.closed
	c.closed = true
	c.mu.Unlock()
	if already {
		return nil
	}
	if t != nil {
		t.cancel(errStopped)
		<-t.done
	}
	c.endJobs()
	return c.log.Close()
}

func now() int64 { return time.Now().UnixMilli() }
