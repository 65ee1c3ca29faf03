package responses

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
	"reasonix/providers/internal/wire"
)

type event struct {
	Type     string          `json:"type"`
	Index    int             `json:"output_index"`
	Delta    string          `json:"delta"`
	Item     *item           `json:"item"`
	Response response        `json:"response"`
	Error    json.RawMessage `json:"error"`
	// Object is set on the whole reply of a server that does not stream.
	Object string `json:"object"`
}

type response struct {
	Status     string  `json:"status"`
	Output     []*item `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage *struct {
		Input        int `json:"input_tokens"`
		Output       int `json:"output_tokens"`
		InputDetails struct {
			Hit   int `json:"cached_tokens"`
			Write int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
}

// decoder reads one reply.
type decoder struct {
	model string
	items map[int]*item
	// Whether any text, and any reasoning, has been passed on.
	spoke, thought bool
}

func (d *decoder) Event(data []byte, reply *endpoint.Reply) error {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	if e.Type == "error" || e.Type == "response.failed" || endpoint.Present(e.Error) {
		return endpoint.ErrReported
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		d.spoke = true
		reply.Text(e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta", "response.reasoning.delta":
		d.thought = true
		reply.Reasoning(e.Delta)
	case "response.reasoning_summary_part.added":
		if d.thought {
			reply.Reasoning("\n\n")
		}
	case "response.output_item.added", "response.output_item.done":
		d.put(e.Index, e.Item)
	case "response.function_call_arguments.delta":
		if call := d.items[e.Index]; call != nil {
			call.streamed = append(call.streamed, e.Delta...)
		}
		reply.Draft(e.Delta)
	case "response.incomplete":
		e.Response.Status = "incomplete"
		fallthrough
	case "response.completed", "response.done":
		return d.finish(e.Response, reply)
	default:
		if e.Object != "response" || json.Unmarshal(data, &e.Response) != nil {
			return endpoint.ErrKeepAlive
		}
		return d.finish(e.Response, reply)
	}
	return nil
}

// put replaces an item with a later, fuller copy. A server that numbers all
// items alike is told by their call ids.
func (d *decoder) put(index int, next *item) {
	if next == nil {
		return
	}
	if old := d.items[index]; old != nil && old.Type == next.Type && (old.CallID == next.CallID || old.CallID == "") {
		next.streamed, next.order = old.streamed, old.order
	} else {
		next.order = len(d.items)
		if old != nil {
			d.items[-1-old.order] = old
		}
	}
	d.items[index] = next
}

func (d *decoder) finish(r response, reply *endpoint.Reply) error {
	switch {
	case r.Status == "failed", r.Status == "cancelled":
		return endpoint.ErrReported
	case r.Incomplete.Reason == "content_filter":
		reply.Finish = providers.FinishFiltered
	case r.Status == "incomplete":
		reply.Finish = providers.FinishLength
	}
	// The final list is the authority, but some gateways leave it empty.
	if len(r.Output) >= len(d.items) {
		clear(d.items)
		for i, output := range r.Output {
			d.put(i, output)
		}
	}
	if u := r.Usage; u != nil {
		reply.Usage = &providers.Usage{Prompt: u.Input, Completion: u.Output, CacheHit: u.InputDetails.Hit, CacheWrite: u.InputDetails.Write, Reasoning: u.OutputDetails.Reasoning}
	}
	reply.Ended = true
	return nil
}

func (d *decoder) End(reply *endpoint.Reply) {
	var layout wire.Layout
	// An id ties an item to the reasoning before it, so it goes back only if
	// that does.
	tied := false
	for _, it := range slices.SortedFunc(maps.Values(d.items), func(a, b *item) int { return a.order - b.order }) {
		slot := wire.Slot{Phase: it.Phase}
		if tied {
			slot.ID = it.ID
		}
		switch it.Type {
		case "reasoning":
			if !d.thought {
				reply.Reasoning(cmp.Or(it.Summary.text(), it.Content.text()))
			}
			if tied = it.Encrypted != "" || len(it.Content) > 0; !tied {
				continue
			}
			slot = wire.Slot{Reasoning: it.raw}
		case "message":
			if !d.spoke {
				reply.Text(it.Content.text())
			}
			slot.Length = len(it.Content.text())
		case "function_call":
			reply.Call(it.CallID, it.Name, cmp.Or(it.Arguments, string(it.streamed)))
			slot.Call = true
		default:
			continue
		}
		layout = append(layout, slot)
	}
	reply.Opaque = layout.Opaque(kind, d.model)
}
