package host

import (
	"fmt"
	"slices"
	"strings"

	"reasonix/agent"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/tools"
)

// A turn that is cut short leaves the same log whether Stop, a shutdown or a crash
// ended it, because what it left open is worked out from the log alone.

// recover closes a turn that a crash or a full disk left open. It needs mu.
func (c *Conversation) recover() error {
	open := c.current().open
	if open == 0 {
		return nil
	}
	end := event.TurnEnd{Turn: open, Outcome: event.Interrupted}
	if c.header.Parent == "" {
		end.Changes = changesOf(c.host.checkpoints().Tracker(c.id, c.dir(), c.hider()).End(open))
	}
	return c.log.Append(c.closing(end)...)
}

// closing returns a turn's end, after the events that settle what it left open.
func (c *Conversation) closing(end event.TurnEnd) []event.Payload {
	turn := c.log.Since(end.Turn - 1)
	results := agent.Interrupted(c.Events())
	for i, result := range results {
		results[i].Text = tools.Clip(result.Text+c.salvage(turn, result.Call), tools.MaxResult, "")
	}
	return append(append(payloads(results), team.Unfinished(turn, end)...), end)
}

// salvage returns the answers of the subagents that a call had seen finish.
func (c *Conversation) salvage(turn []event.Event, call string) string {
	var answers strings.Builder
	for _, e := range event.All[event.Spawned](turn) {
		if e.Call != call {
			continue
		}
		answer := "It did not finish."
		_, events, _ := c.host.store.Read(e.Child.ID)
		if end, _ := lastTurn(events).Payload.(event.TurnEnd); end.Outcome == event.Done {
			answer = resultOf(events)
		}
		fmt.Fprintf(&answers, "\n\n## %s\n%s", e.Child.Name, answer)
	}
	return answers.String()
}

// brokeOff reports whether a fault or a restart ended a turn after it had done
// work, which starting again would undo and pay for twice.
func brokeOff(turn []event.Event, end event.TurnEnd) bool {
	return (end.Outcome == event.Failed || end.Outcome == event.Interrupted) &&
		slices.ContainsFunc(event.Visible(turn), event.Is[event.ToolResult])
}

// leftCard is the plan or question that waited when a restart ended its turn, or
// nil. It needs mu.
func (c *Conversation) leftCard() *event.Card {
	if c.turn != nil || !c.log.Meta().Asking {
		return nil
	}
	return c.current().asked
}

// answerLate takes the answer to a card whose call is gone, and so makes it the
// message of a new turn. It needs mu.
func (c *Conversation) answerLate(card event.Card, answer event.Answer) error {
	message := event.User{Text: answer.Text}
	switch {
	case answer.Decision == event.Deny && answer.Text == "":
		defer c.changed()
		return c.log.Append(event.Decided{Card: card, Answer: answer},
			event.Note{Code: "card", Text: fmt.Sprintf("The user dismissed the last %s. Do not act on it.", card.Kind)})
	case card.Kind == event.CardQuestion:
		message.Prompt = "In answer to your last question: " + answer.Text
	case answer.Decision == event.Deny:
		message.Code, message.Prompt = team.CodeRefine, "The plan is not approved yet. Change nothing; revise the plan and show it again. "+answer.Text
	default:
		message.Text, message.Prompt = strings.TrimSpace("/apply-plan "+answer.Text), approval(answer.Text)
		if settings := c.current().settings; settings.Mode == event.ModePlan {
			settings.Mode = event.ModeNormal
			if err := c.log.Append(event.Configured{Settings: settings}); err != nil {
				return err
			}
		}
	}
	if err := c.converse(append(c.takeQueue(), message)); err != nil {
		return err
	}
	return c.log.Sync()
}
