package agent

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestWatchersSeeNoMarkupAndEndWithTheRepairedText(t *testing.T) {
	const call = "<tool_call>look\n<arg_key>n</arg_key>\n<arg_value>1</arg_value>\n</tool_call>"
	for _, c := range []struct{ written, text, reasoning string }{
		{"I will look.\n" + call, "I will look.", ""},
		{"I will look.\n" + call[:40], "I will look.", ""},
		{"They want a fruit.\n</think>\n\nQuince.", "Quince.", "They want a fruit."},
		{"It is `" + call[:11] + "` or a < b [1] <", "It is `" + call[:11] + "` or a < b [1] <", ""},
	} {
		r := newRig(t, scripted.New(t, scripted.Reply{Text: c.written, Piece: 3}).Provider(), 0)
		live := r.log.Subscribe(1)
		r.play("Go.")
		events, _ := live.Take()
		shown := ""
		for _, e := range events[:slices.IndexFunc(events, event.Is[event.Assistant])] {
			if delta, ok := e.Payload.(event.Delta); ok {
				shown += delta.Text
			} else if event.Is[event.Discarded](e) {
				if strings.Contains(shown, "<tool") {
					t.Errorf("markup was shown: %q", shown)
				}
				shown = ""
			}
		}
		if reply := all[event.Assistant](r)[0]; reply.Text != c.text || reply.Reasoning != c.reasoning || strings.TrimSpace(shown) != c.text {
			t.Errorf("%q was shown as %q, and stored as %+v", c.written, shown, reply)
		}
	}
}

func TestALoopIsStoppedAndNotSentBack(t *testing.T) {
	const line = "I will check the file once more.\n"
	endless := scripted.HoldAfter(20)
	for name, reply := range map[string]scripted.Reply{
		"at the limit":  {Text: strings.Repeat(line, 300), Finish: "length", Piece: 4000},
		"in reasoning":  {Reasoning: strings.Repeat(line, 300), Text: "So", Finish: "length", Piece: 4000},
		"still running": {Text: strings.Repeat(line, 5000), Piece: 4000, Hold: endless},
	} {
		model := scripted.NewFunc(t, func(scripted.Request) scripted.Reply { return reply })
		r := newRig(t, model.Provider(), 0)
		halt := r.halts(HaltReply)
		if copies := strings.Count(string(model.Last().Body), line[:20]); len(model.Requests()) != 2 || copies != 2 || !strings.Contains(halt.Error(), "repeating itself") {
			t.Errorf("%s: %d requests, the last with %d copies, and then %v", name, len(model.Requests()), copies, halt)
		}
		if billed := all[event.Billed](r); len(billed) != 2 || billed[1].Request.Usage.Completion < 2000 {
			t.Errorf("%s: billed %+v", name, billed)
		}
	}
	<-endless.Dropped()
}

// hanging is a model that needs no socket. It drafts a call for a minute, and then
// hangs, except at its second attempt.
type hanging struct {
	providers.Provider
	attempts int
}

func (h *hanging) Stream(ctx context.Context, _ providers.Request) (<-chan providers.Chunk, error) {
	chunks := make(chan providers.Chunk, 2)
	if h.attempts++; h.attempts == 2 {
		chunks <- providers.Chunk{Type: providers.ChunkText, Text: "Done."}
		chunks <- providers.Chunk{Type: providers.ChunkDone, Finish: providers.FinishStop}
		close(chunks)
		return chunks, nil
	}
	go func() {
		defer close(chunks)
		for range 6 {
			<-time.After(10 * time.Second)
			chunks <- providers.Chunk{Type: providers.ChunkDraft, Text: "x"}
		}
		<-ctx.Done()
	}()
	return chunks, nil
}

func TestASilenceIsAnnouncedAndCanBeRetriedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model, began := &hanging{}, time.Now()
		r := newRig(t, model, 0)
		var heard []bool
		r.silent = func(silence *Silence, lasts bool) {
			if heard = append(heard, lasts); silence.Since != began.Add(time.Minute).UnixMilli() {
				t.Errorf("silent since %v", time.UnixMilli(silence.Since).Sub(began))
			}
			silence.Retry()
		}
		if r.play("Go."); !slices.Equal(heard, []bool{true, false}) || time.Since(began) != time.Minute+patience {
			t.Errorf("heard %v in %v", heard, time.Since(began))
		}
		// The second attempt reported no usage, and counts all the same.
		if billed := all[event.Billed](r); len(billed) != 2 || billed[0].Request.Purpose != event.ForNothing || !billed[1].Request.Estimated || billed[1].Request.Usage.Prompt == 0 {
			t.Errorf("billed %+v", billed)
		}
	})
}

func TestACallThatNeverEndsIsStopped(t *testing.T) {
	model := scripted.New(t, scripted.Reply{Calls: []providers.ToolCall{scripted.Use("change", `{"n":`+strings.Repeat(" ", 400_000))}, Piece: 4000, Hold: scripted.HoldAfter(99)})
	r := newRig(t, model.Provider(), 0)
	if r.play("Go."); !strings.Contains(model.Last().Last().Text, "loop") || len(all[event.ToolResult](r)) > 0 {
		t.Errorf("the model was told %q", model.Last().Last().Text)
	}
}
