// Package journal is a conversation's log together with what is known from it: the
// settings, the queue, the turns that changed files, and what the model has been told.
// Every change that depends on those is decided and appended under its one lock.
package journal

import (
	"cmp"
	"strings"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
)

// Journal is safe for concurrent use.
type Journal struct {
	*store.Log
	Header store.Header

	mu   sync.Mutex
	fold fold
}

// New takes over an open log.
func New(log *store.Log) *Journal { return &Journal{Log: log, Header: log.Meta().Header} }

// current needs mu.
func (j *Journal) current() *fold {
	j.fold.catchUp(j.Log)
	return &j.fold
}

// View is the log as it stands. Callers must not change what it holds.
func (j *Journal) View() View {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current().View
}

// Events returns every stored event. Callers must not change them.
func (j *Journal) Events() []event.Event { return j.Since(0) }

// Settings returns the choices in force.
func (j *Journal) Settings() event.Settings { return j.View().Settings }

// Worktree is the conversation's own, while it has one.
func (j *Journal) Worktree() *store.Worktree {
	if j.Settings().LeftWorktree {
		return nil
	}
	return j.Header.Worktree
}

// Adjust stores the settings as change leaves them, unless it fails. A person's
// change goes through the gate, which owns the preset and the revision.
func (j *Journal) Adjust(change func(*event.Settings) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	settings := j.current().Settings
	if err := change(&settings); err != nil || settings == j.fold.Settings {
		return err
	}
	return j.Append(event.Configured{Settings: settings})
}

// SetMode changes how work advances.
func (j *Journal) SetMode(mode event.Mode) error {
	return j.Adjust(func(s *event.Settings) error { s.Mode = mode; return nil })
}

// Relabel stores the label as change leaves it.
func (j *Journal) Relabel(change func(*event.Label)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	label := j.Meta().Label
	change(&label)
	return j.Append(event.Labelled{Label: label})
}

// Notice tells people something once, however often it is found.
func (j *Journal) Notice(level event.Level, code string, says phrase.Phrase) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if notice := event.NewNotice(level, code, says); !j.current().noticed[notice.Text] {
		// A notice that cannot be saved is not worth failing for; the next event will.
		_ = j.Append(notice)
	}
}

// Tell adds a note for the model on what a person did.
func (j *Journal) Tell(code, text string) error { return j.Append(event.Note{Code: code, Text: text}) }

// Told is the latest standing note on a topic, or "".
func (j *Journal) Told(topic string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current().told[topic]
}

// ToldUnder is the size of the standing notes whose topics start with prefix.
func (j *Journal) ToldUnder(prefix string) (bytes int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for topic, text := range j.current().told {
		if strings.HasPrefix(topic, prefix) {
			bytes += len(text)
		}
	}
	return bytes
}

// Untold returns a standing note, unless it is the latest on its topic already.
func (j *Journal) Untold(topic, text string) []event.Payload {
	if j.Told(topic) == text {
		return nil
	}
	return []event.Payload{event.Note{Code: topic, Topic: topic, Text: text}}
}

// Seen is the hash of a file as the model last saw it, or "".
func (j *Journal) Seen(path string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current().seen[path]
}

// Model is the conversation's model, corrected by what its refusals have taught.
func (j *Journal) Model(cfg *config.Config) (config.Model, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f := j.current()
	m, err := cfg.ResolveModel(f.Settings.Model)
	if learnt := f.windows[m.Ref]; learnt > 0 && m.ContextWindow > 0 {
		m.ContextWindow = min(m.ContextWindow, learnt)
	}
	m.Vision = m.Vision && !f.blind[m.Ref]
	m.Effort = cmp.Or(f.Settings.Effort, m.Effort)
	return m, err
}

// Deliver appends what compose makes of the queued messages, none of which can be
// edited or withdrawn meanwhile. It returns the messages among the payloads. Compose
// must not call the journal.
func (j *Journal) Deliver(compose func(queued []event.User) []event.Payload) (delivered []event.User, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var queued []event.User
	for _, message := range j.current().Queue {
		queued = append(queued, event.User{ID: message.ID, Text: message.Text, Prompt: message.Prompt, Attachments: message.Attachments})
	}
	payloads := compose(queued)
	if len(payloads) == 0 {
		return nil, nil
	}
	for _, payload := range payloads {
		if message, ok := payload.(event.User); ok {
			delivered = append(delivered, message)
		}
	}
	return delivered, j.Append(payloads...)
}

// ChangeQueued durably appends what change makes of a message that is still queued.
func (j *Journal) ChangeQueued(id string, change func(old event.Queued) event.Payload) error {
	j.mu.Lock()
	err := refusal.Conflict.Errorf("that message has already left the queue; send a new one to correct it")
	if i := j.current().queued(id); i >= 0 {
		err = j.Append(change(j.fold.Queue[i]))
	}
	j.mu.Unlock()
	if err != nil {
		return err
	}
	return j.Sync()
}
