package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
)

// reader folds a subscription as a client does.
type reader struct {
	sub *Subscription
	// joined is the last event that was stored before it subscribed.
	seq, joined     int
	reasoning, text string
	outputs         map[string]bool
}

func (r *reader) catchUp(t *rapid.T) {
	events, err := r.sub.Take()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		if e.Seq != 0 {
			if r.seq++; e.Seq != r.seq {
				t.Fatalf("event %d came in place of %d", e.Seq, r.seq)
			}
		}
		switch p := e.Payload.(type) {
		case event.Thinking:
			r.reasoning += p.Text
		case event.Delta:
			r.text += p.Text
		case event.Progress:
			for line := range strings.Lines(p.Text) {
				if r.outputs[line] {
					t.Fatalf("the output %q came twice", line)
				}
				r.outputs[line] = true
			}
		case event.Assistant:
			if e.Seq > r.joined && (r.reasoning != p.Reasoning || r.text != p.Text) {
				t.Fatalf("the deltas gave %q and %q, not %q and %q", r.reasoning, r.text, p.Reasoning, p.Text)
			}
			r.reasoning, r.text = "", ""
		case event.Discarded:
			r.reasoning, r.text = "", ""
		}
	}
}

func TestWhoeverJoinsWhenAndHoweverTheyLagSeesNoWordLostOrDoubled(t *testing.T) {
	s, lags := &Store{Dir: t.TempDir()}, 0
	rapid.Check(t, func(t *rapid.T) {
		l, err := s.Create(Header{ID: NewID()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		var readers []*reader
		reply, lines := event.Assistant{}, 0
		write := func(t *rapid.T, whole *string) string {
			piece := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "piece")
			*whole += piece
			return piece
		}
		t.Repeat(map[string]func(*rapid.T){
			"join": func(t *rapid.T) {
				after := rapid.IntRange(0, len(l.Since(0))).Draw(t, "after")
				readers = append(readers, &reader{sub: l.Subscribe(after), seq: after, joined: len(l.Since(0)), outputs: map[string]bool{}})
			},
			"think":   func(t *rapid.T) { l.Broadcast(event.Thinking{Text: write(t, &reply.Reasoning)}) },
			"speak":   func(t *rapid.T) { l.Broadcast(event.Delta{Text: write(t, &reply.Text)}) },
			"output":  func(*rapid.T) { lines++; l.Broadcast(event.Progress{Call: "call", Text: fmt.Sprintln(lines)}) },
			"queue":   func(*rapid.T) { l.Append(event.Queued{ID: "q"}) },
			"finish":  func(*rapid.T) { l.Append(reply); reply = event.Assistant{} },
			"discard": func(*rapid.T) { l.Broadcast(event.Discarded{}); reply = event.Assistant{} },
			"lag": func(*rapid.T) {
				for _, r := range readers {
					r.sub.add(flood)
				}
			},
			"read": func(t *rapid.T) {
				if len(readers) == 0 {
					t.Skip()
				}
				r := rapid.SampledFrom(readers).Draw(t, "reader")
				if r.sub.lagged {
					lags++
				}
				if r.catchUp(t); r.reasoning != reply.Reasoning || r.text != reply.Text || r.seq != len(l.Since(0)) {
					t.Fatalf("at %d with %q and %q; want %d with %+v", r.seq, r.reasoning, r.text, len(l.Since(0)), reply)
				}
			},
		})
	})
	if lags == 0 {
		t.Error("no reader ever lagged")
	}
}

var flood = event.Event{Payload: event.Progress{Call: "flood", Text: strings.Repeat("x", maxWaitingText+1)}}

func TestNothingIsKeptForAReaderThatLagsAndItStillGetsTheWholeLog(t *testing.T) {
	_, l := create(t, say("first"))
	stuck := l.Subscribe(0)
	for range maxWaiting + 2 {
		if err := l.Append(say("more")); err != nil {
			t.Fatal(err)
		}
	}
	if len(stuck.waiting) > 0 {
		t.Errorf("%d events are kept", len(stuck.waiting))
	}
	l.Close()
	events, err := stuck.Next(t.Context())
	if err != nil || len(event.All[event.User](events)) != maxWaiting+3 || !event.Is[event.Changed](events[len(events)-1]) {
		t.Errorf("Next = %d events, %v", len(events), err)
	}
	if _, err := stuck.Next(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("after the end: %v", err)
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
