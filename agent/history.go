package agent

import (
	"cmp"
	"io"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace/skills"
	"reasonix/providers"
)

// History is the model's view of a log. It is a pure fold of the events, so a
// restart rebuilds the very same prefix.
type History struct {
	log *store.Log
	// folded is the number of the last event taken in.
	folded int

	system  string
	tools   []providers.ToolSchema
	entries []entry
	// size is the bytes of the entries, kept as they come so that a fold stays linear.
	size    int
	callIDs map[string]bool

	// tokensPerByte is measured by the provider's count of the last step or overflow.
	tokensPerByte float64
	cache         cacheWatch
	// steps counts the replies of the running turn.
	steps int
	// heard is the number of the user's latest message.
	heard int
	// accepted is the number of the last step's bill: the provider took all before it.
	// stuck is set when a turn has since ended in a refusal that gave no reason.
	accepted int
	stuck    bool
	// summaryFailedAt is the prompt's size in tokens when a summary last failed.
	summaryFailedAt int
}

// NewHistory returns the history of a log. It outlasts turns, which so fold only what is new.
func NewHistory(log *store.Log) *History { return &History{log: log} }

// entry is one message, with the number of the event that it came from.
type entry struct {
	seq int
	// id is seq, but for a summary, which stands where the last event that it replaced did.
	id int
	// asked marks the user's own words, and summary what stands for earlier work.
	asked, summary bool
	// topic is the name of a standing note.
	topic string
	// skill is the name of the skill whose instructions it holds.
	skill    string
	withheld bool
	message  *providers.Message
}

func (e entry) isReply() bool   { return e.message.Role == providers.RoleAssistant }
func (e entry) isResult() bool  { return e.message.Role == providers.RoleTool }
func (e entry) hasImages() bool { return len(e.message.Images) > 0 }

// isFresh reports whether no provider has accepted an entry yet.
func (h *History) isFresh(e entry) bool { return e.id > h.accepted }

func (h *History) catchUp() {
	events := h.log.Since(h.folded)
	rewound := false
	for _, e := range events {
		h.cache.apply(e)
		rewound = rewound || event.Is[event.Rewound](e)
	}
	h.folded += len(events)
	if rewound {
		h.entries, h.size, events = nil, 0, event.Visible(h.log.Since(0)[:h.folded])
	}
	for _, e := range events {
		h.apply(e, !rewound)
	}
}

// apply takes in one event. Requests that survived a rewind were made of another
// history, and so are no measure of this one.
func (h *History) apply(e event.Event, measure bool) {
	switch p := e.Payload.(type) {
	case event.Prefix:
		h.system, h.tools = p.System, p.Tools
	case event.User:
		h.heard = e.Seq
		h.add(entry{seq: e.Seq, asked: true, skill: skills.NameIn(p.Prompt)}, &providers.Message{Role: providers.RoleUser, Content: cmp.Or(p.Prompt, p.Text), Images: h.images(p.Attachments)})
	case event.Note:
		h.add(entry{seq: e.Seq, topic: p.Topic}, &providers.Message{Role: providers.RoleUser, Content: hostNote(p.Text), Images: h.images(p.Attachments)})
	case event.Ran:
		h.add(entry{seq: e.Seq}, &providers.Message{Role: providers.RoleUser, Content: hostNote(ranNote(p))})
	case event.Assistant:
		h.addReply(e.Seq, p)
	case event.ToolResult:
		h.addResult(e.Seq, p)
	case event.Compacted:
		h.entries = compacted(h.entries, e.Seq, p)
		h.size, h.summaryFailedAt = sizeOf(h.entries), 0
	case event.Withheld:
		h.entries, h.tools = withheld(h.entries, p), withheldTools(h.tools, p)
		h.size = sizeOf(h.entries)
	case event.Billed:
		if p.Request.Purpose != event.ForStep {
			return
		}
		h.accepted, h.stuck = e.Seq, false
		if h.steps++; measure && p.Request.Usage.Prompt > 0 && !p.Request.Estimated {
			// The bounds keep a server that counts only uncached tokens from hiding growth.
			h.tokensPerByte = min(max(float64(p.Request.Usage.Prompt)/float64(h.prefixBytes()+h.size), 1.0/6), 1)
		}
	case event.TurnEnd:
		h.steps, h.stuck = 0, p.Code == string(providers.FaultRequest)
	case event.Rewound:
		h.steps = 0
	}
}

func hostNote(text string) string { return "<system-note>\n" + text + "\n</system-note>" }

func (h *History) add(added entry, message *providers.Message) {
	added.id, added.message = added.seq, message
	h.entries = append(h.entries, added)
	h.size += messageBytes(message)
}

func (h *History) addReply(seq int, e event.Assistant) {
	if strings.TrimSpace(e.Text) == "" && len(e.Calls) == 0 {
		return
	}
	if h.callIDs == nil {
		h.callIDs = map[string]bool{}
	}
	for _, call := range e.Calls {
		h.callIDs[call.ID] = true
	}
	h.add(entry{seq: seq}, &providers.Message{Role: providers.RoleAssistant, Content: e.Text, Reasoning: e.Reasoning, ToolCalls: e.Calls, Opaque: e.Opaque})
}

// addResult puts a result straight after its call's other results, ahead of any
// note that was logged while the tools ran.
func (h *History) addResult(seq int, e event.ToolResult) {
	text := cmp.Or(e.Text, "(no output)")
	added := entry{seq: seq}
	if e.Tool == skills.ToolName {
		added.skill = skills.NameIn(text)
	}
	h.add(added, &providers.Message{Role: providers.RoleTool, ToolCallID: e.Call, Name: e.Tool, Content: text, IsError: e.Failed, Images: h.images(e.Attachments)})
	for i := len(h.entries) - 1; i > 0 && h.entries[i-1].message.Role == providers.RoleUser; i-- {
		h.entries[i-1], h.entries[i] = h.entries[i], h.entries[i-1]
	}
}

// images loads an event's pictures. One whose file is gone is left out.
func (h *History) images(attachments []event.Attachment) []providers.Image {
	var images []providers.Image
	for _, attachment := range attachments {
		if !attachment.IsImage() {
			continue
		}
		if f, err := h.log.OpenBlob(attachment.Blob); err == nil {
			if data, err := io.ReadAll(f); err == nil {
				images = append(images, providers.Image{MediaType: attachment.MediaType, Data: data})
			}
			f.Close()
		}
	}
	return images
}

func (h *History) request(model Model) providers.Request {
	return h.requestOf(model, h.entries)
}

func (h *History) requestOf(model Model, entries []entry) providers.Request {
	messages := make([]*providers.Message, len(entries), len(entries)+1)
	for i, e := range entries {
		messages[i] = e.message
	}
	return providers.Request{
		System: h.system, Tools: h.tools, Messages: messages,
		Temperature: model.Temperature, Effort: model.Effort, CacheKey: h.log.Meta().ID, Tokens: h.toTokens(h.prefixBytes() + sizeOf(entries)),
	}
}
