package turn

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// A Turn is the team.Session of its team, whose interface describes these methods.

func (t *Turn) Append(payloads ...event.Payload) error { return t.Log.Append(payloads...) }
func (t *Turn) Events() []event.Event                  { return event.Visible(t.Log.Events()) }
func (t *Turn) Settings() event.Settings               { return t.Log.Settings() }
func (t *Turn) SetMode(mode event.Mode) error          { return t.Log.SetMode(mode) }
func (t *Turn) Goal() *event.Goal                      { return t.Log.View().Goal }
func (t *Turn) Spent() float64                         { return t.Log.Meta().Totals.CostUSD }
func (t *Turn) Boundary() *sandbox.Boundary            { return t.boundary(t.Gate.Preset()) }

func (t *Turn) Aside(ctx context.Context, purpose event.Purpose, system, question string) (string, error) {
	return t.Account.Aside(ctx, t.setup.Config, purpose, system, question)
}

func (t *Turn) Ask(ctx context.Context, call *tools.Call, card event.Card) (event.Answer, error) {
	if card.From = cmp.Or(card.From, t.role.name()); call != nil {
		card.Call = call.ID
		defer waitedSince(call, time.Now())
	}
	return t.Gate.Ask(ctx, card)
}

// waitedSince keeps the time that a person took out of a call's own.
func waitedSince(call *tools.Call, began time.Time) {
	call.Waited.Add(time.Since(began).Milliseconds())
}

// Check takes the same way as the model's own commands, through rules, checkpoint
// and sandbox, for it runs code that the model wrote.
func (t *Turn) Check(ctx context.Context, command string) (output string, passed bool, err error) {
	k := t.newCall("")
	defer k.settle()
	output, err = k.attempt(func() (string, error) {
		result, err := t.shell().Check(ctx, &k.Call, command)
		if err != nil {
			return result.Output, err
		}
		if passed = result.ExitCode == 0; result.TimedOut {
			return result.Output + "\nIt timed out.", nil
		}
		return fmt.Sprintf("%s\nexit code %d", result.Output, result.ExitCode), nil
	})
	return output, passed && err == nil, err
}

// Children opens the conversations of subagents and of the planner.
type Children interface {
	OpenChild(role *Role, cfg *config.Config, call, task string) (team.Child, error)
}

func (t *Turn) Spawn(ctx context.Context, call *tools.Call, role team.Role, task string) (team.Child, error) {
	id := ""
	if call != nil {
		id = call.ID
	}
	return t.Children.OpenChild(&Role{Role: role, parent: t, ctx: ctx}, t.setup.Config, id, task)
}
