package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/log/event"
)

// elicit shows a question or a server's form as a form. It returns
// errors.ErrUnsupported for other cards, and for an editor without forms.
func (s *session) elicit(ctx context.Context, card event.Card) (event.Answer, error) {
	request, err := s.elicitation(card)
	if err != nil {
		return event.Answer{}, err
	}
	response, err := s.agent.editor.CreateElicitation(ctx, request)
	switch {
	case err == nil && response.Decline != nil:
		return event.Answer{Decision: event.Deny}, nil
	case err != nil || response.Accept == nil:
		return event.Answer{}, cmp.Or(err, errDismissed)
	case card.Kind == event.CardQuestion:
		return answerIn(response.Accept.Content), nil
	case len(response.Accept.Content) == 0:
		return event.Answer{Decision: event.Once}, nil
	}
	values, err := json.Marshal(response.Accept.Content)
	return event.Answer{Decision: event.Once, Values: values}, err
}

func (s *session) elicitation(card event.Card) (request protocol.CreateElicitationRequest, err error) {
	s.agent.mu.Lock()
	able := s.agent.elicits
	s.agent.mu.Unlock()
	scope, message := &protocol.ElicitationSessionScope{SessionId: s.id}, strings.TrimPrefix(card.From+": "+card.Text, ": ")
	form := &protocol.CreateElicitationForm{Session: scope, Message: message}
	switch {
	case card.URL != "" && able.Url != nil:
		request.Url = &protocol.CreateElicitationUrl{Session: scope, Message: message, Url: card.URL, ElicitationId: protocol.ElicitationId(card.ID)}
	case card.Kind == event.CardQuestion && able.Form != nil:
		request.Form, form.RequestedSchema = form, questionForm(card)
	case card.URL == "" && able.Form != nil && json.Unmarshal(card.Schema, &form.RequestedSchema) == nil:
		request.Form = form
	default:
		err = errors.ErrUnsupported
	}
	return request, err
}

// The fields of a question's form.
const (
	chosenField = "choice"
	wordsField  = "words"
)

func questionForm(card event.Card) protocol.ElicitationSchema {
	fields := map[string]protocol.ElicitationPropertySchema{
		wordsField: {String: &protocol.ElicitationPropertySchemaString{Title: new("In your own words")}},
	}
	switch title := new("Choose"); {
	case len(card.Choices) == 0:
	case card.Multiple:
		items := protocol.MultiSelectItems{String: &protocol.MultiSelectItemsString{Enum: card.Choices}}
		fields[chosenField] = protocol.ElicitationPropertySchema{Array: &protocol.ElicitationPropertySchemaArray{Title: title, Items: items}}
	default:
		fields[chosenField] = protocol.ElicitationPropertySchema{String: &protocol.ElicitationPropertySchemaString{Title: title, Enum: card.Choices}}
	}
	return protocol.ElicitationSchema{Type: protocol.ElicitationSchemaTypeObject, Properties: fields}
}

// answerIn reads a question's form. Sent empty, it skips the question.
func answerIn(content map[string]protocol.ElicitationContentValue) event.Answer {
	var parts []string
	for _, field := range []string{chosenField, wordsField} {
		if value := content[field]; value.String != nil {
			parts = append(parts, string(*value.String))
		} else if value.StringArray != nil {
			parts = append(parts, *value.StringArray...)
		}
	}
	if text := strings.TrimSpace(strings.Join(parts, "\n")); text != "" {
		return event.Answer{Decision: event.Once, Text: text}
	}
	return event.Answer{Decision: event.Deny}
}
