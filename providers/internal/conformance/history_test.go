package conformance

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/providers"
)

var picture = []providers.Image{{MediaType: "image/png", Data: []byte("pixels")}}

func user(text string, images ...providers.Image) *providers.Message {
	return &providers.Message{Role: providers.RoleUser, Content: text, Images: images}
}

func output(call providers.ToolCall, text string, images ...providers.Image) *providers.Message {
	return &providers.Message{Role: providers.RoleTool, ToolCallID: call.ID, Name: call.Name, Content: text, Images: images}
}

// sent returns a history as the server reads it.
func (d dialect) sent(t *testing.T, history []*providers.Message, changes ...func(*providers.Config)) []string {
	t.Helper()
	s := serve(t, sends(d.body(hi)))
	ask(t, d.open(t, s.URL, changes...), providers.Request{System: "Be brief.", Messages: history})
	lines, err := d.read(s.last().body)
	if err != nil {
		t.Fatalf("%v in %s", err, s.last().body)
	}
	return lines
}

func TestReasoningGoesBackToItsAuthor(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		reply := d.play(t, sends(d.body(busy))).Message
		got := d.sent(t, []*providers.Message{user("Go."), reply, output(busy.calls[0], "one"), output(busy.calls[1], "two"), user("And?")})
		want := []string{"system: Be brief.", "user: Go.", "reasoning: Look <first> & 汉.", "assistant: Let me\n\"look\".", "call: ls", "call: ls", "tool: one", "tool: two", "user: And?"}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestOpaqueDataReachesNoOtherModel(t *testing.T) {
	for _, d := range []dialect{messages, responses} {
		history := []*providers.Message{user("Go."), d.play(t, sends(d.body(answer{reasoning: []string{"Hm."}, text: hi.text}))).Message, user("And?")}
		if got := d.sent(t, history, func(c *providers.Config) { c.Model += "-mini" }); slices.Contains(got, "reasoning: Hm.") {
			t.Errorf("%s: got %q", d.kind, got)
		}
	}
}

func TestImages(t *testing.T) {
	history := []*providers.Message{
		user("", picture...), {Role: providers.RoleAssistant, ToolCalls: busy.calls},
		output(busy.calls[0], "shot", picture...), output(busy.calls[1], "drawing", providers.Image{MediaType: "image/svg+xml", Data: []byte("<svg/>")}),
	}
	each(t, func(t *testing.T, d dialect) {
		for vision, want := range map[bool][2]int{true: {2, 1}, false: {0, 3}} {
			got := strings.Join(d.sent(t, history, func(c *providers.Config) { c.Vision = vision }), "|")
			if counts := [2]int{strings.Count(got, "|image"), strings.Count(got, "left out")}; counts != want {
				t.Errorf("vision %v: %v images and notices in %q", vision, counts, got)
			}
		}
	})
}

func TestAPurposeIsAHeaderAndChangesNothingThatIsCached(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		s, aside := serve(t, sends(d.body(hi))), hello
		aside.Purpose = "summary"
		ask(t, d.open(t, s.URL), hello)
		ask(t, d.open(t, s.URL), aside)
		step, summary := s.seen()[0], s.last()
		// Where a cache entry ends is no part of it.
		unmarked := func(r received) string {
			return strings.ReplaceAll(string(r.body), `,"cache_control":{"type":"ephemeral"}`, "")
		}
		if unmarked(step) != unmarked(summary) || step.Header[providers.PurposeHeader] != nil || summary.Header.Get(providers.PurposeHeader) != "summary" {
			t.Errorf("a step: %v %s\na summary: %v %s", step.Header, step.body, summary.Header, summary.body)
		}
	})
}

func TestTheModelsOwnLimitIsSentUntilTheServerRefusesIt(t *testing.T) {
	for _, refusal := range []string{
		"max_tokens: 65536 > 16384, which is the maximum allowed number of output tokens",
		"This model's maximum context length is 32768 tokens. However, you requested 65600 tokens (64 in the messages, 65536 in the completion).",
	} {
		each(t, func(t *testing.T, d dialect) {
			var s *server
			s = serve(t, func(w http.ResponseWriter, _ *http.Request) {
				if bytes.Contains(s.last().body, []byte(`_tokens":65536`)) {
					http.Error(w, refusal, http.StatusBadRequest)
					return
				}
				io.WriteString(w, d.body(hi))
			})
			p := d.open(t, s.URL, func(c *providers.Config) { c.Model = "deepseek-flash" })
			if first, second := ask(t, p, hello), ask(t, p, hello); first.err != nil || second.err != nil || len(s.seen()) != 3 {
				t.Errorf("%v and %v, in %d requests", first.err, second.err, len(s.seen()))
			}
		})
	}
}

func TestACallThatComesTwiceUnderOneIDIsOneCall(t *testing.T) {
	call := providers.ToolCall{ID: "a", Name: "ls", Arguments: `{"path":"."}`}
	each(t, func(t *testing.T, d dialect) {
		if r := d.play(t, sends(d.body(answer{calls: []providers.ToolCall{call, call}}))); len(r.ToolCalls) != 1 || r.ToolCalls[0] != call {
			t.Errorf("got %v, %v", r.ToolCalls, r.err)
		}
	})
}

func TestARejectedOptionIsLeftOutFromThenOn(t *testing.T) {
	req := hello
	req.Temperature = new(0.0)
	each(t, func(t *testing.T, d dialect) {
		var s *server
		s = serve(t, func(w http.ResponseWriter, r *http.Request) {
			if bytes.Contains(s.last().body, []byte(`"temperature":0`)) {
				w.WriteHeader(http.StatusBadRequest)
				fmt.Fprint(w, `{"error":{"message":"Unsupported parameter: 'temperature' is not supported with this model."}}`)
				return
			}
			fmt.Fprint(w, d.body(hi))
		})
		p := d.open(t, s.URL, func(c *providers.Config) { c.Model = "novel" })
		if first, second := ask(t, p, req), ask(t, p, req); first.err != nil || second.err != nil || len(s.seen()) != 3 {
			t.Errorf("%v, %v, %d requests", first.err, second.err, len(s.seen()))
		}
	})
}

// stable strips what may differ between a request and its successor: the
// breakpoints, which move, and the closing brackets.
func stable(body []byte) string {
	return strings.TrimRight(strings.ReplaceAll(string(body), `,"cache_control":{"type":"ephemeral"}`, ""), "]}")
}

func drawAnswer(t *rapid.T) answer {
	pieces := rapid.SampledFrom([][]string{nil, {" \n"}, {"<a>", "& 汉\u2028"}, {"word"}})
	a := answer{reasoning: pieces.Draw(t, "reasoning"), text: pieces.Draw(t, "text")}
	for range rapid.IntRange(0, 3).Draw(t, "calls") {
		a.calls = append(a.calls, providers.ToolCall{
			ID:        rapid.SampledFrom([]string{"", "call_0", "functions.ls:0", strings.Repeat("x", 90)}).Draw(t, "id"),
			Name:      rapid.SampledFrom([]string{"ls", "no such.tool"}).Draw(t, "name"),
			Arguments: rapid.SampledFrom([]string{"", "{\n \"a\": 1 }", `{"a`, "[]"}).Draw(t, "arguments"),
		})
	}
	return a
}

func TestAnyConversationIsValidAndOnlyGrowsOnEveryKind(t *testing.T) {
	flag.Set("rapid.seed", "1")
	var next answer
	servers, clients := map[string]*server{}, map[string]providers.Provider{}
	for _, d := range dialects {
		servers[d.kind] = serve(t, func(w http.ResponseWriter, r *http.Request) { sends(d.body(next))(w, r) })
		clients[d.kind] = d.open(t, servers[d.kind].URL)
	}
	rapid.Check(t, func(rt *rapid.T) {
		text, images := rapid.SampledFrom([]string{"", " ", "two\nlines", "\xff"}), rapid.SampledFrom([][]providers.Image{nil, nil, picture})
		req, previous := providers.Request{System: hello.System, Tools: hello.Tools}, map[string]string{}
		for range 6 {
			for len(req.Messages) == 0 || req.Messages[len(req.Messages)-1].Role == providers.RoleAssistant || rapid.Bool().Draw(rt, "speaks") {
				req.Messages = append(req.Messages, user(text.Draw(rt, "said"), images.Draw(rt, "attached")...))
			}
			d := dialects[rapid.IntRange(0, len(dialects)-1).Draw(rt, "kind")]
			next = drawAnswer(rt)
			reply, body := ask(t, clients[d.kind], req), servers[d.kind].last().body
			if _, err := d.read(body); err != nil || reply.err != nil || !strings.HasPrefix(stable(body), previous[d.kind]) {
				rt.Fatalf("%v, %v\nbefore: %s\n   now: %s", err, reply.err, previous[d.kind], body)
			}
			previous[d.kind] = stable(body)
			if rapid.Bool().Draw(rt, "repaired") {
				reply.Content, reply.ToolCalls = text.Draw(rt, "rest"), reply.ToolCalls[len(reply.ToolCalls)/2:]
			}
			req.Messages = append(req.Messages, reply.Message)
			for _, call := range reply.ToolCalls {
				req.Messages = append(req.Messages, output(call, text.Draw(rt, "result"), images.Draw(rt, "shown")...))
			}
		}
	})
}
