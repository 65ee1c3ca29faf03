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
		switch p := e.Payload.(type) {
		case event.Thinking:
			r.reasoning += p.Text
		case event.Delta:
			r.text += p.Text
		case event.Progress:
			if p.Call == "flood" {
				continue
			}
			for line := range strings.Lines(p.Text) {
				if r.outputs[line] {
					t.Fatalf("the output %q came twice", line)
				}
				r.outputs[line] = true
			}
		case event.Assistant:
			if r.reasoning != p.Reasoning || r.text != p.Text {
				t.Fatalf("the deltas gave %q and %q, not %q and %q", r.reasoning, r.text, p.Reasoning, p.Text)
			}
			r.reasoning, r.text = "", ""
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
	flood := event.Progress{Call: "flood", Text: strings.Repeat("x", 9<<20)}
	rapid.Check(t, func(t *rapid.T) {
		log, err := conversations.Create(store.Header{ID: store.NewID()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer log.Close()
		runs++
		r := &reader{feed: Follow(countingLog{log, &subscriptions}, 0), outputs: map[string]bool{}}
		defer r.feed.Close()
		reply, lines := event.Assistant{}, 0
		write := func(whole *string) func(*rapid.T) {
			return func(t *rapid.T) {
				piece := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "piece")
				*whole += piece
				if whole == &reply.Text {
					log.Broadcast(event.Delta{Text: piece})
				} else {
					log.Broadcast(event.Thinking{Text: piece})
				}
			}
		}
		finish := func(*rapid.T) {
			log.Append(reply)
			reply.Reasoning, reply.Text = "", ""
		}
		t.Repeat(map[string]func(*rapid.T){
			"think":  write(&reply.Reasoning),
			"speak":  write(&reply.Text),
			"finish": finish,
			"fail": func(*rapid.T) {
				log.Broadcast(event.Discarded{})
				reply.Reasoning, reply.Text = "", ""
			},
			"output": func(*rapid.T) {
				lines++
				log.Broadcast(event.Progress{Call: "call", Text: fmt.Sprintln(lines)})
			},
			"lag": func(*rapid.T) { log.Broadcast(flood) },
			"read": func(t *rapid.T) {
				log.Broadcast(event.Changed{})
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
