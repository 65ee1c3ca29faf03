package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

// elicit puts a server's form to whoever made the request.
func (fs *flights) elicit(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	f := flightFrom(ctx)
	if f == nil {
		if f = fs.asker(ctx); f == nil {
			return &sdk.ElicitResult{Action: "decline"}, nil
		}
		defer fs.answered(f)
	}
	return f.ask(ctx, req.Params)
}

// ask shows a form until it is answered, the flight ends or the server, through
// wanted, withdraws it.
func (f *flight) ask(wanted context.Context, params *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	if f.call == nil || f.call.Fill == nil {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	form := tools.Form{From: f.server, Text: params.Message, URL: params.URL}
	if form.URL != "" && !isWebAddress(form.URL) {
		return nil, errors.New("only an http or https address can be shown")
	}
	if params.RequestedSchema != nil {
		form.Schema, _ = json.Marshal(params.RequestedSchema) // It came as JSON.
	}
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	defer context.AfterFunc(wanted, cancel)()
	// The time that a person takes is not the server's.
	if f.clock.Stop() {
		defer f.clock.Reset(f.limit)
	}

	answer, err := f.call.Fill(ctx, form)
	if ctx.Err() != nil {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	} else if err != nil || !answer.Accepted {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	result := &sdk.ElicitResult{Action: "accept"}
	if form.URL == "" && len(answer.Values) > 0 {
		if err := json.Unmarshal(answer.Values, &result.Content); err != nil {
			return nil, fmt.Errorf("the form's values are not a JSON object: %w", err)
		}
	}
	return result, nil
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
