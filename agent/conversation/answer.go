package conversation

import (
	"errors"
	"fmt"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/gate"
	"reasonix/agent/log/event"
)

// Answer replies to a card: one that waits at the gate, or the one that a restart left.
func (c *Conversation) Answer(id string, answer event.Answer) error {
	err := c.Gate.Answer(id, answer)
	if !errors.Is(err, gate.ErrGone) {
		return err
	}
	c.restoring.Lock()
	defer c.restoring.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	card := c.leftCard()
	if card.ID != id {
		return err
	}
	if err := gate.Check(card, answer); err != nil {
		return err
	}
	return c.answerLate(card, answer)
}

// leftCard is the plan or question that waited when a restart ended its turn, or the
// zero card. It needs mu.
func (c *Conversation) leftCard() event.Card {
	if c.active != nil || !c.Log.Meta().Asking {
		return event.Card{}
	}
	return c.Log.View().Asked
}

// answerLate takes the answer to a card whose call is gone, and so makes it the
// message of a new turn. It needs mu.
func (c *Conversation) answerLate(card event.Card, answer event.Answer) error {
	message := event.User{Text: answer.Text}
	switch {
	case answer.Decision == event.Deny && answer.Text == "":
		defer c.presence.announce()
		return c.Log.Append(event.Decided{Card: card, Answer: answer},
			event.Note{Code: "card", Text: fmt.Sprintf("The user dismissed the last %s. Do not act on it.", card.Kind)})
	case card.Kind == event.CardQuestion:
		message.Prompt = "In answer to your last question: " + answer.Text
	case answer.Decision == event.Deny:
		message.Code, message.Prompt = team.CodeRefine, "The plan is not approved yet. Change nothing; revise the plan and show it again. "+answer.Text
	default:
		message.Text, message.Prompt = strings.TrimSpace("/apply-plan "+answer.Text), team.Approval(answer.Text)
		if c.Log.Settings().Mode == event.ModePlan {
			if err := c.Log.SetMode(event.ModeNormal); err != nil {
				return err
			}
		}
	}
	if err := c.startAnswering(nil, false, message); err != nil {
		return err
	}
	return c.Log.Sync()
}
