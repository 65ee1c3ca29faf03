package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reasonix/providers"
	_ "reasonix/providers/anthropic"
	_ "reasonix/providers/openai"
	_ "reasonix/providers/responses"
)

const key = "sk-test-0123456789"

type dialect struct {
	kind, model, route, keyHeader string
	// stream renders an answer. Its last event, and no other, completes it.
	stream func(answer) []string
	// trailer follows a complete answer, but may be missing.
	trailer string
	// whole is "Hi." from a server that does not stream.
	whole     string
	keepAlive string
	failure   func(code, message string) string
	// read checks a request and lists its history as "role: content" lines.
	read func(body []byte) ([]string, error)
}

var dialects = []dialect{chat, messages, responses}

func each(t *testing.T, test func(*testing.T, dialect)) {
	for _, d := range dialects {
		t.Run(d.kind, func(t *testing.T) { test(t, d) })
	}
}

func TestEveryKindHasADialect(t *testing.T) {
	for _, kind := range providers.Kinds() {
		if !slices.ContainsFunc(dialects, func(d dialect) bool { return d.kind == kind }) {
			t.Errorf("%s has none", kind)
		}
	}
}

// answer is a reply in no particular format. It always reports billed.
type answer struct {
	reasoning, text []string
	calls           []providers.ToolCall
	finish          providers.Finish
}

var (
	billed = providers.Usage{Prompt: 1000, Completion: 50, CacheHit: 640, CacheWrite: 300, Reasoning: 20}
	hi     = answer{text: []string{"Hi", "."}}
	hello  = providers.Request{System: "Be brief.", Tools: []providers.ToolSchema{{Name: "ls"}}, Messages: []*providers.Message{{Role: providers.RoleUser, Content: "Hello."}}}
)

func (d dialect) body(a answer) string { return strings.Join(d.stream(a), "") + d.trailer }

func sends(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) }
}

func flush(w http.ResponseWriter, data string) {
	io.WriteString(w, data)
	w.(http.Flusher).Flush()
}

type received struct {
	*http.Request
	body []byte
}

type server struct {
	*httptest.Server
	connections atomic.Int32
	mu          sync.Mutex
	requests    []received
}

func serve(t testing.TB, handle http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, received{r, body})
		s.mu.Unlock()
		handle(w, r)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *server) seen() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *server) last() received { return s.seen()[len(s.seen())-1] }

func (d dialect) open(t testing.TB, url string, changes ...func(*providers.Config)) providers.Provider {
	cfg := providers.Config{Name: "acme", BaseURL: url + "/v1", Model: d.model, APIKey: key, KeyEnv: "ACME_KEY", Vision: true}
	for _, change := range changes {
		change(&cfg)
	}
	p, err := providers.New(d.kind, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

type result struct {
	*providers.Message
	done providers.Chunk
	err  *providers.Error
}

// ask collects a reply, and holds the stream to the Provider contract.
func ask(t testing.TB, p providers.Provider, req providers.Request) result {
	t.Helper()
	r := result{Message: &providers.Message{Role: providers.RoleAssistant}}
	chunks, err := p.Stream(context.Background(), req)
	if err == nil {
		var text strings.Builder
		ends := 0
		for c := range chunks {
			if ends > 0 {
				t.Errorf("a chunk after the end: %+v", c)
			}
			switch c.Type {
			case providers.ChunkText:
				text.WriteString(c.Text)
			case providers.ChunkReasoning:
				r.Reasoning += c.Text
			case providers.ChunkDraft:
			case providers.ChunkToolCall:
				r.ToolCalls = append(r.ToolCalls, *c.Call)
			default:
				r.done, r.Opaque, err = c, c.Opaque, c.Err
				ends++
			}
		}
		if r.Content = text.String(); ends != 1 {
			t.Errorf("the stream ended %d times", ends)
		}
	}
	if err != nil && (!errors.As(err, &r.err) || len(r.ToolCalls) > 0 || strings.Contains(err.Error(), key)) {
		t.Errorf("a failure must be an *Error, without calls or the key: %#v, %v", err, r.ToolCalls)
	}
	return r
}

func (d dialect) play(t *testing.T, handle http.HandlerFunc, changes ...func(*providers.Config)) result {
	t.Helper()
	return ask(t, d.open(t, serve(t, handle).URL, changes...), hello)
}

func (r result) fault() providers.Fault {
	if r.err == nil {
		return ""
	}
	return r.err.Fault
}

func q(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func halves(s string) []string { return []string{s[:len(s)/2], s[len(s)/2:]} }

func isObject(s string) bool {
	var fields map[string]any
	return json.Unmarshal([]byte(s), &fields) == nil && fields != nil
}

// pairing checks that every call is answered before anything else is said.
type pairing struct {
	open map[string]bool
	err  error
}

func (p *pairing) check(ok bool, why string) {
	if !ok && p.err == nil {
		p.err = errors.New(why)
	}
}

func (p *pairing) call(id, arguments string) {
	if p.open == nil {
		p.open = map[string]bool{}
	}
	p.check(id != "" && !p.open[id] && isObject(arguments), "a bad call: "+id+arguments)
	p.open[id] = true
}

func (p *pairing) result(id string) {
	p.check(p.open[id], "a result without a call: "+id)
	delete(p.open, id)
}

func (p *pairing) settled() { p.check(len(p.open) == 0, "a call without a result") }
