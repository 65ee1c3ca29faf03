package agent

import (
	"encoding/json"
	"fmt"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools"
)

const (
	prunedResult = "[This result was removed to save room. Repeat the call, or search with the history tool, if you need it.]"
	summaryLead  = "Your earlier replies and tool results were replaced by this summary:\n\n"
	skillLead    = "You loaded this skill earlier:\n\n"
)

// compacted returns the entries as a Compacted event numbered seq leaves them,
// without changing the given ones. A stored log must always fold to the same view, so
// every size comes from the event.
func compacted(entries []entry, seq int, e event.Compacted) []entry {
	c := e.Compaction
	if c.Stage == event.Summarise {
		return summarised(entries, seq, e)
	}
	result := make([]entry, len(entries))
	for i, old := range entries {
		result[i] = old
		m := old.message
		if old.seq > c.Through || m.Role != providers.RoleTool && c.Stage != event.Force || slices.Contains(c.Spared, old.id) {
			continue
		}
		if m.Role == providers.RoleAssistant {
			result[i].message = clipReply(m, c.Keep)
			continue
		}
		text, images := m.Content, m.Images
		switch {
		case c.Stage == event.Prune && len(text)+len(images)*imageBytes > len(prunedResult):
			text, images = prunedResult, nil
		case c.Stage != event.Prune && len(text) > c.Keep+c.Keep/4:
			text = tools.Clip(text, c.Keep, " to save room")
		}
		if c.Stage == event.Force && len(images)*imageBytes > c.Keep {
			text, images = fmt.Sprintf("%s\n[%d images were removed to save room.]", text, len(images)), nil
		}
		if text != m.Content {
			result[i].message = &providers.Message{Role: m.Role, Content: text, Images: images, ToolCallID: m.ToolCallID, Name: m.Name, IsError: m.IsError}
		}
	}
	return result
}

// clipReply cuts an overlong reply. Its reasoning stays, which providers want
// back whole, and its calls' arguments remain JSON objects.
func clipReply(m *providers.Message, keep int) *providers.Message {
	cut := &providers.Message{Role: m.Role, Content: m.Content, Reasoning: m.Reasoning, ToolCalls: slices.Clone(m.ToolCalls), Opaque: m.Opaque}
	if len(m.Content) > keep+keep/4 {
		cut.Content = tools.Clip(m.Content, keep, " to save room")
	}
	for i, call := range m.ToolCalls {
		if len(call.Arguments) > 2*keep {
			text, _ := json.Marshal(tools.Clip(call.Arguments, keep, " to save room"))
			cut.ToolCalls[i].Arguments = `{"shortened":` + string(text) + "}"
		}
	}
	if cut.Content == m.Content && slices.Equal(cut.ToolCalls, m.ToolCalls) {
		return m
	}
	return cut
}

// summarised keeps the user's words, the standing notes, the skills in use and the
// earlier summaries, and puts the new summary in place of the rest.
func summarised(entries []entry, seq int, e event.Compacted) []entry {
	latest := map[string]int{}
	for _, old := range entries {
		latest[old.topic] = old.seq
	}
	var before, after []entry
	for _, old := range entries {
		switch {
		case old.seq > e.Compaction.Through:
			after = append(after, old)
		case old.isResult() && slices.Contains(e.Compaction.Spared, old.id):
			// Its call is gone, and a result without one would be refused.
			old.message = &providers.Message{Role: providers.RoleUser, Content: hostNote(skillLead + old.message.Content)}
			before = append(before, old)
		case old.asked, slices.Contains(e.Compaction.Spared, old.id),
			old.summary && !e.Compaction.Merged,
			old.topic != "" && latest[old.topic] == old.seq:
			before = append(before, old)
		}
	}
	summary := entry{seq: e.Compaction.Through, id: seq, summary: true, message: &providers.Message{Role: providers.RoleUser, Content: hostNote(summaryLead + e.Summary)}}
	return append(append(before, summary), after...)
}
