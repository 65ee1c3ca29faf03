package openai

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/providers"
	"reasonix/providers/internal/endpoint"
)

func at(t *testing.T, address, model string) *provider {
	p, err := open(providers.Config{BaseURL: address, Model: model, MaxTokens: 99})
	if err != nil {
		t.Fatal(err)
	}
	return p.(*provider)
}

// encoded renders a request without sending it.
func encoded(p *provider, req providers.Request) string {
	body, _ := io.ReadAll(p.encode(req, &endpoint.Options{}).Reader())
	return string(body)
}

func history() []*providers.Message {
	id := strings.Repeat("i", 41)
	return []*providers.Message{
		{Role: providers.RoleAssistant, Reasoning: "Hm.", ToolCalls: []providers.ToolCall{{ID: id, Name: "f"}}},
		{Role: providers.RoleTool, ToolCallID: id},
		{Role: providers.RoleUser, Content: "a < b"},
		{Role: providers.RoleAssistant, Content: "Bare."},
	}
}

func TestEachVendorGetsItsOwnWords(t *testing.T) {
	shared := history()
	for _, test := range []struct{ address, model, effort, has, lacks string }{
		{"api.deepseek.com", "deepseek-v4-pro", "", `"temperature":0 "max_tokens":99 "reasoning_content":"Hm." "include_usage":true <`, "effort thinking cache_key"},
		{"api.deepseek.com", "deepseek-v4-pro", "off", `"thinking":{"type":"disabled"}`, "effort"},
		{"api.deepseek.com", "deepseek-v4-pro", "medium", `"reasoning_effort":"high"`, ""},
		{"gateway.invalid", "deepseek-v4-pro", "max", `"reasoning_effort":"max"`, ""},
		{"api.openai.com", "gpt-5.4", "max", `"reasoning_effort":"xhigh" "max_completion_tokens":99 "prompt_cache_key":"k"`, "temperature Hm. iii"},
		{"api.openai.com", "gpt-4.1", "", `"temperature":0`, "effort"},
		{"openrouter.ai/api/v1", "anthropic/claude-sonnet-5", "off", `"reasoning":{"effort":"none"} "cache_control"`, "reasoning_effort"},
		{"openrouter.ai/api/v1", "anthropic/claude-opus-5.5", "off", `"reasoning":{"effort":"low"}`, "none"},
		{"openrouter.ai/api/v1", "deepseek/deepseek-v4.1-flash", "max", `"reasoning":{"effort":"max"}`, ""},
		{"api.moonshot.ai/v1", "kimi-k2.6", "off", `"thinking":{"type":"disabled"}`, "effort"},
		{"api.moonshot.ai/v1", "kimi-k2.6", "max", "", "effort thinking"},
		{"api.z.ai/api/paas/v4", "glm-5.4", "off", `"reasoning_effort":"low"`, "thinking"},
		{"generativelanguage.googleapis.com/v1beta/openai", "gemini-3.5-flash", "off", `"reasoning_effort":"minimal"`, ""},
		{"api.mistral.ai", "devstral", "", `"Noted."},{"role":"user"`, "stream_options Hm. iii"},
		{"localhost:11434", "deepseek-r1:8b", "max", `"reasoning_effort":"high" iii`, "Noted."},
	} {
		body := encoded(at(t, test.address, test.model), providers.Request{Messages: shared, Effort: test.effort, Temperature: new(0.0), CacheKey: "k"})
		for _, part := range strings.Fields(test.has) {
			if !strings.Contains(body, part) {
				t.Errorf("%s lacks %s", body, part)
			}
		}
		for _, part := range strings.Fields(test.lacks) {
			if strings.Contains(body, part) {
				t.Errorf("%s has %s", body, part)
			}
		}
	}
}

func TestARefusalTeachesWhatToLeaveOut(t *testing.T) {
	for _, test := range []struct{ rejects, said, instead string }{
		{"reasoning_content", `{"message":"property 'messages.1.assistant.reasoning_content' is unsupported"}`, `"content":"","tool_calls"`},
		{"reasoning_content", `{"detail":[{"type":"extra_forbidden","loc":["body","messages",1,"reasoning_content"]}]}`, `"content":"","tool_calls"`},
		{"stream_options", `Unknown field stream_options`, `"stream":true,"max_tokens"`},
		{`"max_tokens"`, `{"error":{"message":"'max_tokens' is not supported. Use 'max_completion_tokens' instead."}}`, `"max_completion_tokens":99`},
		{"xhigh", `{"error":{"message":"'reasoning_effort' does not support 'xhigh' with this model."}}`, `"reasoning_effort":"high"`},
		{"reasoning_effort", `{"error":{"message":"\"qwen\" does not support thinking"}}`, `"max_tokens":99,"messages"`},
		{`"Bare."}`, `{"error":{"message":"The reasoning_content in the thinking mode must be passed back to the API."}}`, `"Bare.","reasoning_content":" "}`},
		{`"Bare."}`, `{"error":{"message":"thinking is enabled but reasoning_content is missing in assistant tool call message at index 2"}}`, `"reasoning_content":"Hm."`},
		{`i"},{"role":"user"`, `{"error":{"message":"Unexpected role 'user' after role 'tool'"}}`, `"Noted."},{"role":"user"`},
		{"stream", `{"error":{"message":"Something else is wrong."}}`, ""},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), test.rejects) {
				http.Error(w, test.said, http.StatusBadRequest)
			} else if !strings.Contains(string(body), test.instead) {
				t.Errorf("after %s: %s", test.said, body)
			}
		}))
		_, err := at(t, server.URL, "gpt-5.4").Stream(t.Context(), providers.Request{Messages: history(), Effort: "max"})
		if curable := test.instead != ""; curable != (err == nil) || curable != (requests.Load() == 2) {
			t.Errorf("%s: %v after %d requests", test.said, err, requests.Load())
		}
		server.Close()
	}
}

// llama.cpp sends these words with a 400 or, in other builds, a 500.
func TestATemplateThatWantsTurnsGetsThem(t *testing.T) {
	const objection = `{"error":{"message":"Unable to generate parser for this template. Error: Jinja Exception: After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results."}}`
	user := func(text string) *providers.Message {
		return &providers.Message{Role: providers.RoleUser, Content: text}
	}
	messages := []*providers.Message{
		user("Note."), user("Task."),
		{Role: providers.RoleAssistant, ToolCalls: []providers.ToolCall{{ID: "a", Name: "f"}, {ID: "b", Name: "f"}}},
		{Role: providers.RoleTool, ToolCallID: "a", Name: "f", Content: "One.", Images: []providers.Image{{MediaType: "image/png", Data: []byte("x")}}},
		{Role: providers.RoleTool, ToolCallID: "b", Name: "f", Content: "Two."},
		user("Also."),
	}
	want := []string{
		"user Note.\n\nTask.", "assistant ", "tool One.", "tool Two.", "assistant Noted.",
		"user Images from the result of f:\n\nAlso.\n[An image is left out here: this model does not take images.]",
	}
	for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				http.Error(w, objection, status)
				return
			}
			var body struct{ Messages []message }
			json.NewDecoder(r.Body).Decode(&body)
			var got []string
			for _, m := range body.Messages {
				got = append(got, m.Role+" "+m.Content)
			}
			if !slices.Equal(got, want) {
				t.Errorf("after a %d: %q", status, got)
			}
		}))
		p := at(t, server.URL, "local")
		for range 2 {
			if _, err := p.Stream(t.Context(), providers.Request{Messages: messages}); err != nil {
				t.Errorf("after a %d: %v", status, err)
			}
		}
		if server.Close(); requests.Load() != 3 {
			t.Errorf("after a %d: %d requests", status, requests.Load())
		}
	}
}
