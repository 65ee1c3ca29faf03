package page

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/form"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
	"reasonix/web"
)

func answerCard(w http.ResponseWriter, r *http.Request, c anywhere) error {
	id := chi.URLParam(r, "card")
	d, err := c.driver(r.Context())
	answer, unfit := answerTo(r, c.state().Card(id))
	if err = cmp.Or(err, unfit); err != nil {
		return err
	}
	// Words that go nowhere with this answer, as with a plan's Cancel, are not thrown away.
	if unused := strings.TrimSpace(typed(r)); unused != "" && answer.Text == "" {
		return renderOr(w, r, web.HandBack(unused, "", nil), d.Answer(id, answer))
	}
	return reply.Done(w, d.Answer(id, answer))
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
		if card.Kind.Approves() {
			answer.Text = text
		}
	case card.Kind == event.CardPlan:
		answer.Text = text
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
