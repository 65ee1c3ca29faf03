package feed

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// reader folds events as a client does, and checks them against the stored ones.
type reader struct {
	feed            *Feed
	seq             int
	reasoning, text string
	outputs         map[string]bool
}

func (r *reader) read(t *rapid.T) {
	events, err := r.feed.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		if e.Seq != 0 {
			if r.seq++; e.Seq != r.seq {
				t.Fatalf("event %d came in place of %d", e.Seq, r.seq)
			}
		}
		switch e.Type {
		case event.Thinking:
			r.reasoning += e.Text
		case event.Delta:
			r.text += e.Text
		case event.Progress:
			for line := range strings.Lines(e.Text) {
				if r.outputs[line] {
					t.Fatalf("the output %q came twice", line)
				}
				r.outputs[line] = true
			}
		case event.Assistant:
			if r.reasoning != e.Reasoning || r.text != e.Text {
				t.Fatalf("the deltas gave %q and %q, not %q and %q", r.reasoning, r.text, e.Reasoning, e.Text)
			}
			fallthrough
		case event.Discarded:
			r.reasoning, r.text = "", ""
		}
	}
}

type countingLog struct {
	*store.Log
	subscriptions *int
}

func (l countingLog) Subscribe(after int) *store.Subscription {
	*l.subscriptions++
	return l.Log.Subscribe(after)
}

func TestDeltasAddUpHoweverTheReaderLags(t *testing.T) {
	conversations, runs, subscriptions := &store.Store{Dir: t.TempDir()}, 0, 0
	flood := event.Event{Type: event.Changed, Text: strings.Repeat("x", 9<<20)}
	rapid.Check(t, func(t *rapid.T) {
		log, err := conversations.Create(store.Header{ID: store.NewID()})
		if err != nil {
			t.Fatal(err)
		}
		defer log.Close()
		runs++
		r := &reader{feed: Follow(countingLog{log, &subscriptions}, 0), outputs: map[string]bool{}}
		defer r.feed.Close()
		reply, lines := event.Event{Type: event.Assistant}, 0
		write := func(kind event.Type, whole *string) func(*rapid.T) {
			return func(t *rapid.T) {
				piece := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "piece")
				*whole += piece
				log.Broadcast(event.Event{Type: kind, Text: piece})
			}
		}
		finish := func(*rapid.T) {
			log.Append(reply)
			reply.Reasoning, reply.Text = "", ""
		}
		t.Repeat(map[string]func(*rapid.T){
			"think":  write(event.Thinking, &reply.Reasoning),
			"speak":  write(event.Delta, &reply.Text),
			"finish": finish,
			"fail": func(*rapid.T) {
				log.Broadcast(event.Event{Type: event.Discarded})
				reply.Reasoning, reply.Text = "", ""
			},
			"output": func(*rapid.T) {
				lines++
				log.Broadcast(event.Event{Type: event.Progress, ID: "call", Text: fmt.Sprintln(lines)})
			},
			"lag": func(*rapid.T) { log.Broadcast(flood) },
			"read": func(t *rapid.T) {
				log.Broadcast(event.Event{Type: event.Changed})
				r.read(t)
			},
		})
		for finish(t); r.seq < len(log.Since(0)); {
			r.read(t)
		}
	})
	if subscriptions == runs {
		t.Error("no reader ever lagged")
	}
}
