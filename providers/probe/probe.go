// Package probe is the part of the providers' conformance suite that needs no hold
// over the server, and so can run against a real one. Each probe makes a few short requests.
package probe

import (
	"context"
	"errors"
	"fmt"

	"reasonix/providers"
)

// Target is a model to probe.
type Target struct {
	Kind string
	providers.Config
	// Counted hears the usage of each reply.
	Counted func(providers.Usage)
}

// Probe is one thing that Reasonix relies on a server for.
type Probe struct {
	Name string
	run  func(context.Context, client) error
}

// ErrSkipped says that a probe does not apply to a target.
var ErrSkipped = errors.New("does not apply")

// Run tries a probe on a client of its own, which has learnt nothing from the others.
func (p Probe) Run(ctx context.Context, target Target) error {
	provider, err := providers.New(target.Kind, target.Config)
	if err != nil {
		return err
	}
	return p.run(ctx, client{provider, target})
}

type client struct {
	providers.Provider
	target Target
}

// ask returns a whole reply as the message that would go back.
func (c client) ask(ctx context.Context, req providers.Request) (*providers.Message, providers.Usage, error) {
	chunks, err := c.Stream(ctx, req)
	if refusedAs(providers.FaultStream, err) == nil {
		// The server closed a kept connection, which the loop would retry too.
		chunks, err = c.Stream(ctx, req)
	}
	if err != nil {
		return nil, providers.Usage{}, err
	}
	reply := &providers.Message{Role: providers.RoleAssistant}
	var usage providers.Usage
	err = errors.New("the stream never ended")
	for chunk := range chunks {
		switch chunk.Type {
		case providers.ChunkText:
			reply.Content += chunk.Text
		case providers.ChunkReasoning:
			reply.Reasoning += chunk.Text
		case providers.ChunkToolCall:
			reply.ToolCalls = append(reply.ToolCalls, *chunk.Call)
		case providers.ChunkError:
			err = chunk.Err
		case providers.ChunkDone:
			if reply.Opaque, err = chunk.Opaque, nil; chunk.Usage != nil {
				usage = *chunk.Usage
				c.target.Counted(usage)
			}
			if chunk.Finish != providers.FinishStop {
				err = fmt.Errorf("the reply ended as %q", chunk.Finish)
			}
		}
	}
	return reply, usage, err
}

func user(text string, images ...providers.Image) *providers.Message {
	return &providers.Message{Role: providers.RoleUser, Content: text, Images: images}
}

func result(call providers.ToolCall, text string) *providers.Message {
	return &providers.Message{Role: providers.RoleTool, ToolCallID: call.ID, Name: call.Name, Content: text}
}

// request offers one tool, as every step does.
func request(messages ...*providers.Message) providers.Request {
	return providers.Request{System: "Be brief.", Messages: messages, CacheKey: "probe", Tools: []providers.ToolSchema{{
		Name: "read_file", Description: "Read a file.", Parameters: []byte(`{"type":"object","required":["path"],"properties":{"path":{"type":"string"}}}`),
	}}}
}

// refusedAs says what is wrong with an error that should be a fault.
func refusedAs(fault providers.Fault, err error) error {
	if refusal, ok := errors.AsType[*providers.Error](err); ok && refusal.Fault == fault {
		return nil
	} else if err == nil {
		return errors.New("the request was accepted")
	}
	return fmt.Errorf("not seen as %s: %w", fault, err)
}
