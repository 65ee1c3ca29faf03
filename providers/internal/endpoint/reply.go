package endpoint

import (
	"crypto/rand"
	"slices"

	"reasonix/providers"
	"reasonix/providers/internal/wire"
)

// Reply is a model's answer as far as it has arrived. Text goes out at once;
// calls wait for a proper end, so that half a call never runs.
type Reply struct {
	Finish providers.Finish
	Usage  *providers.Usage
	Opaque *providers.Opaque
	// Complete is set once the model has said why it stopped, and Ended once no
	// event can follow.
	Complete, Ended bool

	// sent holds the calls as they came.
	calls, sent []providers.ToolCall
	taken       map[string]bool
	history     []*providers.Message
	out         chan<- providers.Chunk
	gone        <-chan struct{}
}

// Text passes on a piece of the answer.
func (r *Reply) Text(piece string) {
	if piece != "" {
		r.emit(providers.Chunk{Type: providers.ChunkText, Text: piece})
	}
}

// Reasoning passes on a piece of the model's thinking.
func (r *Reply) Reasoning(piece string) {
	if piece != "" {
		r.emit(providers.Chunk{Type: providers.ChunkReasoning, Text: piece})
	}
}

// Draft passes on a piece of a call, which shows that the model is at work.
func (r *Reply) Draft(piece string) {
	if piece != "" {
		r.emit(providers.Chunk{Type: providers.ChunkDraft, Text: piece})
	}
}

// Call adds a call, after Finish is known. It returns the call's id, which is
// the server's own unless that is missing or already used in the conversation.
// A call that a gateway delivers twice under one id is added once.
func (r *Reply) Call(id, name, arguments string) string {
	sent := providers.ToolCall{ID: id, Name: name, Arguments: arguments}
	for i, earlier := range slices.Backward(r.sent) {
		if earlier == sent && id != "" {
			return r.calls[i].ID
		} else if earlier.ID == id {
			break // this server gives different calls one id
		}
	}
	r.sent = append(r.sent, sent)
	if r.taken == nil {
		r.taken = map[string]bool{"": true}
		for _, m := range r.history {
			for _, call := range m.ToolCalls {
				r.taken[call.ID] = true
			}
		}
	}
	if r.taken[id] {
		id = "call_" + rand.Text()
	}
	r.taken[id] = true
	// At the length limit, no arguments means that they were cut off.
	if wire.Blank(arguments) && r.Finish == providers.FinishStop {
		arguments = "{}"
	}
	r.calls = append(r.calls, providers.ToolCall{ID: id, Name: name, Arguments: arguments})
	return id
}

func (r *Reply) conclude(err error) {
	if err != nil {
		r.emit(providers.Chunk{Type: providers.ChunkError, Err: err})
		return
	}
	for i := range r.calls {
		r.emit(providers.Chunk{Type: providers.ChunkToolCall, Call: &r.calls[i]})
	}
	r.emit(providers.Chunk{Type: providers.ChunkDone, Finish: r.Finish, Usage: r.Usage, Opaque: r.Opaque})
}

// emit drops everything once the consumer has gone, so that a ChunkDone never
// follows a gap.
func (r *Reply) emit(chunk providers.Chunk) {
	select {
	case <-r.gone:
		return
	default:
	}
	select {
	case r.out <- chunk:
	case <-r.gone:
	}
}
