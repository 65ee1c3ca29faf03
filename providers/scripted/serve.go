package scripted

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"reasonix/providers"
)

func listModels(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}]}`, Name)
}

func (m *Model) complete(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil {
		return
	}
	request, err := parseRequest(incoming.Header, body)
	reply := m.admit(&request, err)(request)
	reply.Calls = m.identify(reply)
	writes := reply.Raw
	w.Header().Set("Content-Type", "text/event-stream")
	if reply.Status != 0 && reply.Status != http.StatusOK {
		w.Header().Set("Content-Type", "application/json")
		writes = []string{`{"error":{"type":"error","message":` + encode(reply.Text) + `}}`}
	} else if writes == nil {
		writes = events(request, reply)
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	for i, data := range writes {
		if reply.Hold != nil && i == min(reply.Hold.after, len(writes)-1) {
			m.wait(reply.Hold, incoming)
		}
		io.WriteString(w, data)
		if reply.Raw != nil || reply.Hold != nil || reply.Cut {
			w.(http.Flusher).Flush()
		}
	}
	if reply.Cut {
		panic(http.ErrAbortHandler)
	}
}

// admit judges, bills and records a request, and returns who answers it.
func (m *Model) admit(r *Request, unreadable error) func(Request) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	refuse := func(why string) func(Request) Reply {
		return func(Request) Reply { return Reply{Status: http.StatusBadRequest, Text: why} }
	}
	if err := cmp.Or(unreadable, m.object(*r)); err != nil {
		m.t.Errorf("the scripted model refused a request: %v", err)
		return refuse(err.Error())
	}
	if refusal := m.limits.refusal(*r); refusal.Status != 0 {
		m.refusals++
		return func(Request) Reply { return refusal }
	}
	if r.Tokens = tokens(r); r.Tokens > m.window {
		m.overflows++
		return refuse(fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens.", m.window, r.Tokens))
	}
	if r.Tokens+r.MaxTokens > m.window {
		m.refusals++
		return refuse(fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens (%d in the messages, %d in the completion).",
			m.window, r.Tokens+r.MaxTokens, r.Tokens, r.MaxTokens))
	}
	if m.cache.bill(r); m.limits.CutAt > 0 && r.Tokens > m.limits.CutAt {
		r.Tokens, r.Cached = m.limits.CutAt, 0
	}
	r.parts = nil
	record, script := &m.requests, m.script
	if r.aside {
		record, script = &m.asides, m.aside
	}
	r.Index = len(*record)
	*record = append(*record, *r)
	return script
}

// identify names a reply's calls, and notes the reasoning that must come back
// with them.
func (m *Model) identify(reply Reply) []providers.ToolCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls := slices.Clone(reply.Calls)
	for i := range calls {
		if calls[i].ID == "" {
			calls[i].ID = "call_" + rand.Text()[:12]
			m.reasoning[calls[i].ID] = reply.Reasoning
		}
	}
	return calls
}

func (m *Model) wait(hold *Hold, incoming *http.Request) {
	hold.reached.fire()
	select {
	case <-hold.released.done:
		return
	case <-incoming.Context().Done():
		hold.dropped.fire()
	case <-m.closed:
	}
	panic(http.ErrAbortHandler)
}

// events renders a reply as one write for each delta and one for the end.
func events(request Request, reply Reply) (writes []string) {
	const event = `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{%s},"finish_reason":%s}]%s}` + "\n\n"
	deltas := func(format, text string) {
		for piece := range slices.Chunk([]rune(text), cmp.Or(reply.Piece, 24)) {
			writes = append(writes, fmt.Sprintf(event, fmt.Sprintf(format, encode(string(piece))), "null", ""))
		}
	}
	if room := bytesPerToken * usualOutput; request.Model == Name && request.MaxTokens == 0 && len(reply.Text) > room {
		reply.Text, reply.Calls, reply.Finish = reply.Text[:room], nil, "length"
	}
	deltas(`"reasoning_content":%s`, reply.Reasoning)
	deltas(`"content":%s`, reply.Text)
	finish, written := "stop", len(reply.Reasoning)+len(reply.Text)
	for i, call := range reply.Calls {
		head := fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]`, i, encode(call.ID), encode(call.Name))
		writes = append(writes, fmt.Sprintf(event, head, "null", ""))
		deltas(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%%s}}]`, i), call.Arguments)
		finish, written = "tool_calls", written+len(call.Name)+len(call.Arguments)
	}
	if reply.Cut {
		return append(writes, "")
	}
	usage := fmt.Sprintf(`,"usage":{"prompt_tokens":%d,"completion_tokens":%d,"prompt_cache_hit_tokens":%d,"prompt_cache_miss_tokens":%d}`,
		request.Tokens, max(1, written/bytesPerToken), request.Cached, request.Tokens-request.Cached)
	return append(writes, fmt.Sprintf(event, "", encode(cmp.Or(reply.Finish, finish)), usage)+"data: [DONE]\n\n")
}
