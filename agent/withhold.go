package agent

import (
	"slices"

	"reasonix/agent/internal/schema"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/picture"
)

// What the model reads in place of what is withheld.
const (
	withheldResult  = "[This result is withheld: the model's provider refused a request that held it. The call did run. Do not repeat it; do without, or tell the user.]"
	withheldMessage = "[This message is withheld: the model's provider refused a request that held it.]"
	withheldImages  = "\n[The images are withheld: the model's provider refused a request that held them.]"
)

// withheld returns the entries as Withheld events leave them, without changing the given ones.
func withheld(entries []entry, changes ...event.Withheld) []entry {
	entries = slices.Clone(entries)
	for _, w := range changes {
		for i, e := range entries {
			if slices.Contains(w.Events, e.id) {
				entries[i].message = without(e.message, w)
				entries[i].withheld = e.withheld || w.Part == event.PartContent
			}
		}
	}
	return entries
}

func without(m *providers.Message, w event.Withheld) *providers.Message {
	left := &providers.Message{Role: m.Role, Content: m.Content, ToolCallID: m.ToolCallID, Name: m.Name, IsError: m.IsError}
	switch {
	case w.Part == event.PartImages:
		left.Content += withheldImages
	case w.Part == event.PartPixels:
		for _, image := range m.Images {
			if fitted, err := picture.Fit(image.Data, w.Side); err == nil {
				left.Images = append(left.Images, fitted.Image)
			}
		}
	case m.Role == providers.RoleTool:
		left.Content = withheldResult
	default:
		left.Content = withheldMessage
		for _, call := range m.ToolCalls {
			left.ToolCalls = append(left.ToolCalls, providers.ToolCall{ID: call.ID, Name: call.Name, Arguments: "{}"})
		}
	}
	return left
}

// withheldTools returns the tools as a Withheld event leaves them.
func withheldTools(tools []providers.ToolSchema, w event.Withheld) (left []providers.ToolSchema) {
	for _, tool := range tools {
		switch {
		case !slices.Contains(w.Tools, tool.Name):
		case w.Part == event.PartTools:
			continue
		default:
			tool.Parameters = schema.Simplify(tool.Parameters)
		}
		left = append(left, tool)
	}
	return left
}
