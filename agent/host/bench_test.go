package host

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// hundredSteps is a task of a hundred requests: reads of 4 KB files, searches,
// edits and commands, each with some reasoning.
func hundredSteps(t testing.TB) event.Totals {
	var replies []scripted.Reply
	for i := range 99 {
		name := fmt.Sprintf("file%d.txt", i/4)
		reply := []scripted.Reply{
			scripted.Call("read_file", args{"path": name}),
			scripted.Call("grep", args{"pattern": fmt.Sprintf("^marker %d$", i/4)}),
			scripted.Call("edit_file", args{"path": name, "old_string": "marker", "new_string": "done"}),
			bash("head -n 10 " + name),
		}[i%4]
		reply.Reasoning = strings.Repeat("Thinking it over. ", 20)
		replies = append(replies, reply)
	}
	r := newRig(t, scripted.New(t, replies...), "")
	for i := range 25 {
		r.write(fmt.Sprintf("file%d.txt", i), fmt.Sprintf("marker %d\n", i)+strings.Repeat("a line of forty characters, or so, here\n", 100))
	}
	c := r.new(conversation.New{})
	c.play("Do the task.")
	return c.State().Totals
}

// The model of the cache is that of package scripted.
func BenchmarkCacheHitsOverAHundredSteps(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(100*hundredSteps(b).HitRate(), "%hits")
	}
}

func TestAHundredStepsHitTheCache(t *testing.T) {
	t.Parallel()
	if totals := hundredSteps(t); totals.Requests != 100 || totals.HitRate() < 0.97 {
		t.Errorf("%d requests hit %.1f%%", totals.Requests, 100*totals.HitRate())
	}
}

// A step here includes the scripted model's own reading of the request.
func BenchmarkStep(b *testing.B) {
	const steps = 20
	for name, call := range map[string]func(int) scripted.Reply{
		"read":    func(i int) scripted.Reply { return scripted.Call("read_file", args{"path": "f", "offset": i + 1}) },
		"command": func(i int) scripted.Reply { return bash(fmt.Sprint("echo ", i)) },
	} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, scripted.NewFunc(b, func(req scripted.Request) scripted.Reply {
				if done := len(req.Results()); done < steps-1 {
					return call(done)
				}
				return scripted.Text("Done.")
			}), "")
			r.write("f", strings.Repeat("line\n", steps))
			for b.Loop() {
				r.new(conversation.New{}).play("Go.")
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
		})
	}
}

// Replay is reading a log and folding it into the host's state. Continuing also
// makes the next request, which the small window has to compact first.
func BenchmarkReplay(b *testing.B) {
	for name, tokens := range map[string]int{"open": 0, "continue": 10_000_000, "compact": 1_000_000} {
		for _, messages := range []int{2000, 20_000} {
			b.Run(fmt.Sprint(name, "/", messages, "messages"), func(b *testing.B) {
				r := newRig(b, scripted.New(b), "", window(tokens*messages/20_000))
				r.model.SetWindow(10_000_000)
				events := []event.Payload{event.Configured{Settings: event.Settings{Preset: "read-only", Mode: event.ModeNormal}}}
				for i := range messages / 2 {
					events = append(events, event.User{Text: "A question of ordinary length?"},
						event.Billed{Request: event.Request{Purpose: event.ForStep, Usage: providers.Usage{Prompt: 140 * i}}},
						event.Assistant{Text: strings.Repeat("An answer. ", 40)}, event.TurnEnd{Outcome: event.Done})
				}
				for b.Loop() {
					b.StopTimer()
					log, err := r.Catalog.Store.Create(store.Header{ID: store.NewID(), Workspace: r.ws}, nil, events...)
					r.must(err)
					r.must(errors.Join(log.Sync(), log.Close()))
					b.StartTimer()
					c := r.chat(r.Get(log.Meta().ID))
					if c.State(); tokens > 0 {
						c.play("And now?")
					}
					c.Release()
					r.open.evict(r.open.slots[c.ID()])
				}
			})
		}
	}
}

func BenchmarkFirstList(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count, "conversations"), func(b *testing.B) {
			r := newRig(b, scripted.New(b), "")
			for i := range count {
				log, err := r.Catalog.Store.Create(store.Header{ID: fmt.Sprint(i), Workspace: r.ws}, nil)
				r.must(err)
				log.Close()
			}
			for b.Loop() {
				r.Close()
				if r.start(); len(r.Catalog.List()) != count {
					b.Fatal("the list is short")
				}
			}
		})
	}
}
