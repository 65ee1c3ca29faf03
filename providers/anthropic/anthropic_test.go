package anthropic

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
)

func at(t *testing.T, address, model string) *provider {
	p, err := open(providers.Config{BaseURL: address, Model: model})
	if err != nil {
		t.Fatal(err)
	}
	return p.(*provider)
}

func encoded(t *testing.T, model string, req providers.Request) string {
	body, _ := io.ReadAll(at(t, "localhost", model).encode(req, &endpoint.Options{}).Reader())
	return string(body)
}

func TestEffortAndTemperatureFollowTheGeneration(t *testing.T) {
	const summarized = `"thinking":{"type":"adaptive","display":"summarized"}`
	for _, test := range []struct{ model, effort, want string }{
		{"claude-haiku-4-5-20251001", "", `"temperature":1`},
		{"claude-opus-4-20250514", "medium", `"thinking":{"type":"enabled","budget_tokens":8192}`},
		{"claude-3-7-sonnet-latest", "max", `"thinking":{"type":"enabled","budget_tokens":24000}`},
		{"claude-3-5-haiku-latest", "high", `"temperature":1`},
		{"claude-sonnet-4-6", "off", `"temperature":1`},
		{"claude-sonnet-4-6", "low", `"thinking":{"type":"adaptive"},"output_config":{"effort":"low"}`},
		{"anthropic/claude-opus-4.7", "max", summarized + `,"output_config":{"effort":"max"}`},
		{"claude-opus-5", "", summarized},
		{"claude-sonnet-5-5", "off", `"thinking":{"type":"adaptive","display":"summarized","block_binding":{"prefix_mismatch_behavior":"drop_block"}},"output_config":{"effort":"low"}`},
		{"claude-opus-5", "off", `"thinking":{"type":"disabled"}`},
		{"deepseek-v4-pro", "high", `"thinking":{"type":"enabled","budget_tokens":16384},"output_config":{"effort":"high"}`},
	} {
		body := encoded(t, test.model, providers.Request{Effort: test.effort, Temperature: new(1.5)})
		if !strings.Contains(body, `000,`+test.want+`,"messages"`) && !strings.Contains(body, `"max_tokens":65536,`+test.want+`,"messages"`) {
			t.Errorf("%s at %q: %s", test.model, test.effort, body)
		}
	}
}

func step(opaque *providers.Opaque) []*providers.Message {
	return []*providers.Message{
		{Role: providers.RoleUser, Content: "Go."},
		{Role: providers.RoleAssistant, Content: "One.Two.", ToolCalls: []providers.ToolCall{{ID: "a", Name: "f", Arguments: "{}"}}, Opaque: opaque},
		{Role: providers.RoleTool, ToolCallID: "a", Content: "No.", IsError: true},
	}
}

func TestABudgetIsNotStartedInAnotherModelsTurn(t *testing.T) {
	if body := encoded(t, "claude-haiku-4-5", providers.Request{Effort: "high", Messages: step(nil)}); strings.Contains(body, "thinking") {
		t.Error(body)
	}
}

func TestBreakpoints(t *testing.T) {
	const mark = `,"cache_control":{"type":"ephemeral"}}`
	req := providers.Request{System: "Be brief.", Messages: step(nil)}
	body := encoded(t, "claude-opus-5", req)
	for _, marked := range []string{`"Be brief."`, `"Go."`, `"is_error":true`} {
		if !strings.Contains(body, marked+mark) {
			t.Errorf("no breakpoint after %s in %s", marked, body)
		}
	}
	req.Purpose = "summary"
	if body := encoded(t, "claude-opus-5", req); strings.Count(body, mark) != 2 || !strings.Contains(body, `"Go."`+mark) {
		t.Errorf("an aside: %s", body)
	}
}

const interleaved = `{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"","signature":"s1"},{"type":"text","text":"One."},` +
	`{"type":"redacted_thinking","data":"x"},{"type":"text","text":"Two."},{"type":"tool_use","id":"a","name":"f","input":{}}]}`

// converse gets the interleaved reply and passes it back twice, to a server that
// refuses what object names. It returns the requests that were accepted.
func converse(t *testing.T, effort string, object func(r *http.Request, body string) string) (accepted []string) {
	bodies := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if why := object(r, string(body)); why != "" {
			http.Error(w, why, http.StatusBadRequest)
			return
		}
		bodies <- string(body)
		io.WriteString(w, interleaved)
	}))
	defer server.Close()
	p, history := at(t, server.URL, "claude-opus-5-5"), step(nil)[:1]
	for range 3 {
		chunks, err := p.Stream(t.Context(), providers.Request{Messages: history, Effort: effort})
		if err != nil {
			t.Fatal(err)
		}
		for c := range chunks {
			history = step(c.Opaque)
		}
		accepted = append(accepted, <-bodies)
	}
	return accepted
}

func TestThinkingGoesBackUnchangedAndInPlace(t *testing.T) {
	accepted := converse(t, "off", func(r *http.Request, body string) string {
		if strings.Contains(body, "disabled") {
			return `"thinking.type.disabled" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort".`
		}
		if r.Header.Get("Anthropic-Version") == "" || r.Header.Get("Anthropic-Beta") == "" {
			return "A header is absent."
		}
		return ""
	})
	_, blocks, _ := strings.Cut(interleaved, `"content":`)
	if !strings.Contains(accepted[1], blocks) || !strings.Contains(accepted[1], `"drop_block"}},"output_config":{"effort":"low"}`) {
		t.Error(accepted[1])
	}
}

func TestRefusedThinkingIsDroppedForThatRequestOnly(t *testing.T) {
	refused := false
	accepted := converse(t, "", func(_ *http.Request, body string) string {
		if strings.Contains(body, "s1") && !refused {
			refused = true
			return "messages.1.content.0: Invalid `signature` in `thinking` block"
		}
		return ""
	})
	if strings.Contains(accepted[1], "s1") || !strings.Contains(accepted[2], "s1") {
		t.Error(accepted)
	}
}
