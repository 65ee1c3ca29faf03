package openai

import (
	"cmp"
	"encoding/json"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// decoder reads one reply.
type decoder struct {
	model string
	mould mould
	think thinkTags
	calls assembly
	kept  kept
}

func (d *decoder) Event(data []byte, reply *endpoint.Reply) error {
	if piece, ok := d.mould.fit(data); ok {
		return d.add(&piece, reply)
	}
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if endpoint.Present(c.Error) || c.Choices == nil && endpoint.Present(c.Message) {
		return endpoint.ErrReported
	}
	reply.Usage = cmp.Or(c.usage(), reply.Usage)
	if len(c.Choices) == 0 {
		return endpoint.ErrKeepAlive
	}
	first := &c.Choices[0]
	if endpoint.Present(first.Error) {
		return endpoint.ErrReported
	}
	piece := cmp.Or(first.Delta, first.Message, &delta{})
	err := d.add(piece, reply)
	switch first.Finish {
	case "":
		if c.usage() == nil {
			d.mould.cast(data, piece)
		}
		return err
	case "error", "network_error", "insufficient_system_resource", "abort", "aborted":
		return endpoint.ErrReported
	case "length", "max_tokens", "model_length", "model_context_window_exceeded":
		reply.Finish = providers.FinishLength
	case "content_filter", "sensitive":
		reply.Finish = providers.FinishFiltered
	}
	reply.Complete = true
	return nil
}

// add takes in a delta, which is a keep-alive if it holds nothing.
func (d *decoder) add(piece *delta, reply *endpoint.Reply) error {
	// A server that fills both fields puts the same text in each.
	reasoning := cmp.Or(piece.ReasoningContent, piece.Reasoning, piece.Content.thinking)
	if piece.Reasoning != "" && piece.ReasoningContent == "" {
		d.kept.ShortField = true
	}
	reply.Reasoning(reasoning)
	text := piece.Content.text + piece.Refusal
	d.think.write(text, reply)
	d.kept.Details = append(d.kept.Details, piece.Details...)
	for _, call := range piece.ToolCalls {
		d.calls.add(call)
		reply.Draft(call.Function.Name + string(call.Function.Arguments))
	}
	if len(reasoning)+len(text)+len(piece.Details)+len(piece.ToolCalls) == 0 {
		return endpoint.ErrKeepAlive
	}
	return nil
}

func (d *decoder) End(reply *endpoint.Reply) {
	d.think.flush(reply)
	d.kept.Details = joinDetails(d.kept.Details)
	d.kept.Extras = map[string]json.RawMessage{}
	for _, call := range d.calls.whole() {
		id := reply.Call(call.id, call.name, call.written())
		if endpoint.Present(call.extra) {
			d.kept.Extras[id] = call.extra
		}
	}
	if data := wire.JSON(d.kept); endpoint.Present(data) {
		reply.Opaque = &providers.Opaque{Kind: kind, Model: d.model, Data: data}
	}
}
