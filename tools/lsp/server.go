package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"reasonix/tools/piped"
	"reasonix/tools/sandbox"
)

const maxMemory = 2 << 30

// server is one running language server. Apart from what mu guards, it belongs to whoever has its slot.
type server struct {
	*piped.Program
	language *language
	// answered hears of answers that come whether or not anybody still waits for them.
	answered func()
	// terms are the boundary and the packages that it started with.
	terms string
	// disk is what it has been told of the files, and open the texts that it is shown in their place.
	disk    files
	open    map[string]shown
	version int

	mu sync.Mutex
	// changed is closed and replaced whenever what follows changes.
	changed chan struct{}
	greeted bool
	refusal error
	loading bool
	// busy has the tasks that it has announced, such as indexing.
	busy map[string]bool
	// source is how its errors are got, and published has those that it sent for open files.
	source    source
	published map[string]*publication
}

type shown struct {
	text    string
	version int
}

// start returns a server that is held. It goes on starting whether or not anybody waits.
func start(b *sandbox.Boundary, p Project, l *language, idle time.Duration, answered func()) (*server, error) {
	program := l.installed(p.root())
	if program == "" {
		return nil, errors.New("it is not installed")
	}
	s := &server{language: l, answered: answered, open: map[string]shown{}, changed: make(chan struct{}), loading: l.loads, busy: map[string]bool{}, published: map[string]*publication{}}
	env := l.env
	if l.output != "" {
		env = append(slices.Clip(env), l.output+"="+filepath.Join(b.Cache, l.name()))
	}
	var err error
	s.Program, err = piped.Start(b, piped.Options{
		Argv: append([]string{program}, l.args...), Env: env, Permit: p.Permit, MaxMemory: maxMemory, Idle: idle,
		Split: unframe, Frame: frame, Version: "2.0", Handle: s.handle,
	})
	if err != nil {
		return nil, err
	}
	s.Hold()
	go func() {
		err := s.greet(p.root())
		s.change(func() { s.greeted, s.refusal = true, err })
		answered()
	}()
	return s, nil
}

func (s *server) greet(root string) error {
	type folder struct {
		URI  uri    `json:"uri"`
		Name string `json:"name"`
	}
	var answer struct{ Capabilities offers }
	if err := s.Call(s.Life(), piped.Request("initialize", struct {
		// Process stays null: this one's number means nothing in the sandbox.
		Process      *int            `json:"processId"`
		Root         uri             `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      json.RawMessage `json:"initializationOptions,omitempty"`
	}{nil, uriOf(root), []folder{{uriOf(root), filepath.Base(root)}}, json.RawMessage(capabilities), json.RawMessage(s.language.options)}), &answer); err != nil {
		return errors.New(err.Error()) // Unlike the refusal of one request, this is the end of it.
	}
	s.change(func() { s.source = max(s.source, answer.Capabilities.source()) })
	err := s.Send(s.Life(), piped.Request("initialized", struct{}{}))
	if err != nil || s.language.settings == nil {
		return err
	}
	return s.Send(s.Life(), piped.Request("workspace/didChangeConfiguration", struct {
		Settings json.RawMessage `json:"settings"`
	}{s.language.settings(root)}))
}

func (s *server) handle(p *piped.Program, m piped.Message) {
	switch m.Method {
	case "textDocument/publishDiagnostics":
		s.hear(piped.Params[publication](m))
		s.answered()
	case "experimental/serverStatus":
		s.change(func() { s.loading = !piped.Params[struct{ Quiescent bool }](m).Quiescent })
	case "$/progress":
		progress := piped.Params[struct {
			Token json.RawMessage
			Value struct{ Kind string }
		}](m)
		s.change(func() {
			if s.busy[string(progress.Token)] = true; progress.Value.Kind == "end" {
				delete(s.busy, string(progress.Token))
			}
		})
	case "client/registerCapability":
		for _, r := range piped.Params[struct{ Registrations []struct{ Method string } }](m).Registrations {
			if r.Method == "textDocument/diagnostic" {
				s.change(func() { s.source = max(s.source, pulled) })
			}
		}
	}
	// All that a server may ask of a client with these capabilities is content with null.
	if m.ID != nil {
		go p.Send(p.Life(), piped.Message{ID: m.ID, Result: json.RawMessage("null")})
	}
}

func (s *server) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	close(s.changed)
	s.changed = make(chan struct{})
}

// await waits until reached, which runs under mu, is true.
func (s *server) await(ctx context.Context, reached func() bool) error {
	for {
		s.mu.Lock()
		done, changed := reached(), s.changed
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.Life().Done():
			return context.Cause(s.Life())
		}
	}
}

// catchUp waits until the server is ready, and tells it what has changed on the disk.
func (s *server) catchUp(ctx context.Context, disk files) error {
	if err := s.await(ctx, func() bool { return s.greeted && (s.refusal != nil || !s.loading) }); err != nil {
		return err
	} else if s.refusal != nil {
		return s.refusal
	}
	if events := disk.since(s.disk); len(events) > 0 {
		if err := s.Send(ctx, piped.Request("workspace/didChangeWatchedFiles", struct {
			Changes []fileEvent `json:"changes"`
		}{events})); err != nil {
			return err
		}
	}
	s.disk = disk
	return nil
}

// show makes these texts, by path, the ones that are open. The others close last, since a
// server may drop a project that has no open file.
func (s *server) show(ctx context.Context, texts map[string]string) error {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		text := texts[path]
		old, open := s.open[path]
		if open && old.text == text {
			continue
		}
		s.version++
		method, params := "textDocument/didChange", about{Document: textDocument{URI: uriOf(path), Version: s.version}, Changes: []wholeText{{text}}}
		if !open {
			method, params.Changes, params.Document.Language, params.Document.Text = "textDocument/didOpen", nil, s.language.id(path), &text
		}
		s.change(func() { s.published[path] = nil })
		if err := s.Send(ctx, piped.Request(method, params)); err != nil {
			return err
		}
		s.open[path] = shown{text, s.version}
	}
	for path := range s.open {
		if _, stays := texts[path]; !stays {
			if err := s.close(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) close(ctx context.Context, path string) error {
	if err := s.Send(ctx, piped.Request("textDocument/didClose", about{Document: textDocument{URI: uriOf(path)}})); err != nil {
		return err
	}
	delete(s.open, path)
	s.change(func() { delete(s.published, path) })
	return nil
}

// ask asks again where the server dropped a request because it was taking in a change.
func (s *server) ask(ctx context.Context, m piped.Message, result any) error {
	for {
		err := s.Call(ctx, m, result)
		if refusal, ok := errors.AsType[*piped.Error](err); !ok || refusal.Code != contentModified && refusal.Code != serverCancelled {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// locate finds the "definition" or the "references" of what stands at a place in an open file.
func (s *server) locate(ctx context.Context, what, path string, at position) (found locations, err error) {
	params := about{Document: textDocument{URI: uriOf(path)}, Position: &at}
	if what == "references" {
		params.Context = json.RawMessage(`{"includeDeclaration":false}`)
	}
	err = s.ask(ctx, piped.Request("textDocument/"+what, params), &found)
	return found, err
}
