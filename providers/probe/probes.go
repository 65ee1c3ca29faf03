package probe

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"

	"reasonix/providers"
)

// All lists the probes, the most basic first.
var All = []Probe{
	{"a reply, with its counts", replies},
	{"a call, and its result", calls},
	{"another model's history", takesForeignHistory},
	{"a step and a summary hit the cache", caches},
	{"every effort", takesEfforts},
	{"an image", takesAnImage},
	{"a wrong key is seen as one", refusesAWrongKey},
	{"an overflow is seen as one", overflows},
}

const greeting = "Say hello, and use no tool."

func replies(ctx context.Context, c client) error {
	reply, usage, err := c.ask(ctx, request(user(greeting)))
	if err == nil && (reply.Content == "" && reply.ToolCalls == nil || usage.Prompt == 0 || usage.Completion == 0) {
		return fmt.Errorf("it said %q, and counted %+v", reply.Content, usage)
	}
	return err
}

// calls also passes the reply's reasoning back, signed or not.
func calls(ctx context.Context, c client) error {
	req := request(user("Read a.txt with the tool, and tell me the word in it."))
	reply, _, err := c.ask(ctx, req)
	if err != nil {
		return err
	}
	if len(reply.ToolCalls) == 0 {
		return fmt.Errorf("it made no call, and said %.200q", reply.Content)
	}
	req.Messages = append(req.Messages, reply)
	for _, call := range reply.ToolCalls {
		var args struct{ Path string }
		if json.Unmarshal([]byte(call.Arguments), &args); call.Name != "read_file" || args.Path == "" {
			return fmt.Errorf("the call is %+v", call)
		}
		req.Messages = append(req.Messages, result(call, "quince"))
	}
	if reply, _, err = c.ask(ctx, req); err == nil && !strings.Contains(strings.ToLower(reply.Content), "quince") {
		return fmt.Errorf("after the result it said %.200q", reply.Content)
	}
	return err
}

// takesForeignHistory sends a call with another vendor's id and no reasoning, and notes
// that follow a result, as after a change of model.
func takesForeignHistory(ctx context.Context, c client) error {
	call := providers.ToolCall{ID: "functions.read_file:0", Name: "read_file", Arguments: `{"path":"a.txt"}`}
	_, _, err := c.ask(ctx, request(user("Read a.txt."), &providers.Message{Role: providers.RoleAssistant, ToolCalls: []providers.ToolCall{call}},
		result(call, "quince"), user("The date has changed."), user(greeting)))
	return err
}

func caches(ctx context.Context, c client) error {
	// Some cache nothing under 4,096 tokens. The random start rules out an earlier run's hits.
	req := request(user(rand.Text() + strings.Repeat(" Take no notice of this line.", 700) + "\n" + greeting))
	var before providers.Usage
	for _, purpose := range []string{"", "", "summary"} {
		req.Purpose = purpose
		reply, usage, err := c.ask(ctx, req)
		if err != nil {
			return err
		}
		if usage.CacheHit < before.Prompt*8/10 || usage.Prompt == 0 {
			return fmt.Errorf("after a prompt of %d tokens, the next (purpose %q) hit %d", before.Prompt, purpose, usage.CacheHit)
		}
		before, req.Messages = usage, append(req.Messages, reply)
		for _, call := range reply.ToolCalls {
			req.Messages = append(req.Messages, result(call, "quince"))
		}
		req.Messages = append(req.Messages, user(greeting))
	}
	return nil
}

func takesEfforts(ctx context.Context, c client) (err error) {
	for _, effort := range providers.Efforts {
		req := request(user(greeting))
		req.Effort = effort
		if _, _, refused := c.ask(ctx, req); refused != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", effort, refused))
		}
	}
	return err
}

func takesAnImage(ctx context.Context, c client) error {
	if !c.target.Vision {
		return ErrSkipped
	}
	var file bytes.Buffer
	png.Encode(&file, image.NewGray(image.Rect(0, 0, 256, 256)))
	reply, _, err := c.ask(ctx, request(user("What colour is this image? Use no tool.", providers.Image{MediaType: "image/png", Data: file.Bytes()})))
	if err == nil && !strings.Contains(strings.ToLower(reply.Content), "black") {
		return fmt.Errorf("of a black square it said %.200q", reply.Content)
	}
	return err
}

func refusesAWrongKey(ctx context.Context, c client) error {
	if c.target.APIKey == "" {
		return ErrSkipped
	}
	c.target.APIKey = "sk-not-a-key"
	return refusedAs(providers.FaultAuth, Probe{run: replies}.Run(ctx, c.target))
}

// overflows runs only where the window is small, since a prompt that is accepted is paid for.
func overflows(ctx context.Context, c client) error {
	const small = 65_536
	listed, _ := c.Provider.(providers.Lister).Models(ctx)
	for _, model := range listed {
		if (model.ID == c.target.Model || len(listed) == 1) && 0 < model.Window && model.Window <= small {
			_, _, err := c.ask(ctx, request(user(strings.Repeat("a b ", model.Window))))
			return refusedAs(providers.FaultOverflow, err)
		}
	}
	return ErrSkipped
}
