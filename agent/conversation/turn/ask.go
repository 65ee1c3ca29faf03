package turn

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/tools"
)

//go:embed ask.md
var askDescription string

const maxChoices = 12

type askArguments struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices"`
	Multiple bool     `json:"multiple"`
}

func (t *Turn) askTool() tools.Tool {
	return tools.New(tools.Spec{
		Name: "ask", Description: askDescription,
		Schema: `{"type":"object","required":["question"],"properties":{"question":{"type":"string"},
			"choices":{"type":"array","items":{"type":"string"}},"multiple":{"type":"boolean"}}}`,
	}, func(ctx context.Context, call *tools.Call, args askArguments) (string, error) {
		if strings.TrimSpace(args.Question) == "" {
			return "", errors.New("question is missing; send it as text, with choices as a list of strings")
		}
		if len(args.Choices) > maxChoices {
			return "", fmt.Errorf("there are %d choices; offer at most %d", len(args.Choices), maxChoices)
		}
		answer, err := t.Ask(ctx, call, event.Card{Kind: event.CardQuestion, Text: args.Question, Choices: args.Choices, Multiple: args.Multiple})
		switch {
		case errors.Is(err, gate.ErrUnattended):
			return "", fmt.Errorf("denied: %w; go on with the safest choice and say so, or end your turn with the question", err)
		case err != nil:
			return "", err
		case answer.Decision == event.Deny:
			return strings.TrimSpace("The user declined to answer. " + answer.Text), nil
		}
		return "The user answered: " + answer.Text, nil
	})
}
