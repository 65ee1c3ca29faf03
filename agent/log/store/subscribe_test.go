package store

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
)

// reader rebuilds a conversation from a subscription, as a page does.
type reader struct {
	sub     *Subscription
	seq     int
	writing string
}

func (r *reader) catchUp(t *rapid.T) {
	for {
		events, err := r.sub.Take()
		if err != nil {
			t.Fatal(err)
		}
		if len(events) == 0 {
			return
		}
		for _, e := range events {
			if delta, ok := e.Payload.(event.Delta); ok {
				r.writing += delta.Text
				continue
			}
			if e.Seq != 0 {
				if r.seq++; e.Seq != r.seq {
					t.Fatalf("got event %d in place of %d", e.Seq, r.seq)
				}
			}
			if event.Is[event.Assistant](e) || event.Is[event.Discarded](e) {
				r.writing = ""
			}
		}
	}
}

func TestWhoeverJoinsWhenSeesNoWordLostOrDoubled(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		l, err := s.Create(Header{ID: NewID()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		var readers []*reader
		writing := ""
		t.Repeat(map[string]func(*rapid.T){
			"join": func(t *rapid.T) {
				after := rapid.IntRange(0, len(l.Since(0))).Draw(t, "after")
				readers = append(readers, &reader{sub: l.Subscribe(after), seq: after})
			},
			"delta": func(t *rapid.T) {
				text := rapid.StringN(1, 4, -1).Draw(t, "text")
				writing += text
				l.Broadcast(event.Delta{Text: text})
			},
			"queue":   func(*rapid.T) { l.Append(event.Queued{ID: "q"}) },
			"finish":  func(*rapid.T) { l.Append(event.Assistant{Text: writing}); writing = "" },
			"discard": func(*rapid.T) { l.Broadcast(event.Discarded{}); writing = "" },
			"read": func(t *rapid.T) {
				if len(readers) == 0 {
					t.Skip()
				}
				r := rapid.SampledFrom(readers).Draw(t, "reader")
				if r.catchUp(t); r.writing != writing || r.seq != len(l.Since(0)) {
					t.Fatalf("at %d with %q; want %d with %q", r.seq, r.writing, len(l.Since(0)), writing)
				}
			},
		})
	})
}

func TestAReaderThatNeverReadsIsDroppedAndHoldsNothingUp(t *testing.T) {
	_, l := create(t)
	stuck := l.Subscribe(0)
	for range maxWaiting + 1 {
		if err := l.Append(say("more")); err != nil {
			t.Fatal(err)
		}
	}
	if events, err := stuck.Take(); len(events) > 0 || !errors.Is(err, ErrLagged) {
		t.Fatalf("Take = %d events, %v", len(events), err)
	}
	if events, _ := l.Subscribe(0).Next(t.Context()); len(events) != maxWaiting+1 {
		t.Errorf("resuming gave %d events", len(events))
	}
}

func TestALateJoinerGetsTheTailOfARunningCallsOutput(t *testing.T) {
	_, l := create(t)
	l.Broadcast(event.Progress{Call: "done", Text: "gone"})
	l.Broadcast(event.Progress{Call: "a", Text: strings.Repeat("汉", maxOutput) + "end"})
	l.Append(event.ToolResult{Call: "done"})
	events, _ := l.Subscribe(1).Take()
	outputs := event.All[event.Progress](events)
	if len(outputs) != 1 || len(outputs[0].Text) > maxOutput || !strings.HasPrefix(outputs[0].Text, "汉") || !strings.HasSuffix(outputs[0].Text, "end") {
		t.Errorf("got %d events: %.40v", len(events), events)
	}
}
