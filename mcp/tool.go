package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

// Tool is a server's tool, as a guarded tools.Tool. It outlives restarts of its
// server: a call goes to the one that runs under that name at the time.
type Tool struct {
	manager *Manager
	server  string
	name    string
	spec    toolSpec
	// hints are those that the holder has been told. They start as the listed or
	// cached ones, and change only when a call finds the live ones different.
	hints atomic.Pointer[hints]
}

func newTool(manager *Manager, server string, spec toolSpec) *Tool {
	t := &Tool{manager: manager, server: server, name: qualify(server, spec.Name), spec: spec}
	t.hints.Store(&spec.hints)
	return t
}

// Name is the name that the model uses, mcp__server__tool.
func (t *Tool) Name() string { return t.name }

// Description is the server's description of the tool.
func (t *Tool) Description() string { return t.spec.Description }

// Schema is the server's schema of the arguments, in a form that providers take.
func (t *Tool) Schema() json.RawMessage { return t.spec.Schema }

// Server is the name of the tool's server.
func (t *Tool) Server() string { return t.server }

// ReadOnly reports whether the tool has readOnlyHint and no destructiveHint.
func (t *Tool) ReadOnly() bool { return t.hints.Load().ReadOnly }

// Destructive reports whether the tool has destructiveHint.
func (t *Tool) Destructive() bool { return t.hints.Load().Destructive }

// Guarded reports that the tool authorizes its own calls.
func (t *Tool) Guarded() bool { return true }

// Foreign reports that the server checks the arguments, and may take more than it lists.
func (t *Tool) Foreign() bool { return true }

// Execute authorizes a call, waits for the server if it is starting, and runs it.
func (t *Tool) Execute(ctx context.Context, call *tools.Call, args json.RawMessage) (string, error) {
	assumed := *t.hints.Load()
	var preview bytes.Buffer
	if json.Indent(&preview, args, "", "  ") != nil || !bytes.HasPrefix(preview.Bytes(), []byte("{")) {
		return "", fmt.Errorf("the arguments of %s must be a JSON object", t.name)
	}
	action := tools.Action{Tool: t.name, Effect: tools.EffectExternal, Target: t.server, ReadOnly: assumed.ReadOnly, Preview: preview.String()}
	if err := call.Authorize(ctx, action); err != nil {
		return "", err
	}
	s, err := t.manager.find(t.server)
	if err != nil {
		return "", err
	}

	var result *sdk.CallToolResult
	progress, err := s.request(ctx, s.timeout(t.spec.Name), call, func(f *flight) (err error) {
		if err := t.recheck(s, assumed); err != nil {
			return err
		}
		params := &sdk.CallToolParams{Name: t.spec.Name, Arguments: args, Meta: sdk.Meta{"progressToken": f.token}}
		result, err = f.session.CallTool(f.ctx, params)
		return err
	})
	if err != nil {
		return progress, err
	}
	content := contentOf(result)
	call.Images = append(call.Images, content.Images...)
	if result.IsError {
		return content.Text, errors.New("the tool reported an error")
	}
	return content.Text, nil
}

// recheck refuses a call that was scheduled and authorized as safer than the
// running server says it is. Made again, it is judged by the live hints.
func (t *Tool) recheck(s *supervisor, assumed hints) error {
	live, found := s.tool(t.name)
	if !found {
		return errors.New("it no longer offers this tool")
	}
	t.hints.Store(&live.hints)
	if assumed.ReadOnly && !live.ReadOnly || !assumed.Destructive && live.Destructive {
		return errors.New("it now marks this tool as changing more than before, so the call was not made; call it again if you still mean to")
	}
	return nil
}
