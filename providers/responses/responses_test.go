package responses

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
)

func encoded(model string, req providers.Request) string {
	p, _ := open(providers.Config{BaseURL: "localhost", Model: model, MaxTokens: 99})
	body, _ := io.ReadAll(p.(*provider).encode(req, &endpoint.Options{}).Reader())
	return string(body)
}

func TestEffortAndTemperature(t *testing.T) {
	for _, test := range []struct{ model, effort, want string }{
		{"gpt-5.4", "", `"reasoning":{"summary":"auto"}`},
		{"gpt-5.4", "off", `"reasoning":{"effort":"none"}`},
		{"gpt-6.2-sol", "off", `"reasoning":{"effort":"low"}`},
		{"gpt-6.2-sol", "max", `"reasoning":{"effort":"max","summary":"auto"}`},
		{"gpt-5.1", "max", `"reasoning":{"effort":"high","summary":"auto"}`},
		{"gpt-4.1", "high", `"temperature":0`},
		{"deepseek-flash", "off", `"temperature":0,"reasoning":{"effort":"none"}`},
		{"o4-mini", "max", `"reasoning":{"effort":"xhigh","summary":"auto"}`},
		{"gpt-4.1", "", `"temperature":0`},
		{"deepseek-v4-pro", "max", `"temperature":0,"reasoning":{"effort":"max"}`},
	} {
		body := encoded(test.model, providers.Request{Effort: test.effort, Temperature: new(0.0), CacheKey: "k"})
		if !strings.Contains(strings.Replace(body, `"max_output_tokens":99,`, "", 1), `["reasoning.encrypted_content"],`+test.want+`,"prompt_cache_key":"k"`) {
			t.Errorf("%s at %q: %s", test.model, test.effort, body)
		}
	}
}

func TestOutputGoesBackAsInput(t *testing.T) {
	const (
		sealed = `{"type":"reasoning","id":"rs","summary":[],"encrypted_content":"x","later":1}`
		said   = `{"type":"message","id":"msg","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"So.","annotations":[]}]}`
		called = `{"type":"function_call","id":"fc","call_id":"a","name":"f","arguments":"{}"}`
	)
	for name, test := range map[string]struct{ reasoning, want string }{
		"encrypted": {sealed, sealed + "," + said + "," + called},
		"not given": {`{"type":"reasoning","id":"rs","summary":[]}`,
			`{"type":"message","role":"assistant","phase":"commentary","content":"So."},{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`},
	} {
		// No indexes, no deltas and an empty final list, as some gateways send.
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for _, item := range []string{test.reasoning, said, called} {
				io.WriteString(w, `data: {"type":"response.output_item.done","item":`+item+"}\n\n")
			}
			io.WriteString(w, `data: {"type":"response.completed","response":{"output":[]}}`)
		}))
		defer server.Close()
		p, _ := open(providers.Config{BaseURL: server.URL, Model: "m"})
		chunks, err := p.Stream(t.Context(), providers.Request{})
		if err != nil {
			t.Fatal(err)
		}
		m := &providers.Message{Role: providers.RoleAssistant}
		for c := range chunks {
			if m.Content, m.Opaque = m.Content+c.Text, c.Opaque; c.Call != nil {
				m.ToolCalls = append(m.ToolCalls, *c.Call)
			}
		}
		if body := encoded("m", providers.Request{Messages: []*providers.Message{m}}); !strings.HasSuffix(body, `"input":[`+test.want+"]}") {
			t.Errorf("%s: %s", name, body)
		}
	}
}
