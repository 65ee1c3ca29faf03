package anthropic

import (
	"encoding/json"
	"errors"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

// growing is a block that is still arriving.
type growing struct {
	start     piece
	length    int    // of its text
	body      []byte // its thinking or its arguments
	signature []byte
}

// decoder reads one reply.
type decoder struct {
	model   string
	signs   bool // whether the model refuses thinking without a signature
	blocks  []*growing
	byIndex map[int]*growing
	usage   usage
	// The shapes of the text and thinking deltas of the block that grew last.
	text, thinking wire.Mould
	last           *growing
}

func (d *decoder) Event(data []byte, reply *endpoint.Reply) error {
	if text, ok := d.text.Fit(data); ok {
		d.last.add(piece{Text: text}, reply)
		return nil
	}
	if text, ok := d.thinking.Fit(data); ok {
		d.last.add(piece{Thinking: text}, reply)
		return nil
	}
	d.text, d.thinking = wire.Mould{}, wire.Mould{}
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	if e.Type == "error" || endpoint.Present(e.Error) {
		return endpoint.ErrReported
	}
	switch e.Type {
	case "message":
		return d.message(data, reply)
	case "message_start":
		return d.message(e.Message, reply)
	case "content_block_start":
		d.open(e.Index, e.Block, reply)
	case "content_block_delta":
		if d.last = d.byIndex[e.Index]; d.last == nil {
			return errors.New("a delta for no block")
		}
		d.last.add(e.Delta, reply)
		switch e.Delta.Type {
		case "text_delta":
			d.text.Cast(data, `"text":`, e.Delta.Text)
		case "thinking_delta":
			d.thinking.Cast(data, `"thinking":`, e.Delta.Thinking)
		}
	case "message_delta":
		d.usage.update(e.Usage)
		stop(e.Delta.StopReason, reply)
	case "message_stop":
		reply.Ended = true
	default:
		return endpoint.ErrKeepAlive
	}
	return nil
}

func (d *decoder) message(data []byte, reply *endpoint.Reply) error {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return err
	}
	for i, start := range m.Content {
		d.open(i, start, reply)
	}
	d.usage.update(m.Usage)
	stop(m.StopReason, reply)
	return nil
}

func (d *decoder) open(index int, start piece, reply *endpoint.Reply) {
	if d.byIndex == nil {
		d.byIndex = map[int]*growing{}
	}
	b := &growing{start: start}
	d.blocks, d.byIndex[index] = append(d.blocks, b), b
	b.add(start, reply)
}

func (b *growing) add(p piece, reply *endpoint.Reply) {
	reply.Text(p.Text)
	reply.Reasoning(p.Thinking)
	reply.Draft(p.Partial)
	b.length += len(p.Text)
	b.body = append(append(b.body, p.Thinking...), p.Partial...)
	b.signature = append(b.signature, p.Signature...)
}

func stop(reason string, reply *endpoint.Reply) {
	switch reason {
	case "":
		return
	case "max_tokens", "model_context_window_exceeded":
		reply.Finish = providers.FinishLength
	case "refusal":
		reply.Finish = providers.FinishFiltered
	}
	reply.Complete = true
}

type thought struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking"`
	Signature string `json:"signature"`
}

type redacted struct {
	Type string `json:"type"`
	Data string `json:"data"`
}

func (d *decoder) End(reply *endpoint.Reply) {
	var layout wire.Layout
	for _, b := range d.blocks {
		switch b.start.Type {
		case "text":
			layout = append(layout, wire.Slot{Length: b.length})
		case "thinking":
			if len(b.signature) > 0 || !d.signs {
				layout = append(layout, wire.Slot{Reasoning: wire.JSON(thought{b.start.Type, string(b.body), string(b.signature)})})
			}
		case "redacted_thinking":
			layout = append(layout, wire.Slot{Reasoning: wire.JSON(redacted{b.start.Type, b.start.Data})})
		case "tool_use":
			if len(b.body) == 0 && endpoint.Present(b.start.Input) {
				b.body = b.start.Input
			}
			reply.Call(b.start.ID, b.start.Name, string(b.body))
			layout = append(layout, wire.Slot{Call: true})
		}
	}
	reply.Opaque = layout.Opaque(kind, d.model)
	if u := d.usage; u != (usage{}) {
		reply.Usage = &providers.Usage{Prompt: u.Input + u.Hit + u.Write, Completion: u.Output, CacheHit: u.Hit, CacheWrite: u.Write, Reasoning: u.Details.Thinking}
	}
}
