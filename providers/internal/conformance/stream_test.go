package conformance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"reasonix/providers"
)

var busy = answer{
	reasoning: []string{"Look ", "<first> & 汉."},
	text:      []string{"Let me\n", `"look".`},
	calls:     []providers.ToolCall{{ID: "a", Name: "ls", Arguments: `{ "path": "." }`}, {ID: "b", Name: "ls", Arguments: `{"path":"src"}`}},
}

func TestAReplyArrivesWholeHoweverItIsFramed(t *testing.T) {
	framings := map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"no space":        strings.NewReplacer("data: ", "data:").Replace,
		"comments":        strings.NewReplacer("\n\n", "\n\n: thinking\n\nid: 7\nretry: 10\n\n").Replace,
		"no blank lines":  strings.NewReplacer("\n\n", "\n").Replace,
		"multi-line data": strings.NewReplacer("data: {", "data: {\ndata: ").Replace,
		"byte order mark": func(s string) string { return "\uFEFF" + s },
		"no last newline": strings.TrimSpace,
	}
	each(t, func(t *testing.T, d dialect) {
		for name, frame := range framings {
			r := d.play(t, func(w http.ResponseWriter, _ *http.Request) {
				for piece := range slices.Chunk([]byte(frame(d.keepAlive+d.body(busy))), 37) {
					flush(w, string(piece))
				}
			})
			if r.err != nil || r.Reasoning != "Look <first> & 汉." || r.Content != "Let me\n\"look\"." || !slices.Equal(r.ToolCalls, busy.calls) {
				t.Fatalf("%s: got %+v, %v", name, r.Message, r.err)
			}
			if *r.done.Usage != billed || r.done.Finish != providers.FinishStop {
				t.Errorf("%s: usage %+v, finish %s", name, r.done.Usage, r.done.Finish)
			}
		}
	})
}

func TestVeryLongLinesAndUnstreamedReplies(t *testing.T) {
	long := strings.Repeat("汉y", 300_000)
	each(t, func(t *testing.T, d dialect) {
		if r := d.play(t, sends(d.body(answer{text: []string{long}}))); r.Content != long {
			t.Errorf("got %d bytes, %v", len(r.Content), r.err)
		}
		if r := d.play(t, sends(d.whole)); r.Content != "Hi." || r.err != nil || r.done.Usage != nil {
			t.Errorf("got %q, %v, %v", r.Content, r.err, r.done.Usage)
		}
	})
}

func TestAStreamIsCompleteOnlyOnceTheModelHasFinished(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		unfinished := strings.TrimSpace(strings.Join(d.stream(busy), ""))
		for end := len(unfinished); end >= 0; end -= 41 {
			for _, abort := range []bool{false, true} {
				r := d.play(t, func(w http.ResponseWriter, _ *http.Request) {
					if flush(w, unfinished[:end]); abort {
						panic(http.ErrAbortHandler)
					}
				})
				if complete := end == len(unfinished); complete && len(r.ToolCalls) != 2 || !complete && r.fault() != providers.FaultStream {
					t.Fatalf("cut at %d of %d: %d calls, %v", end, len(unfinished), len(r.ToolCalls), r.err)
				}
			}
		}
	})
}

func TestTheLoopGetsToJudgeCutAndEmptyReplies(t *testing.T) {
	broken := []providers.ToolCall{{ID: "a", Name: "ls", Arguments: `{"path": "hal`}, {ID: "b", Name: "ls"}}
	each(t, func(t *testing.T, d dialect) {
		for _, finish := range []providers.Finish{providers.FinishLength, providers.FinishFiltered} {
			if r := d.play(t, sends(d.body(answer{calls: broken, finish: finish}))); r.done.Finish != finish || !slices.Equal(r.ToolCalls, broken) {
				t.Errorf("%s: got %s, %+v", finish, r.done.Finish, r.ToolCalls)
			}
		}
		if r := d.play(t, sends(d.body(answer{calls: broken}))); r.ToolCalls[0] != broken[0] || r.ToolCalls[1].Arguments != "{}" {
			t.Errorf("got %+v", r.ToolCalls)
		}
		if r := d.play(t, sends(d.body(answer{}))); r.err != nil || r.Content != "" {
			t.Errorf("got %q, %v", r.Content, r.err)
		}
	})
}

func TestCallIDsAreUniqueInTheConversation(t *testing.T) {
	var calls []providers.ToolCall
	for i, id := range []string{"", "", "x", "x", "old"} {
		calls = append(calls, providers.ToolCall{ID: id, Name: "ls", Arguments: fmt.Sprintf(`{"n":%d}`, i)})
	}
	req := providers.Request{Messages: []*providers.Message{{Role: providers.RoleAssistant, ToolCalls: calls[4:]}, {Role: providers.RoleTool, ToolCallID: "old"}}}
	each(t, func(t *testing.T, d dialect) {
		r := ask(t, d.open(t, serve(t, sends(d.body(answer{calls: calls}))).URL), req)
		ids := map[string]bool{"": true, "old": true}
		for _, call := range r.ToolCalls {
			ids[call.ID] = true
		}
		if len(ids) != 7 || r.ToolCalls[2].ID != "x" {
			t.Errorf("got %+v", r.ToolCalls)
		}
	})
}

func TestAnErrorInsideA200(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		events := d.stream(busy)
		begun := strings.Join(events[:len(events)-1], "")
		for code, want := range map[string]providers.Fault{
			"overloaded_error": providers.FaultServer, "rate_limit_error": providers.FaultRateLimit, "billing_error": providers.FaultBalance,
			"authentication_error": providers.FaultAuth, "context_length_exceeded": providers.FaultOverflow, "invalid_prompt": providers.FaultRequest,
		} {
			r := d.play(t, sends(begun+d.failure(code, "Its own words")+d.trailer))
			if r.fault() != want || !strings.Contains(r.err.Error(), "Its own words") {
				t.Errorf("%s: got %s: %v", code, r.fault(), r.err)
			}
		}
		for body, want := range map[string]providers.Fault{
			`{"error":{"code":401,"message":"No."}}`: providers.FaultAuth,
			"<!doctype html><title>Hello</title>":    providers.FaultRequest,
			"data: not JSON\n\n" + d.body(hi):        providers.FaultStream,
		} {
			if r := d.play(t, sends(body)); r.fault() != want {
				t.Errorf("%s: got %s: %v", body, r.fault(), r.err)
			}
		}
	})
}

func TestSilenceEndsARequest(t *testing.T) {
	impatient := func(c *providers.Config) { c.IdleTimeout = 20 * time.Millisecond }
	each(t, func(t *testing.T, d dialect) {
		for name, handle := range map[string]http.HandlerFunc{
			"no status":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			"mid-stream": func(w http.ResponseWriter, r *http.Request) { flush(w, d.stream(hi)[0]); <-r.Context().Done() },
			"only keep-alives": func(w http.ResponseWriter, r *http.Request) {
				for beat := time.Tick(time.Millisecond); r.Context().Err() == nil; <-beat {
					flush(w, d.keepAlive)
				}
			},
		} {
			if r := d.play(t, handle, impatient); r.fault() != providers.FaultStream || !strings.Contains(r.err.Error(), "silent") {
				t.Errorf("%s: got %v", name, r.err)
			}
		}
	})
}

func TestAServerThatLingersAfterTheEnd(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		r := d.play(t, func(w http.ResponseWriter, r *http.Request) { flush(w, d.body(hi)); <-r.Context().Done() })
		if r.err != nil || r.Content != "Hi." {
			t.Errorf("got %q, %v", r.Content, r.err)
		}
	})
}

func TestTextComesAtOnceAndCancellingHangsUp(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		hungUp := make(chan struct{})
		events := d.stream(answer{text: slices.Repeat([]string{"a"}, 500), calls: busy.calls})
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			flush(w, strings.Join(events[:len(events)-1], ""))
			<-r.Context().Done()
			close(hungUp)
		})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		chunks, err := d.open(t, s.URL).Stream(ctx, hello)
		if err != nil || (<-chunks).Text != "a" {
			t.Fatalf("no first piece: %v", err)
		}
		cancel()
		<-hungUp
		for c := range chunks {
			if c.Type != providers.ChunkText {
				t.Errorf("after cancelling: %+v", c)
			}
		}
	})
}

func FuzzStream(f *testing.F) {
	var body string
	s := serve(f, func(w http.ResponseWriter, r *http.Request) { sends(body)(w, r) })
	for i, d := range dialects {
		for _, seed := range []string{d.body(busy), d.whole, d.failure("500", "No."), d.keepAlive} {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, stream string) {
		body, s.requests = stream, nil
		p := dialects[int(kind)%len(dialects)].open(t, s.URL)
		r := ask(t, p, hello)
		if r.err != nil && strings.Contains(r.err.Error(), "Reasonix failed on") {
			t.Fatal(r.err)
		}
		ask(t, p, providers.Request{Messages: []*providers.Message{r.Message}}) // whatever came must encode
	})
}
