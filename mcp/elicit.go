package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/agent/log/event"
)

// Asker shows a card of kind event.CardForm and waits for its answer, or for ctx
// to end. Deny declines; any other decision accepts, with the answer's Values.
type Asker func(context.Context, event.Card) (event.Answer, error)

type askerKey struct{}

// WithAsker returns a context under which a server may put a form to a person.
// Without one, forms are declined.
func WithAsker(ctx context.Context, ask Asker) context.Context {
	return context.WithValue(ctx, askerKey{}, ask)
}

// elicit puts a server's form to whoever made the request. Before the protocol
// of 2026 a form does not name its request, so it goes to the newest.
func (fs *flights) elicit(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	f := flightFrom(ctx)
	fs.mu.Lock()
	if f == nil && len(fs.flying) > 0 {
		f = fs.flying[len(fs.flying)-1]
	}
	fs.mu.Unlock()
	if f == nil {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	return f.ask(ctx, req.Params)
}

// ask shows a form until it is answered, the flight ends or the server, through
// wanted, withdraws it.
func (f *flight) ask(wanted context.Context, form *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	ask, _ := f.ctx.Value(askerKey{}).(Asker)
	if ask == nil {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	card, err := f.card(form)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	defer context.AfterFunc(wanted, cancel)()
	// The time that a person takes is not the server's.
	if f.clock.Stop() {
		defer f.clock.Reset(f.limit)
	}

	answer, err := ask(ctx, card)
	if ctx.Err() != nil {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	} else if err != nil || answer.Decision == event.Deny {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	result := &sdk.ElicitResult{Action: "accept"}
	if card.URL == "" && len(answer.Values) > 0 {
		if err := json.Unmarshal(answer.Values, &result.Content); err != nil {
			return nil, fmt.Errorf("the form's values are not a JSON object: %w", err)
		}
	}
	return result, nil
}

func (f *flight) card(form *sdk.ElicitParams) (card event.Card, err error) {
	card = event.Card{Kind: event.CardForm, From: f.server, Text: form.Message, URL: form.URL}
	if f.call != nil {
		card.Call = f.call.ID
	}
	if form.URL != "" && !isWebAddress(form.URL) {
		return card, errors.New("only an http or https address can be shown")
	}
	if form.RequestedSchema != nil {
		card.Schema, err = json.Marshal(form.RequestedSchema)
	}
	return card, err
}

// visit reports whether a person accepted every address.
func (f *flight) visit(addresses []*sdk.ElicitParams) bool {
	for _, address := range addresses {
		if result, err := f.ask(f.ctx, address); err != nil || result.Action != "accept" {
			return false
		}
	}
	return true
}
