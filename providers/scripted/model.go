// Package scripted is the model that Reasonix's tests talk to: a chat
// completions server on loopback that plays a script.
//
// It is as strict as the strictest paid one. Unpaired calls, arguments that are no
// object, dropped reasoning, empty messages, bad tool names, damaged or large images,
// and an effort or a max_tokens that DeepSeek lacks get a 400 and fail the test. A
// prompt past the window, a pattern that OpenAI refuses and whatever is past the Limits
// get the vendor's own error. Without max_tokens, a reply of the model Name stops at 8K.
//
// It bills by this model of a prefix cache: a token is four bytes of the tool
// list and the messages as they were sent; a request hits on the longest run of
// whole leading messages that an earlier request also began with, if the model, the
// tools, tool_choice and the effort were the same, rounded down to 64 tokens; nothing expires.
package scripted

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"reasonix/providers"
	_ "reasonix/providers/openai" // the kind that Provider builds
)

// Name is the model that the server lists. It answers to any.
const Name = "deepseek-v4-flash"

// Model is a running server. It stops when its test ends.
type Model struct {
	// URL is the base URL, ending in /v1.
	URL string

	t      testing.TB
	script func(Request) Reply
	closed chan struct{}

	mu        sync.Mutex
	aside     func(Request) Reply
	window    int
	requests  []Request
	asides    []Request
	overflows int
	refusals  int
	limits    Limits
	cache     cache
	reasoning map[string]string // what was thought before each call, by its id
}

// New plays replies in order, and then says "Done." to every request.
func New(t testing.TB, replies ...Reply) *Model {
	return NewFunc(t, func(r Request) Reply {
		if r.Index < len(replies) {
			return replies[r.Index]
		}
		return Text("Done.")
	})
}

// NewFunc asks script for each reply. It may block, and runs concurrently when
// requests overlap.
func NewFunc(t testing.TB, script func(Request) Reply) *Model {
	m := &Model{
		t: t, script: script, closed: make(chan struct{}), window: 1_000_000, reasoning: map[string]string{},
		aside: func(Request) Reply { return Text("Summary of the work so far.") },
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", m.complete)
	routes.HandleFunc("GET /v1/models", listModels)
	server := httptest.NewServer(routes)
	m.URL = server.URL + "/v1"
	t.Cleanup(func() {
		close(m.closed)
		server.CloseClientConnections()
		server.Close()
	})
	return m
}

// Provider is a client of kind "openai" for the server.
func (m *Model) Provider() providers.Provider {
	p, err := providers.New("openai", providers.Config{Name: "scripted", BaseURL: m.URL, Model: Name, Vision: true})
	if err != nil {
		m.t.Fatal(err)
	}
	return p
}

// SetWindow sets the most tokens that a prompt may have, at first a million.
func (m *Model) SetWindow(tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.window = tokens
}

// SetAside scripts the requests that name a purpose, such as titles and
// summaries, or offer no tool. At first they all get "Summary of the work so far."
func (m *Model) SetAside(script func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.aside = script
}

// Requests returns those that reached the script, in order.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last is the latest of Requests. It ends the test if there is none.
func (m *Model) Last() Request {
	m.t.Helper()
	requests := m.Requests()
	if len(requests) == 0 {
		m.t.Fatal("the model has had no request")
	}
	return requests[len(requests)-1]
}

// Asides returns the requests that SetAside scripts, in order.
func (m *Model) Asides() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.asides)
}

// Overflows counts the requests that were refused for their length.
func (m *Model) Overflows() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.overflows
}
