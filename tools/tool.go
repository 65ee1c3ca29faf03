// Package tools defines what the model can call: the Tool interface, the
// registry that a conversation is offered, and the Call through which a running
// tool asks for permission and reports more than text. Implementations live in
// subpackages. Those without state register themselves in init.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
)

// Tool is one capability offered to the model.
type Tool interface {
	Name() string
	Description() string
	Schema() json.RawMessage
	// ReadOnly tools change nothing, so they may run side by side.
	ReadOnly() bool
	// Execute runs one call, with arguments from Prepare. An error goes back to the
	// model, after whatever text is returned with it.
	Execute(ctx context.Context, call *Call, args json.RawMessage) (string, error)
}

// Spec describes a tool made by New.
type Spec struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema   string
	ReadOnly bool
	// Guarded promises that the tool calls Call.Authorize before it acts, with
	// its real target. Other tools are authorized by name before they start.
	Guarded bool
	// Path names the argument that is a path, if one is, and Paged says that a line
	// number after it stands for offset and limit. See Prepare.
	Path  string
	Paged bool
}

// New makes a tool from a function of its decoded arguments.
func New[Args any](spec Spec, run func(context.Context, *Call, Args) (string, error)) Tool {
	return &funcTool{spec, func(ctx context.Context, call *Call, raw json.RawMessage) (string, error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return "", fmt.Errorf("%s was not run: %w", spec.Name, err)
		}
		return run(ctx, call, args)
	}}
}

// Guarded reports whether t authorizes its own actions; see Spec.Guarded.
func Guarded(t Tool) bool {
	g, ok := t.(interface{ Guarded() bool })
	return ok && g.Guarded()
}

type funcTool struct {
	spec Spec
	run  func(context.Context, *Call, json.RawMessage) (string, error)
}

func (t *funcTool) Name() string            { return t.spec.Name }
func (t *funcTool) Description() string     { return t.spec.Description }
func (t *funcTool) Schema() json.RawMessage { return json.RawMessage(t.spec.Schema) }
func (t *funcTool) ReadOnly() bool          { return t.spec.ReadOnly }
func (t *funcTool) Guarded() bool           { return t.spec.Guarded }

func (t *funcTool) Execute(ctx context.Context, call *Call, args json.RawMessage) (string, error) {
	return t.run(ctx, call, args)
}
