package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

// object says why a paid endpoint would refuse a request, if it would.
func (m *Model) object(r Request) error {
	if len(r.Messages) == 0 {
		return errors.New("there are no messages")
	}
	if r.MaxTokens < 0 || r.MaxTokens > mostOutput {
		return fmt.Errorf("the valid range of max_tokens is [1, %d]", mostOutput)
	}
	if r.Model == Name && !slices.Contains([]string{"", "low", "high", "max"}, r.Effort) {
		return fmt.Errorf("the reasoning_effort %q is unknown", r.Effort)
	}
	offered := map[string]bool{}
	for _, tool := range r.Tools {
		if !toolName().MatchString(tool.Name) || offered[tool.Name] {
			return fmt.Errorf("the tool name %q is invalid or repeated", tool.Name)
		}
		offered[tool.Name] = true
	}
	open := map[string]bool{}
	for i, message := range r.Messages {
		if err := m.objectTo(message, open); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	if len(open) > 0 {
		return errors.New("the last calls have no results")
	}
	if m.limits.AnyImage {
		return nil
	}
	return objectToImages(r)
}

// objectTo checks one message, given the calls that still wait for a result.
func (m *Model) objectTo(message Message, open map[string]bool) error {
	switch {
	case message.Role == "tool" && !open[message.CallID]:
		return fmt.Errorf("the result for %q answers no open call", message.CallID)
	case message.Role == "tool":
		delete(open, message.CallID)
		return nil
	case len(open) > 0:
		return errors.New("a call before it has no result")
	case message.Text == "" && len(message.Calls)+len(message.Images) == 0:
		return errors.New("it is empty")
	}
	for _, call := range message.Calls {
		var fields map[string]json.RawMessage
		switch thought := m.reasoning[call.ID]; {
		case call.ID == "" || open[call.ID]:
			return fmt.Errorf("the call id %q is empty or repeated", call.ID)
		case json.Unmarshal([]byte(call.Arguments), &fields) != nil || fields == nil:
			return fmt.Errorf("the arguments %q are not a JSON object", call.Arguments)
		case thought != "" && thought != message.Reasoning:
			return errors.New("its reasoning_content must be passed back unchanged")
		}
		open[call.ID] = true
	}
	return nil
}
