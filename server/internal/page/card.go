package page

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/form"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
)

func answerCard(r *http.Request, c *conversation.Conversation) error {
	id := chi.URLParam(r, "card")
	answer, err := answerTo(r, cardOf(c.State().Pending, id))
	if err != nil {
		return err
	}
	return c.Answer(id, answer)
}

// cardOf is empty for a card that has been answered, which the host refuses.
func cardOf(pending []event.Card, id string) event.Card {
	if i := slices.IndexFunc(pending, func(card event.Card) bool { return card.ID == id }); i >= 0 {
		return pending[i]
	}
	return event.Card{}
}

// answerTo reads a card's form.
func answerTo(r *http.Request, card event.Card) (event.Answer, error) {
	text := strings.TrimSpace(typed(r))
	answer := event.Answer{Decision: event.Decision(r.FormValue("decision")), Revision: number(r.FormValue("revision"))}
	switch {
	case answer.Decision == "refine":
		if text == "" {
			return answer, refusal.Invalid.Errorf("Say what should change in the plan.")
		}
		answer.Decision, answer.Text = event.Deny, text
	case answer.Decision == event.Deny:
		if card.Kind == event.CardApproval {
			answer.Text = text
		}
	case card.Kind == event.CardQuestion:
		if answer.Text = strings.TrimSpace(strings.Join(append(r.Form["choice"], text), "\n")); answer.Text == "" {
			return answer, refusal.Invalid.Errorf("Pick an answer, or write one.")
		}
	case card.Kind == event.CardForm:
		var err error
		if answer.Values, err = form.Values(card.Schema, r.Form); err != nil {
			return answer, refusal.Invalid.Mark(err)
		}
	}
	return answer, nil
}

func revoke(r *http.Request, c *conversation.Conversation) error {
	return c.Gate.Revoke(chi.URLParam(r, "grant"))
}
