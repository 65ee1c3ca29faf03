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

// task is a hundred requests: reads of 4 KB files, searches, edits and
// commands, each with some reasoning. It is summarised after each of its parts but the last.
type task struct{ parts int }

func (k task) run(t testing.TB) (event.Totals, *scripted.Model) {
	var replies []scripted.Reply
	for i := range 100 - k.parts {
		name := fmt.Sprintf("file%d.txt", i/4)
		reply := []scripted.Reply{
			scripted.Call("read_file", args{"path": name}),
			scripted.Call("grep", args{"pattern": fmt.Sprintf("^marker %d$", i/4)}),
			scripted.Call("edit_file", args{"path": name, "old_string": "marker", "new_string": "done"}),
			bash("head -n 10 " + name),
		}[i%4]
		reply.Reasoning = strings.Repeat("Thinking it over. ", 20)
		if replies = append(replies, reply); k.parts > 1 && (i+1)%(100/k.parts) == 0 {
			replies = append(replies, scripted.Text("That part is done."))
		}
	}
	model := scripted.New(t, replies...)
	r := newRig(t, model, "")
	for i := range 25 {
		r.write(fmt.Sprintf("file%d.txt", i), fmt.Sprintf("marker %d\n", i)+strings.Repeat("a line of forty characters, or so, here\n", 100))
	}
	c := r.new(conversation.New{})
	for c.play("Do the task."); len(stages(c)) < k.parts-1; c.play("Go on.") {
		c.play("/compact")
	}
	return c.State().Totals, model
}

// The model of the cache is that of package scripted.
func BenchmarkCacheHitsOverAHundredSteps(b *testing.B) {
	for name, k := range map[string]task{"whole": {1}, "compacted": {3}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				totals, _ := k.run(b)
				b.ReportMetric(100*totals.HitRate(), "%hits")
				b.ReportMetric(float64(totals.Prompt-totals.CacheHit), "missed")
			}
		})
	}
}

// What a step adds can never hit, and weighs more once the history is short. So it is
// the misses that show whether a compaction has wasted anything.
func TestAHundredStepsHitTheCacheAndTwoSummariesAddFewMisses(t *testing.T) {
	t.Parallel()
	plain, _ := task{1}.run(t)
	if plain.Requests != 100 || plain.HitRate() < 0.97 {
		t.Errorf("%d requests hit %.1f%%", plain.Requests, 100*plain.HitRate())
	}
	compacted, model := task{3}.run(t)
	if missed, least := compacted.Prompt-compacted.CacheHit, plain.Prompt-plain.CacheHit; compacted.Requests != 102 || missed > least*102/100 {
		t.Errorf("%d requests missed %d tokens, against %d without summaries", compacted.Requests, missed, least)
	}
	for _, summary := range model.Asides() {
		if summary.Cached < summary.Tokens*97/100 {
			t.Errorf("a summary hit %d of %d tokens", summary.Cached, summary.Tokens)
		}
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
