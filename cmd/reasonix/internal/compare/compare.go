// Package compare sets two conversations side by side: what each took and cost,
// and where they part.
package compare

import (
	"encoding/json"
	"slices"
	"strings"

	"reasonix/agent/log/event"
)

// Comparison is two conversations' figures.
type Comparison struct {
	A Side `json:"a"`
	B Side `json:"b"`
	// Parting is nil when both said and did the same.
	Parting *Parting `json:"parting"`
}

// Side is one conversation's figures. Those of a fork include what it took over.
type Side struct {
	Models []string `json:"models"`
	Turns  int      `json:"turns"`
	// Steps counts the model's replies.
	Steps       int          `json:"steps"`
	Calls       int          `json:"calls"`
	FailedCalls int          `json:"failedCalls"`
	Compactions int          `json:"compactions"`
	Millis      int64        `json:"ms"`
	Totals      event.Totals `json:"totals"`
	HitRate     float64      `json:"hitRate"`
	// Answer is the last thing that the model said.
	Answer string `json:"answer"`

	moves []Move
}

// Move is a message, a reply's words or a call. Results are no moves: they hold
// times and paths, so two runs of one command rarely agree.
type Move struct {
	Turn int `json:"turn"`
	Step int `json:"step"`
	// Kind is user, reply or call.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Parting is the first moves that differ, after so many Shared ones. A side that
// has ended there is nil.
type Parting struct {
	Shared int   `json:"shared"`
	A      *Move `json:"a"`
	B      *Move `json:"b"`
}

// Of compares two logs.
func Of(a, b []event.Event) Comparison {
	c := Comparison{A: sideOf(a), B: sideOf(b)}
	for i := range max(len(c.A.moves), len(c.B.moves)) {
		if a, b := c.A.move(i), c.B.move(i); a == nil || b == nil || a.Kind != b.Kind || a.Text != b.Text {
			c.Parting = &Parting{i, a, b}
			break
		}
	}
	return c
}

func (s *Side) move(i int) *Move {
	if i < len(s.moves) {
		return &s.moves[i]
	}
	return nil
}

func sideOf(events []event.Event) Side {
	s := Side{Models: []string{}}
	for _, e := range event.Shown(events) {
		s.take(e)
	}
	s.HitRate = s.Totals.HitRate()
	return s
}

func (s *Side) take(e event.Event) {
	add := func(kind, text string) { s.moves = append(s.moves, Move{s.Turns, s.Steps, kind, text}) }
	switch p := e.Payload.(type) {
	case event.User:
		if !p.Joined {
			s.Turns++
		}
		add("user", p.Text)
	case event.Assistant:
		s.Steps++
		if text := strings.TrimSpace(p.Text); text != "" {
			s.Answer = text
			add("reply", text)
		}
		for _, call := range p.Calls {
			s.Calls++
			add("call", call.Name+" "+canonical(call.Arguments))
		}
	case event.ToolResult:
		if p.Failed {
			s.FailedCalls++
		}
	case event.Compacted:
		s.Compactions++
	case event.TurnEnd:
		s.Millis += p.Millis
	case event.Billed:
		if s.Totals.Add(p.Request); !slices.Contains(s.Models, p.Request.Model) {
			s.Models = append(s.Models, p.Request.Model)
		}
	}
}

// canonical makes arguments equal that differ only in spacing and the order of keys.
func canonical(arguments string) string {
	var tree any
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if json.Unmarshal([]byte(arguments), &tree) != nil || encoder.Encode(tree) != nil {
		return arguments
	}
	return strings.TrimSpace(text.String())
}
