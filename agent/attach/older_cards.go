package attach

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

type olderApproval struct {
	ID, Tool, Subject, Reason, TurnID string
	Generation, PermissionRevision    int
}

type olderAsk struct {
	ID, TurnID string
	Questions  []olderQuestion
}

type olderQuestion struct {
	ID, Prompt string
	Options    []struct{ Label string }
	Multi      bool
}

func (q olderQuestion) labels() (labels []string) {
	for _, option := range q.Options {
		labels = append(labels, option.Label)
	}
	return labels
}

// card is the zero Card for a kind of prompt that cannot be answered from here.
func (f frame) card() event.Card {
	switch {
	case f.Ask != nil && len(f.Ask.Questions) > 0:
		return f.Ask.card()
	case f.Ask == nil && f.Approval != nil:
		return f.Approval.card()
	}
	return event.Card{}
}

func (a olderApproval) card() event.Card {
	action := &tools.Action{Tool: a.Tool, Target: a.Subject}
	switch a.Tool {
	case "bash":
		action.Effect = tools.EffectCommand
	case "write_file", "edit_file", "multi_edit":
		action.Effect = tools.EffectWrite
	}
	scope := phrase.New("That server does not say. It may be every use of %s and of similar tools.", a.Tool)
	return event.Card{
		ID: a.TurnID + "-" + a.ID, Kind: event.CardApproval, Revision: a.PermissionRevision, Text: a.Reason, Action: action,
		Scope: scope.String(), ScopePhrase: scope,
	}
}

func fieldName(question int) string { return fmt.Sprintf("q%03d", question) }

// card puts several questions as one form, because they are answered together.
func (a olderAsk) card() event.Card {
	card := event.Card{ID: a.TurnID + "-" + a.ID, Kind: event.CardQuestion}
	if q := a.Questions[0]; len(a.Questions) == 1 {
		card.Text, card.Choices, card.Multiple = q.Prompt, q.labels(), q.Multi
		return card
	}
	type field struct {
		Type  string   `json:"type"`
		Title string   `json:"title,omitempty"`
		Enum  []string `json:"enum,omitempty"`
		Items *field   `json:"items,omitempty"`
	}
	fields := map[string]field{}
	for i, q := range firstFew(a.Questions) {
		if fields[fieldName(i)] = (field{Type: "string", Title: q.Prompt, Enum: q.labels()}); q.Multi {
			fields[fieldName(i)] = field{Type: "array", Title: q.Prompt, Items: &field{Type: "string", Enum: q.labels()}}
		}
	}
	card.Kind = event.CardForm
	card.Schema, _ = json.Marshal(map[string]map[string]field{"properties": fields})
	return card
}

type olderReply struct {
	ID      string        `json:"id"`
	Answers []olderChoice `json:"answers"`
}

type olderChoice struct {
	Question string   `json:"questionId"`
	Selected []string `json:"selected"`
}

func (a olderAsk) reply(answer event.Answer) olderReply {
	reply := olderReply{ID: a.ID, Answers: []olderChoice{}}
	var values map[string]json.RawMessage
	json.Unmarshal(answer.Values, &values) // only a form has any
	for i, q := range a.Questions {
		var many []string
		var one string
		if value := values[fieldName(i)]; json.Unmarshal(value, &many) != nil {
			json.Unmarshal(value, &one)
			many = slices.DeleteFunc(strings.Split(cmp.Or(one, answer.Text), "\n"), func(line string) bool { return line == "" })
		}
		if answer.Decision != event.Deny {
			reply.Answers = append(reply.Answers, olderChoice{q.ID, many})
		}
	}
	return reply
}

// locate ties an approval to the call that waits, and shows what that would do. The
// server names only the tool, so this is done only where that leaves no doubt.
func (p *past) locate(cards []event.Card) {
	for i, card := range cards {
		if card.Action == nil {
			continue
		}
		calls := slices.DeleteFunc(slices.Clone(p.unanswered), func(call providers.ToolCall) bool { return call.Name != card.Action.Tool })
		if len(calls) != 1 {
			continue
		}
		cards[i].Call, card.Action.Diff = calls[0].ID, p.calls[calls[0].ID].Diff
		if card.Action.Diff == "" && card.Action.Effect != tools.EffectCommand {
			card.Action.Preview = calls[0].Arguments
		}
	}
}
