package host

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"reasonix/agent"
	"reasonix/agent/conversation/citation"
	"reasonix/agent/log/event"
	"reasonix/agent/log/usage"
	"reasonix/agent/workspace/config"
	"reasonix/mcp"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// loop is a conversation as its agent sees it.
type loop struct{ c *Conversation }

// active returns the running turn.
func (c *Conversation) active() *turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turn
}

// answer is the work of a turn that a message began.
func (c *Conversation) answer(t *turn) error {
	if err := c.pinModel(t.setup.cfg); err != nil {
		return err
	}
	if err := c.pin(t); err != nil {
		return err
	}
	if err := c.noteMemory(t); err != nil {
		return err
	}
	return c.respond(t, t.message)
}

// BeforeStep checks the caps, tells the model what has changed, and lets queued
// messages join.
func (l loop) BeforeStep(ctx context.Context) error {
	c, t := l.c, l.c.active()
	if err := t.kit.team.BeforeStep(); err != nil {
		return err
	}
	if err := c.checkSpending(ctx, t); err != nil {
		return err
	}
	c.agent.Sample = c.sampler()
	c.reportServers(t.setup)
	c.mu.Lock()
	messages := c.takeQueue()
	for i := range messages {
		messages[i].Joined = true
	}
	var err error
	if events := append(append(c.standingNotes(), c.toolsNote(t)...), payloads(messages)...); len(events) > 0 {
		err = c.log.Append(events...)
	}
	messages, t.fresh = append(t.fresh, messages...), nil
	c.mu.Unlock()
	for _, message := range messages {
		if err == nil {
			err = c.expand(ctx, t, message)
		}
	}
	return err
}

// Model is the conversation's model, corrected by what its refusals have taught.
func (l loop) Model() (agent.Model, error) { return l.c.model(l.c.active().setup.cfg) }

func (c *Conversation) model(cfg *config.Config) (agent.Model, error) {
	c.mu.Lock()
	m, err := c.current().model(cfg)
	c.mu.Unlock()
	if err == nil {
		err = cfg.CheckKey(m)
	}
	if err != nil {
		return agent.Model{}, &providers.Error{Fault: providers.FaultAuth, Says: phrase.Of(err)}
	}
	provider, err := c.host.provider(m)
	return agent.Model{
		Ref: m.Ref, Provider: provider, Window: m.ContextWindow, Effort: m.Effort, Temperature: cfg.Agent.Temperature,
		Price: usage.PriceOf(m.Model, (*usage.Price)(m.Price), time.Now()),
	}, err
}

func (v *view) model(cfg *config.Config) (config.Model, error) {
	m, err := cfg.ResolveModel(v.settings.Model)
	if learnt := v.windows[m.Ref]; learnt > 0 && m.ContextWindow > 0 {
		m.ContextWindow = min(m.ContextWindow, learnt)
	}
	m.Vision = m.Vision && !v.blind[m.Ref]
	m.Effort = cmp.Or(v.settings.Effort, m.Effort)
	return m, err
}

// pinModel settles on the default model, so that a later change of default does
// not cost this conversation its cache. It also replaces a model that is gone.
func (c *Conversation) pinModel(cfg *config.Config) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	settings := c.current().settings
	if _, err := cfg.ResolveModel(settings.Model); err == nil && settings.Model != "" {
		return nil
	}
	model, err := cfg.ResolveModel("")
	if err != nil || !model.HasKey() {
		return err
	}
	var events []event.Payload
	if settings.Model != "" {
		events = append(events, event.Notice{Level: event.Warning, Text: fmt.Sprintf("%s is no longer configured, so %s takes over.", settings.Model, model.Ref)})
	}
	settings.Model = model.Ref
	return c.log.Append(append(events, event.Configured{Settings: settings})...)
}

// ReadOnly is false for a tool that it does not know, which then runs alone.
func (l loop) ReadOnly(call providers.ToolCall) bool {
	t := l.c.active()
	if tool, ok := t.kit.registry.Get(call.Name); ok {
		return tool.ReadOnly()
	}
	if strings.HasPrefix(call.Name, mcp.Prefix) {
		for _, tool := range t.setup.servers.Known() {
			if tool.Name() == call.Name {
				return tool.ReadOnly()
			}
		}
	}
	return false
}

// Bill records a request in the conversation and the ledger.
func (l loop) Bill(request event.Request) error {
	c := l.c
	if err := c.log.Append(event.Billed{Request: request}); err != nil {
		return err
	}
	c.mu.Lock()
	role := c.role
	c.mu.Unlock()
	if role != nil {
		// The parent pays, so that its totals and its cap cover all that it set off.
		passed := request
		passed.Purpose = role.purpose()
		return loop{role.parent}.Bill(passed)
	}
	c.host.counts.request(request)
	if err := c.host.ledger.Append(time.Now(), c.id, request); err != nil {
		c.notice(event.Warning, "usage", "Usage is not being recorded: "+err.Error())
	}
	return nil
}

// Cite checks a reply's citations.
func (l loop) Cite(text string) []event.Citation {
	if text == "" {
		return nil
	}
	return citation.Check(text, l.c.reader(l.c.active().setup))
}

// Retrying shows a countdown.
func (l loop) Retrying(retry *agent.Retry) {
	l.c.update(func() { l.c.retry = retry })
}

// aside asks the conversation's model a question that is no part of it.
func (c *Conversation) aside(ctx context.Context, cfg *config.Config, purpose event.Purpose, system, question string) (string, error) {
	model, err := c.model(cfg)
	if err != nil {
		return "", err
	}
	reply, err := c.agent.Ask(ctx, model, providers.Request{
		System: system, Effort: "off", Messages: []*providers.Message{{Role: providers.RoleUser, Content: question}},
	})
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(reply.Text), loop{c}.Bill(model.Account(purpose, reply))
}
