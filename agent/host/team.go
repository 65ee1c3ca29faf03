package host

import (
	"context"
	"fmt"
	"strings"

	"reasonix/agent"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// The codes of a message that goes straight to the subagent profile in its Name.
const (
	codeDelegate = "delegate"
	codeTry      = "try"
)

// respond answers a turn's message with whatever team the settings call for.
func (c *Conversation) respond(t *turn, message event.User) error {
	if t.kit.role != nil {
		return c.agent.Run(t.ctx)
	}
	if message.Code == codeDelegate || message.Code == codeTry {
		return c.delegate(t, message)
	}
	var first agent.Runner = c.agent
	if c.hasPlanner(t) {
		first = t.kit.team.Coordinate(c.wholeRequest(t, message), c.agent)
	}
	if err := t.kit.team.Pursue(message, first, c.agent).Run(t.ctx); err != nil || !c.settings().Harvest {
		return err
	}
	return t.kit.team.Harvest(t.ctx)
}

// wholeRequest adds to a turn's message the words of those that were queued before
// it, any of which may forbid carrying the work out.
func (c *Conversation) wholeRequest(t *turn, message event.User) event.User {
	c.mu.Lock()
	defer c.mu.Unlock()
	if message.Prompt == "" && len(t.fresh) > 1 {
		var texts []string
		for _, e := range t.fresh {
			texts = append(texts, e.Text)
		}
		message.Text = strings.Join(texts, "\n")
	}
	return message
}

// hasPlanner reports whether a planner is set that is not the executor itself. One
// that cannot be resolved counts, so that its failure is reported and fails closed.
func (c *Conversation) hasPlanner(t *turn) bool {
	name := t.setup.cfg.Agent.PlannerModel
	planner, err := t.setup.cfg.ResolveModel(name)
	return name != "" && (err != nil || planner.Ref != c.settings().Model)
}

func (c *Conversation) delegate(t *turn, message event.User) error {
	answer, err := t.kit.team.Delegate(t.ctx, nil, team.Task{Prompt: message.Prompt, Profile: message.Profile, Model: c.host.opts.Model, Effort: c.host.opts.Effort, ReadOnly: message.Code == codeTry})
	if err != nil {
		return err
	}
	c.log.Broadcast(event.Delta{Text: answer})
	return c.log.Append(event.Assistant{Text: answer, Citations: loop{c}.Cite(answer)})
}

// sampler returns how a step's reply is to be got, or nil for the plain way.
func (c *Conversation) sampler() func(context.Context, agent.Model, providers.Request) (*agent.Reply, error) {
	n := c.settings().Branch
	if n < 2 {
		return nil
	}
	return func(ctx context.Context, model agent.Model, req providers.Request) (*agent.Reply, error) {
		reply, err := team.BestOf{N: n, Agent: c.agent, Record: c.log.Append, Bill: loop{c}.Bill}.Sample(ctx, model, req)
		if err == nil && reply.Text != "" {
			c.log.Broadcast(event.Delta{Text: reply.Text})
		}
		return reply, err
	}
}

// session is a conversation as its turn's team sees it.
type session struct {
	c *Conversation
	t *turn
}

func (s session) Append(events ...event.Payload) error { return s.c.log.Append(events...) }
func (s session) Events() []event.Event                { return event.Visible(s.c.Events()) }
func (s session) Settings() event.Settings             { return s.c.settings() }
func (s session) Spent() float64                       { return s.c.log.Meta().Totals.CostUSD }

func (s session) SetMode(mode event.Mode) error {
	return s.c.adjust(func(settings *event.Settings) { settings.Mode = mode })
}

func (s session) Goal() *event.Goal {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	return s.c.current().goal
}

func (s session) Boundary() *sandbox.Boundary {
	return s.c.boundary(s.t, permission.Preset(s.c.settings().Preset))
}

func (s session) Ask(ctx context.Context, k *tools.Call, card event.Card) (event.Answer, error) {
	if k != nil {
		card.Call = k.ID
		defer func(began int64) { k.Waited.Add(now() - began) }(now())
	}
	return s.c.raise(ctx, &pendingCard{Card: card})
}

func (s session) Aside(ctx context.Context, purpose event.Purpose, system, question string) (string, error) {
	return s.c.aside(ctx, s.t.setup.cfg, purpose, system, question)
}

// Check takes the same way as the model's own commands, through rules, checkpoint
// and sandbox, for it runs code that the model wrote.
func (s session) Check(ctx context.Context, command string) (output string, passed bool, err error) {
	k := s.c.newCall("")
	defer k.settle()
	output, err = k.attempt(ctx, func(ctx context.Context) (string, error) {
		if err := k.authorize(ctx, tools.Action{Tool: "bash", Effect: tools.EffectCommand, Target: command}); err != nil {
			return "", err
		}
		result, err := s.c.jobs(s.t.setup.cfg).Run(ctx, k.Boundary, command)
		if passed = result.ExitCode == 0; result.TimedOut {
			return result.Output + "\nIt timed out.", err
		}
		return fmt.Sprintf("%s\nexit code %d", result.Output, result.ExitCode), err
	})
	return output, passed && err == nil, err
}

// Delegate starts a turn in which a subagent profile does a task, without the
// conversation's own model. With readOnly it can change nothing.
func (c *Conversation) Delegate(ctx context.Context, profile, task string, readOnly bool) (Receipt, error) {
	if err := c.admit(Input{Text: task}); err != nil {
		return Receipt{}, err
	}
	message := event.User{Text: "/skill " + profile + " " + task, Prompt: task, Code: codeDelegate, Profile: profile}
	if readOnly {
		message.Code = codeTry
	}
	if c.active() != nil {
		return Receipt{}, errBusy
	}
	return c.post(ctx, message)
}
