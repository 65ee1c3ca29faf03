package compat

import (
	"cmp"
	"net/http"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
)

type approval struct {
	ID         string `json:"id"`
	Tool       string `json:"tool"`
	Subject    string `json:"subject"`
	Reason     string `json:"reason,omitempty"`
	Generation int    `json:"generation"`
	Revision   int    `json:"permissionRevision"`
}

type ask struct {
	ID        string     `json:"id"`
	Questions []question `json:"questions"`
}

type question struct {
	ID      string   `json:"id"`
	Prompt  string   `json:"prompt"`
	Options []option `json:"options"`
	Multi   bool     `json:"multi,omitempty"`
}

type option struct {
	Label string `json:"label"`
}

// promptOf puts a card to an older client, which knows only approvals and questions.
func promptOf(card event.Card) frame {
	f := frame{PromptID: card.ID, ItemID: card.ID, Status: "waiting_user"}
	a := &approval{ID: card.ID, Tool: string(card.Kind), Subject: card.Text, Generation: generation, Revision: card.Revision}
	switch {
	case card.Kind == event.CardQuestion:
		q := question{ID: "q1", Prompt: card.Text, Options: []option{}, Multi: card.Multiple}
		for _, choice := range card.Choices {
			q.Options = append(q.Options, option{choice})
		}
		f.Kind, f.PromptKind, f.Ask = "ask_request", "ask", &ask{card.ID, []question{q}}
		return f
	case card.Kind == event.CardForm:
		f.Kind, f.Level, f.Text = "notice", "warn", card.From+" has a form that only the web page can show: "+card.Text
		return f
	case card.Kind == event.CardPlan:
		a.Tool = "exit_plan_mode"
	case card.Action != nil:
		a.Tool, a.Subject, a.Reason = card.Action.Tool, cmp.Or(card.Action.Target, card.Action.Preview), card.Text
	}
	f.Kind, f.PromptKind, f.Approval = "approval_request", "approval", a
	return f
}

func getPrompts(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	prompts := []frame{}
	for _, card := range c.State().Pending {
		prompts = append(prompts, promptOf(card))
	}
	return reply.OK(w, prompts, nil)
}

type verdict struct {
	ID                 string
	Allow, Session     bool
	PermissionRevision int
}

func postApprove(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation, body verdict) error {
	card := c.State().Card(body.ID)
	// The oldest clients quote no revision.
	answer := event.Answer{Decision: event.Deny, Revision: cmp.Or(body.PermissionRevision, card.Revision)}
	if body.Allow && body.Session {
		answer.Decision = event.Session
	} else if body.Allow {
		answer.Decision = event.Once
	}
	return reply.Done(w, c.Answer(body.ID, answer))
}

type answers struct {
	ID      string
	Answers []struct{ Selected []string }
}

func postAnswer(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation, body answers) error {
	card := c.State().Card(body.ID)
	if card.Kind != event.CardQuestion && card.ID != "" {
		return refusal.Invalid.Errorf("that prompt is not a question; use /approve")
	}
	answer := event.Answer{Decision: event.Deny, Revision: card.Revision}
	if len(body.Answers) > 0 && len(body.Answers[0].Selected) > 0 {
		answer.Decision, answer.Text = event.Once, strings.Join(body.Answers[0].Selected, ", ")
	}
	return reply.Done(w, c.Answer(body.ID, answer))
}
