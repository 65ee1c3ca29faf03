package scripted

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"reasonix/providers"
)

var offered = []providers.ToolSchema{{Name: "ls"}}

// ask returns the reply as the next message of a history.
func ask(m *Model, req providers.Request) (*providers.Message, error) {
	chunks, err := m.Provider().Stream(context.Background(), req)
	if err != nil {
		return nil, err
	}
	reply := &providers.Message{Role: providers.RoleAssistant}
	for c := range chunks {
		switch c.Type {
		case providers.ChunkText:
			reply.Content += c.Text
		case providers.ChunkReasoning:
			reply.Reasoning += c.Text
		case providers.ChunkToolCall:
			reply.ToolCalls = append(reply.ToolCalls, *c.Call)
		}
		err = c.Err
	}
	return reply, err
}

func saying(text string) providers.Request {
	return providers.Request{Tools: offered, Messages: []*providers.Message{{Role: providers.RoleUser, Content: text}}}
}

func TestPlaysRecordsAndBills(t *testing.T) {
	m := New(t, Reply{Reasoning: "Look 汉 first.", Calls: []providers.ToolCall{Use("ls", map[string]string{"path": "%s"})}, Piece: 2})
	req := saying(strings.Repeat("word ", 500))
	first, err := ask(m, req)
	if err != nil || first.Reasoning != "Look 汉 first." || first.ToolCalls[0].Arguments != `{"path":"%s"}` {
		t.Fatalf("got %+v, %v", first, err)
	}
	req.Messages = append(req.Messages, first, &providers.Message{Role: providers.RoleTool, ToolCallID: first.ToolCalls[0].ID, Content: "a.go"})
	if second, err := ask(m, req); err != nil || second.Content != "Done." {
		t.Fatalf("got %+v, %v", second, err)
	}
	if r := m.Last(); !r.Extends || r.Cached != m.Requests()[0].Tokens/64*64 || r.Cached == 0 || !slices.Equal(r.Results(), []string{"a.go"}) {
		t.Errorf("extends %v, cached %d, results %q", r.Extends, r.Cached, r.Results())
	}
	req.Purpose = "summary"
	ask(m, req)
	if len(m.Requests()) != 2 || len(m.Asides()) != 1 || m.Asides()[0].Cached == 0 {
		t.Errorf("the aside is not kept apart, or missed the cache")
	}
	ask(m, saying("Something else."))
	if r := m.Last(); r.Extends || r.Cached != 0 {
		t.Errorf("a rewritten history: extends %v, cached %d", r.Extends, r.Cached)
	}
}

func TestFaults(t *testing.T) {
	m := New(t, Reply{Text: "Half", Cut: true}, Reply{Status: 429, Header: http.Header{"Retry-After": {"3"}}})
	m.SetWindow(300)
	for _, want := range []struct {
		prompt string
		providers.Error
	}{
		{"a", providers.Error{Fault: providers.FaultStream}},
		{"a", providers.Error{Fault: providers.FaultRateLimit, RetryAfter: 3e9}},
		{strings.Repeat("a", 2000), providers.Error{Fault: providers.FaultOverflow, Window: 300}},
	} {
		_, err := ask(m, saying(want.prompt))
		if got, ok := errors.AsType[*providers.Error](err); !ok || got.Fault != want.Fault || got.RetryAfter != want.RetryAfter || got.Window != want.Window {
			t.Errorf("got %#v, want %+v", err, want.Error)
		}
	}
	if m.Overflows() != 1 {
		t.Errorf("%d overflows", m.Overflows())
	}
}

func TestHold(t *testing.T) {
	released, abandoned := HoldAfter(1), HoldAfter(0)
	m := New(t, Reply{Text: "abcd", Piece: 2, Hold: released}, Reply{Hold: abandoned})
	chunks, err := m.Provider().Stream(t.Context(), saying("a"))
	if err != nil {
		t.Fatal(err)
	}
	before := <-chunks
	<-released.Reached()
	released.Release()
	if after := <-chunks; before.Text != "ab" || after.Text != "cd" {
		t.Errorf("got %q, then %q", before.Text, after.Text)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-abandoned.Reached(); cancel() }()
	if _, err := m.Provider().Stream(ctx, saying("a")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-abandoned.Dropped()
}

type failures struct {
	testing.TB
	seen chan string
}

func (f failures) Errorf(format string, args ...any) { f.seen <- fmt.Sprintf(format, args...) }

func TestRefusesWhatPaidEndpointsRefuse(t *testing.T) {
	const call = `{"role":"assistant","content":"","tool_calls":[{"id":"a","function":{"name":"ls","arguments":%q}}]}`
	const result = `{"role":"tool","content":"x","tool_call_id":"a"}`
	for want, fields := range map[string]string{
		"no messages":       `"messages":[]`,
		"is empty":          `"messages":[{"role":"assistant","content":""}]`,
		"no open call":      `"messages":[` + result + `]`,
		"have no results":   `"messages":[` + fmt.Sprintf(call, "{}") + `]`,
		"has no result":     `"messages":[` + fmt.Sprintf(call, "{}") + `,{"role":"user","content":"x"}]`,
		"not a JSON object": `"messages":[` + fmt.Sprintf(call, "null") + `,` + result + `]`,
		"passed back":       `"messages":[` + strings.Replace(fmt.Sprintf(call, "{}"), `"a"`, `"thought"`, 1) + `]`,
		"process image":     `"messages":[{"role":"user","content":[{"image_url":{"url":"data:image/png;base64,iVBORw0KGgo="}}]}]`,
		"max_tokens":        `"max_tokens":400000,"messages":[{"role":"user","content":"x"}]`,
		"reasoning_effort":  `"model":"` + Name + `","reasoning_effort":"none","messages":[{"role":"user","content":"x"}]`,
		"tool name":         `"tools":[{"function":{"name":"a.b"}}],"messages":[{"role":"user","content":"x"}]`,
	} {
		f := failures{t, make(chan string, 1)}
		m := New(f)
		m.reasoning["thought"] = "Hm."
		resp, err := http.Post(m.URL+"/chat/completions", "application/json", strings.NewReader("{"+fields+"}"))
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if resp.StatusCode != 400 || !strings.Contains(<-f.seen, want) {
			t.Errorf("%s: status %d", want, resp.StatusCode)
		}
	}
}

func TestAnotherSettingMissesTheCacheAndNoLimitCutsTheReply(t *testing.T) {
	m := NewFunc(t, func(Request) Reply { return Reply{Text: strings.Repeat("a", 40_000), Piece: 1 << 20} })
	for _, c := range []struct {
		settings  string
		hits, cut bool
	}{{"", false, true}, {`"max_tokens":20000,`, true, false}, {`"tool_choice":"none",`, false, true}, {`"thinking":{"type":"disabled"},`, false, true}} {
		body := `{"model":"` + Name + `",` + c.settings + `"tools":[{"function":{"name":"a"}}],"messages":[{"role":"user","content":"` + strings.Repeat("word ", 500) + `"}]}`
		resp, err := http.Post(m.URL+"/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		stream, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if hits, cut := m.Last().Cached > 0, strings.Contains(string(stream), `"length"`); hits != c.hits || cut != c.cut {
			t.Errorf("with %s: hits %v, cut %v", c.settings, hits, cut)
		}
	}
}
