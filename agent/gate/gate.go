// Package gate stands between a conversation's tools and the world. It owns the
// preset, its revision, the cards that wait for a person and the grants that they
// gave, under one lock, so that of an answer and a change of preset whichever
// commits first stands. Subagents use their parent's gate.
//
// A new kind of card is a constant in event.CardKind, raised with Ask.
package gate

import (
	"slices"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
)

// Record is the log in which a gate keeps what must outlast it. Grants do not.
type Record interface {
	Settings() event.Settings
	// Adjust stores the settings as change leaves them, unless it fails.
	Adjust(change func(*event.Settings) error) error
	Append(payloads ...event.Payload) error
}

// Gate is safe for concurrent use.
type Gate struct {
	record   Record
	attended bool
	changed  func(waiting bool)

	mu       sync.Mutex
	preset   permission.Preset
	revision int
	cards    []*pending
	grants   []Grant
}

// Grant is what a person has allowed for the rest of a session.
type Grant struct {
	ID string `json:"id"`
	// Scope is the folder, command prefix, host or tool. Text, which Phrase has with
	// its key, says it in words.
	Scope  string        `json:"scope"`
	Text   string        `json:"text"`
	Phrase phrase.Phrase `json:"-"`
	grant  permission.Grant
}

// New returns a gate with the record's preset. Unless it is attended, every card
// fails with ErrUnattended. It calls changed, under its lock, whenever cards or grants do.
func New(record Record, attended bool, changed func(waiting bool)) *Gate {
	settings := record.Settings()
	return &Gate{record: record, attended: attended, changed: changed, preset: permission.Preset(settings.Preset), revision: settings.Revision}
}

// Attended reports whether a person can answer cards.
func (g *Gate) Attended() bool { return g.attended }

// Preset is the one in force.
func (g *Gate) Preset() permission.Preset {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.preset
}

// Open returns the cards that wait and the grants, neither of them nil.
func (g *Gate) Open() ([]event.Card, []Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	cards := []event.Card{}
	for _, card := range g.cards {
		cards = append(cards, card.Card)
	}
	return cards, append([]Grant{}, g.grants...)
}

// Change alters the settings, unless the revision is not the expected one. A new
// preset advances the revision, and answers no card.
func (g *Gate) Change(expected *int, change func(*event.Settings) error) (narrowed bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if expected != nil && *expected != g.revision {
		return false, refusal.Conflict.Errorf("the permissions are at revision %d, not %d; read them again first", g.revision, *expected)
	}
	preset := g.preset
	if err := g.record.Adjust(func(s *event.Settings) error {
		err := change(s)
		if preset = permission.Preset(s.Preset); preset != g.preset {
			s.Revision++
		}
		return err
	}); err != nil || preset == g.preset {
		return false, err
	}
	narrowed = !g.preset.Within(preset)
	g.preset = preset
	g.advance()
	return narrowed, nil
}

// Revoke takes back a grant, and advances the revision.
func (g *Gate) Revoke(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.grants, func(grant Grant) bool { return grant.ID == id })
	if i < 0 {
		return refusal.NotFound.Errorf("there is no grant %q; it may have been revoked already", id)
	}
	// The grant goes even if the disk refuses the new revision.
	g.grants = slices.Delete(g.grants, i, i+1)
	err := g.record.Adjust(func(s *event.Settings) error { s.Revision++; return nil })
	if err == nil {
		g.advance()
	} else {
		g.changed(len(g.cards) > 0)
	}
	return err
}
