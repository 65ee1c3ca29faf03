package openai

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/providers"
)

func deltas(fields ...string) (stream string) {
	for _, f := range fields {
		stream += `data: {"choices":[{"delta":{` + f + `}}]}` + "\n\n"
	}
	return stream
}

const stop = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"

// receive plays a stream, and returns the message and the last chunk.
func receive(t *testing.T, stream string) (m *providers.Message, last providers.Chunk) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, stream) }))
	defer server.Close()
	chunks, err := at(t, server.URL, "m").Stream(t.Context(), providers.Request{})
	if err != nil {
		t.Fatal(err)
	}
	m = &providers.Message{Role: providers.RoleAssistant}
	for last = range chunks {
		switch last.Type {
		case providers.ChunkText:
			m.Content += last.Text
		case providers.ChunkReasoning:
			m.Reasoning += last.Text
		case providers.ChunkDraft:
		case providers.ChunkToolCall:
			m.ToolCalls = append(m.ToolCalls, *last.Call)
		}
	}
	m.Opaque = last.Opaque
	return m, last
}

func TestReasoningInEverySpellingGoesBackAsItCame(t *testing.T) {
	for name, test := range map[string]struct{ stream, back string }{
		"DeepSeek":  {deltas(`"reasoning_content":"Hm.","content":null`, `"content":"Yes."`), `"reasoning_content":"Hm."`},
		"Ollama":    {deltas(`"reasoning":"Hm.","content":""`, `"content":"Yes."`), `"reasoning":"Hm."`},
		"vLLM":      {deltas(`"reasoning":"Hm.","reasoning_content":"Hm."`, `"content":"Yes."`), `"reasoning_content":"Hm."`},
		"llama.cpp": {deltas(`"content":"\n<thi"`, `"content":"nk>Hm.</"`, `"content":"think>\n"`, `"content":"\nYes."`), `"reasoning_content":"Hm."`},
		"Mistral":   {deltas(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Yes."}]`), `"reasoning_content":"Hm."`},
		"OpenRouter": {deltas(
			`"reasoning":"H","reasoning_details":[{"type":"reasoning.text","text":"H","format":"f"}]`,
			`"reasoning":"m.","reasoning_details":[{"type":"reasoning.text","text":"m."},{"type":"reasoning.text","signature":"s"}]`,
			`"content":"Yes.","reasoning_details":[{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`),
			`"reasoning_details":[{"type":"reasoning.text","index":0,"format":"f","text":"Hm.","signature":"s"},` +
				`{"type":"reasoning.encrypted","index":0,"data":"x"},{"type":"reasoning.encrypted","index":0,"data":"y"}]`},
	} {
		m, _ := receive(t, test.stream+stop)
		body := encoded(at(t, "localhost", "m"), providers.Request{Messages: []*providers.Message{m}})
		if m.Reasoning != "Hm." || !strings.Contains(body, `"content":"Yes.",`+test.back+"}") {
			t.Errorf("%s: got %+v, sent %s", name, m, body)
		}
	}
}

type transcript struct{ reasoning, text string }

func (s *transcript) Text(piece string)      { s.text += piece }
func (s *transcript) Reasoning(piece string) { s.reasoning += piece }

func TestThinkTagsDoNotDependOnTheSplit(t *testing.T) {
	flag.Set("rapid.seed", "1")
	for whole, want := range map[string]transcript{
		"<think>a < b </thin</think>\n\n  c</think>": {"a < b </thin", "  c</think>"},
		"Use <think>x</think>.":                      {"", "Use <think>x</think>."},
		" <thing>":                                   {"", " <thing>"},
		"<think>cut </th":                            {"cut </th", ""},
		"<th":                                        {"", "<th"},
	} {
		rapid.Check(t, func(t *rapid.T) {
			var tags thinkTags
			var got transcript
			for rest := whole; rest != ""; {
				n := rapid.IntRange(1, len(rest)).Draw(t, "piece")
				tags.write(rest[:n], &got)
				rest = rest[n:]
			}
			if tags.flush(&got); got != want {
				t.Fatalf("%q: got %q", whole, got)
			}
		})
	}
}

func TestCallsAreToldApart(t *testing.T) {
	piece := func(index int, id, name, arguments string) string {
		return fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]`, index, id, name, arguments)
	}
	const one, two = `{"n":{"m":1}}`, `{"n":2}`
	for name, pieces := range map[string][]string{
		"all index 0":         {piece(0, "a", "f", one), piece(0, "b", "f", two)},
		"index 0, in pieces":  {piece(0, "a", "f", ""), piece(0, "", "", one), piece(0, "b", "f", ""), piece(0, "", "", two)},
		"index 0 and no id":   {piece(0, "", "f", one), piece(0, "", "f", two)},
		"no id, in pieces":    {piece(0, "", "f", ""), piece(0, "", "", one), piece(0, "", "f", ""), piece(0, "", "", two)},
		"one id for all":      {piece(0, "a", "f", one), piece(0, "a", "f", two)},
		"interleaved":         {piece(0, "a", "f", one[:5]), piece(1, "b", "f", two[:2]), piece(0, "", "", one[5:]), piece(1, "", "", two[2:])},
		"interleaved by id":   {piece(0, "a", "f", one[:5]), piece(0, "b", "f", two[:2]), piece(0, "a", "", one[5:]), piece(0, "b", "", two[2:])},
		"by id, with names":   {piece(0, "a", "f", one[:5]), piece(0, "b", "f", two[:2]), piece(0, "a", "f", one[5:]), piece(0, "b", "f", two[2:])},
		"name on every piece": {piece(0, "a", "f", one[:5]), piece(0, "a", "f", one[5:]), piece(0, "a", "f", ""), piece(1, "b", "f", two)},
		"new id on each":      {piece(0, "a", "f", one[:5]), piece(0, "x", "", one[5:]), piece(1, "b", "f", two)},
		"name comes late":     {piece(0, "a", "", ""), piece(0, "", "f", one), piece(7, "b", "f", two), piece(8, "", "", "")},
		"objects, no index":   {`"tool_calls":[{"id":null,"function":{"name":"f","arguments":` + one + `}},{"function":{"name":"f","arguments":` + two + `}}]`},
	} {
		m, _ := receive(t, deltas(pieces...)+stop)
		var got []string
		for _, call := range m.ToolCalls {
			got = append(got, call.Name+call.Arguments)
		}
		if !slices.Equal(got, []string{"f" + one, "f" + two}) || m.ToolCalls[0].ID == m.ToolCalls[1].ID {
			t.Errorf("%s: got %+v", name, m.ToolCalls)
		}
	}
}

func TestUsageWhereverItIsPut(t *testing.T) {
	const counts = `"prompt_tokens":100,"completion_tokens":5`
	for name, last := range map[string]string{
		"DeepSeek":  `{"choices":[],"usage":{` + counts + `,"prompt_cache_hit_tokens":64}}`,
		"OpenAI":    `{"usage":{` + counts + `,"prompt_tokens_details":{"cached_tokens":64}},"error":null}`,
		"Moonshot":  `{"choices":[{"usage":{` + counts + `,"cached_tokens":64}}]}`,
		"llama.cpp": `{"choices":null,"usage":{` + counts + `,"prompt_tokens_details":null},"timings":{"cache_n":64}}`,
	} {
		_, done := receive(t, stop+"data: "+last+"\n\ndata: {\"usage\":{}}\n\ndata: [DONE]\n\n")
		if done.Usage == nil || *done.Usage != (providers.Usage{Prompt: 100, Completion: 5, CacheHit: 64}) {
			t.Errorf("%s: got %+v", name, done)
		}
	}
}

func TestOnlyOpenRoutersFullChargeIsTaken(t *testing.T) {
	for fields, want := range map[string]float64{`"cost":0.5,"is_byok":false`: 0.5, `"cost":0.5,"is_byok":true`: 0, `"cost":0.5`: 0, `"cost":{"total":1}`: 0} {
		if _, done := receive(t, stop+`data: {"usage":{"prompt_tokens":1,`+fields+"}}"); done.Usage.BilledUSD != want {
			t.Errorf("%s: got %+v", fields, done.Usage)
		}
	}
}

func TestFailuresInMidStream(t *testing.T) {
	for event, said := range map[string]string{
		`data: {"choices":[{"finish_reason":"insufficient_system_resource"}]}`:                 "insufficient_system_resource",
		`data: {"choices":[{"finish_reason":"error","error":{"code":502,"message":"Gone."}}]}`: "Gone",
		`data: {"object":"error","message":"Engine died.","code":500}`:                         "Engine died",
		`data: {"error":"Out of memory."}`:                                                     "Out of memory",
		`error: {"code":500,"message":"Slot failed."}`:                                         "Slot failed",
	} {
		_, last := receive(t, deltas(`"content":"So"`)+event+"\n\ndata: [DONE]\n\n")
		if err, ok := last.Err.(*providers.Error); !ok || err.Fault != providers.FaultServer || !strings.Contains(err.Error(), said) {
			t.Errorf("%s: got %#v", event, last.Err)
		}
	}
}

func TestAThoughtSignatureStaysWithItsCall(t *testing.T) {
	m, _ := receive(t, deltas(`"tool_calls":[{"function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"s"}}}]`)+stop)
	for model, want := range map[string]string{"m": `"thought_signature":"s"`, "another": unsigned} {
		if body := encoded(at(t, "generativelanguage.googleapis.com/v1beta/openai", model), providers.Request{Messages: []*providers.Message{m}}); !strings.Contains(body, want) {
			t.Errorf("%s: sent %s", model, body)
		}
	}
}

func TestArgumentsThatAGatewaySendsWholeInEachPieceAreReadOnce(t *testing.T) {
	stream := ""
	for _, piece := range []string{`{`, `{"a":`, `{"a":{"a":1`, `{"a":{"a":1}}`} {
		stream += fmt.Sprintf(`data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":%q}}]}}]}`+"\n\n", piece)
	}
	if m, _ := receive(t, stream+"data: [DONE]\n\n"); len(m.ToolCalls) != 1 || m.ToolCalls[0].Arguments != `{"a":{"a":1}}` {
		t.Errorf("got %+v", m.ToolCalls)
	}
}
