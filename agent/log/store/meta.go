package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Meta is what a list shows of a conversation. It is folded from the log and
// kept beside it.
type Meta struct {
	Header
	Label event.Label `json:"label"`
	// Updated is when a message was last sent or a turn ended, in Unix milliseconds.
	Updated      int64        `json:"updated"`
	Messages     int          `json:"messages"`
	Totals       event.Totals `json:"totals"`
	LeftWorktree bool         `json:"leftWorktree,omitempty"`
	// Asking says that a plan or question has had no answer, also if a restart ended its turn.
	Asking bool `json:"asking,omitempty"`
	// Stalled says that a restart broke off a turn, which waits for a person to carry it on.
	Stalled bool `json:"stalled,omitempty"`
	// Problem says why the conversation cannot be opened, if that is known.
	Problem phrase.Phrase `json:"-"`
}

func summarise(found contents) Meta {
	meta := Meta{Header: found.header, Updated: found.header.Created}
	for _, e := range found.events {
		meta.apply(e)
	}
	return meta
}

// apply folds in one event, and reports whether the sidecar is due for writing.
func (m *Meta) apply(e event.Event) bool {
	switch p := e.Payload.(type) {
	case event.Labelled:
		m.Label, m.Stalled = p.Label, m.Stalled && !p.Label.Archived
		return true
	case event.User:
		m.Messages++
		m.Updated, m.Asking, m.Stalled = e.Time, false, false
		return true
	case event.Ran:
		// A conversation of commands alone is listed and kept too.
		m.Messages++
		m.Updated = e.Time
		return true
	case event.TurnEnd:
		m.Updated, m.Asking = e.Time, m.Asking && p.Outcome == event.Interrupted
		m.Stalled = p.Code == event.CodeStalled && !m.Asking && e.Seq > m.Inherited
		return true
	case event.Asked, event.Decided, event.Rewound:
		if decided, ok := p.(event.Decided); ok && decided.Card.Kind == event.CardNetwork {
			return false // a job's, which may come while a question waits
		}
		asked, asks := p.(event.Asked)
		was, stalled := m.Asking, m.Stalled
		m.Asking, m.Stalled = asks && !asked.Card.Kind.Approves(), m.Stalled && !event.Is[event.Rewound](e)
		return m.Asking != was || m.Stalled != stalled
	case event.Note:
		if p.Code == event.CodeStalled {
			m.Stalled = false
			return true
		}
	case event.Billed:
		if e.Seq > m.Inherited {
			m.Totals.Add(p.Request)
		}
	case event.Configured:
		left := m.LeftWorktree
		m.LeftWorktree = p.Settings.LeftWorktree
		return m.LeftWorktree != left
	}
	return false
}

// saveMeta does not sync: a sidecar lost to a power cut is folded again.
func (l *Log) saveMeta() error {
	data, err := json.Marshal(l.meta)
	if err != nil {
		return err
	}
	path := filepath.Join(l.dir, metaFile)
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		os.Remove(path + ".new")
		return phrase.Errorf("save the conversation: %w", disk.Explain(err))
	}
	return os.Rename(path+".new", path)
}

func (s *Store) readMeta(id string) (Meta, error) {
	var meta Meta
	data, err := os.ReadFile(filepath.Join(s.Dir, id, metaFile))
	if err == nil {
		err = json.Unmarshal(data, &meta)
	}
	return meta, err
}

// Stamp is when a conversation's sidecar last changed, or zero if it has none.
func (s *Store) Stamp(id string) time.Time {
	info, err := os.Stat(filepath.Join(s.Dir, id, metaFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// IDs lists the folders in the store, oldest first.
func (s *Store) IDs() ([]string, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, phrase.Errorf("list conversations: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Meta describes a conversation from its sidecar, and reads the log only if the
// sidecar is lost. One that cannot be read is described with its Problem.
func (s *Store) Meta(id string) (Meta, error) {
	if err := s.exists(id); err != nil {
		return Meta{}, err
	}
	meta, err := s.readMeta(id)
	if meta.Format > format {
		meta.Problem = phrase.New("conversation %s %v", id, newerFormat(meta.Format))
	} else if err != nil {
		header, events, err := s.Read(id)
		meta = summarise(contents{header: header, events: events})
		if err != nil {
			meta.Problem = phrase.Of(err)
		}
	}
	meta.ID = id
	return meta, nil
}
