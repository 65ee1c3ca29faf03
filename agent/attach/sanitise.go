package attach

import (
	"encoding/base64"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// alias is an id in a form that is one segment of an address and nothing more. Left
// as it came, a card named "../../ID/send" would aim its buttons at a local
// conversation.
func alias(id string) string {
	if id != "" && !strings.ContainsFunc(id, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}) {
		return id
	}
	return "_" + base64.RawURLEncoding.EncodeToString([]byte(id))
}

func unalias(segment string) string {
	if encoded, ok := strings.CutPrefix(segment, "_"); ok {
		id, _ := base64.RawURLEncoding.DecodeString(encoded)
		return string(id)
	}
	return segment
}

// maxID is more than any honest id needs.
const maxID = 1024

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

func (s *Server) sanitiseSummary(c catalog.Summary) catalog.Summary {
	c.ID, c.Title, c.Problem, c.Workspace, c.Worktree = s.ref(clip(c.ID, maxID)), clip(c.Title, 300), clip(c.Problem, 1000), clip(c.Workspace, 1000), ""
	c.ProblemPhrase = phrase.Phrase{} // It would get round the bound on Problem.
	if c.Parent != "" {
		c.Parent = s.ref(c.Parent)
	}
	return c
}

// maxListedInState bounds the cards, grants and queued messages on a page.
const maxListedInState = 100

func firstFew[T any](list []T) []T { return slices.Clone(list[:min(len(list), maxListedInState)]) }

func (s *Server) sanitiseState(state conversation.State) conversation.State {
	state.Summary = s.sanitiseSummary(state.Summary)
	state.Pending, state.Grants, state.Queue, state.Todos = firstFew(state.Pending), firstFew(state.Grants), firstFew(state.Queue), firstFew(state.Todos)
	for i := range state.Pending {
		card := &state.Pending[i]
		if card.ID = alias(card.ID); !strings.HasPrefix(card.URL, "https://") && !strings.HasPrefix(card.URL, "http://") {
			card.URL = ""
		}
	}
	for i := range state.Grants {
		state.Grants[i].ID = alias(state.Grants[i].ID)
	}
	for i := range state.Queue {
		state.Queue[i].ID = alias(state.Queue[i].ID)
	}
	return state
}

// sanitiseEvent takes out what points at files on the server, which are not fetched.
func (s *Server) sanitiseEvent(payload event.Payload) event.Payload {
	named := func(text string, files []event.Attachment) string {
		for _, file := range firstFew(files) {
			text += "\n[" + clip(file.Name, 200) + "]"
		}
		return text
	}
	switch p := payload.(type) {
	case event.Prefix, event.Note, event.Queued, event.Unknown:
		// No page shows these.
		return event.Unknown{Kind: p.Type()}
	case event.User:
		p.Text, p.Attachments, p.Prompt = named(p.Text, p.Attachments), nil, ""
		return p
	case event.Assistant:
		p.Opaque = nil
		return p
	case event.ToolResult:
		if p.Text, p.Attachments = named(p.Text, p.Attachments), nil; p.Detail != nil {
			p.Detail.Whole = ""
		}
		return p
	case event.Notice:
		if p.Kept != "" {
			// Its button would restore an entry of this server's.
			p.Kept, p.Phrase = "", phrase.Phrase{}
		}
		return p
	case event.Returned:
		if p.Child.ID != "" {
			p.Child.ID = s.ref(p.Child.ID)
		}
		return p
	case event.Spawned:
		p.Child.ID = s.ref(p.Child.ID)
		return p
	}
	return payload
}
