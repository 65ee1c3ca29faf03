package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/slash"
	"reasonix/providers"
	"reasonix/providers/scripted"
	"reasonix/tools"
)

func TestATurnReadsEditsAndRunsInTheSandbox(t *testing.T) {
	model := scripted.New(t,
		scripted.Reply{Reasoning: "Look first.", Calls: scripted.Call("read_file", args{"path": "sum.sh"}).Calls},
		scripted.Call("edit_file", args{"path": "sum.sh", "old_string": "-", "new_string": "+"}),
		bash("sh sum.sh"), scripted.Text("Fixed in [sum.sh](sum.sh:1), not [here](sum.sh:9)."))
	r := newRig(t, model, "")
	r.write("sum.sh", "echo $((40 - 2))\n")
	r.write("AGENTS.md", "Indent with tabs.")
	c := r.new(conversation.New{})
	end := c.play("Fix the sum.")

	if results := model.Last().Results(); len(results) != 3 || strings.TrimSpace(results[2]) != "42" {
		t.Errorf("results = %q", results)
	}
	if first := model.Requests()[0]; !strings.Contains(first.Messages[0].Text, "Indent with tabs.") || first.Last().Text != "Fix the sum." || len(first.Body) > 16_000 {
		t.Errorf("the first request has %d bytes and ends in %q", len(first.Body), first.Last().Text)
	}
	if cited := last[event.Assistant](c).Citations; len(cited) != 2 || !cited[0].OK || cited[1].OK {
		t.Errorf("citations = %+v", cited)
	}
	if end.Changes == nil || end.Changes.Files[0].Path != "sum.sh" || breaks(model) > 0 || r.Catalog.List()[0].Title != "Fix the sum." {
		t.Errorf("changes = %+v, breaks = %d, list = %+v", end.Changes, breaks(model), r.Catalog.List())
	}
}

// withTool offers one more built-in tool for the length of a test.
func withTool(t *testing.T, tool tools.Tool) { t.Cleanup(tools.RegisterBuiltin(tool)) }

func TestReadOnlyCallsRunTogetherAndAnswerInOrder(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	withTool(t, tools.New(tools.Spec{Name: "meet", Schema: "{}", ReadOnly: true}, func(_ context.Context, _ *tools.Call, a struct{ N int }) (string, error) {
		arrived.Done()
		arrived.Wait()
		return fmt.Sprint(a.N), nil
	}))
	meet := func(n int) scripted.Reply { return scripted.Call("meet", args{"n": n}) }
	model := scripted.New(t, together(meet(1), meet(2), meet(3), bash("echo 4")))
	newRig(t, model, "").new(conversation.New{}).play("Go.")
	if got := strings.TrimSpace(strings.Join(model.Last().Results(), " ")); got != "1 2 3 4" {
		t.Errorf("results = %q", got)
	}
}

type panicking struct{}

func init() {
	providers.Register("panicking", func(providers.Config) (providers.Provider, error) { return panicking{}, nil })
}

func (panicking) Name() string { return "panicking" }
func (panicking) Stream(context.Context, providers.Request) (<-chan providers.Chunk, error) {
	panic("provider broke")
}

func TestAPanicEndsThatTurnOnly(t *testing.T) {
	withTool(t, tools.New(tools.Spec{Name: "boom", Schema: "{}"}, func(context.Context, *tools.Call, struct{}) (string, error) { panic("tool broke") }))
	model := scripted.New(t, scripted.Call("boom", args{}), scripted.Text("Still here."))
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.send("Go.")
	if end := c.end(); end.Outcome != event.Failed || !strings.Contains(end.Text, "tool broke") {
		t.Errorf("after a tool's panic: %+v", end)
	}
	r.configure("[[providers]]\nname = \"broken\"\nkind = \"panicking\"\nbase_url = \"http://127.0.0.1\"\nmodel = \"m\"")
	for _, branch := range []int{1, 2} {
		r.must(c.Configure(conversation.Change{Branch: &branch, Model: new("broken")}))
		c.send("Again.")
		if end := c.end(); end.Outcome != event.Failed || !strings.Contains(end.Text, "provider broke") {
			t.Errorf("after a provider's panic: %+v", end)
		}
	}
	r.must(c.Configure(conversation.Change{Branch: new(1), Model: new("test")}))
	if c.play("Once more."); c.Result() != "Still here." {
		t.Errorf("the next turn gave %q", c.Result())
	}
}

func TestStopKeepsTheTextSoFarAndTheQueue(t *testing.T) {
	hold := scripted.HoldAfter(2)
	model := scripted.New(t, scripted.Reply{Text: "one two three", Piece: 4, Hold: hold}, scripted.Text("Next."))
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.send("Count.")
	await[event.Delta](c)
	c.send("Withdrawn.")
	c.send("Draft.")
	queue := c.State().Queue
	r.must(errors.Join(c.Withdraw(queue[0].ID), c.EditQueued(t.Context(), queue[1].ID, "Edited.")))
	c.Cancel()
	<-hold.Dropped()
	if end, partial := c.end(), last[event.Assistant](c); end.Outcome != event.Stopped || !partial.Partial || !strings.HasPrefix(partial.Text, "one ") {
		t.Errorf("end = %+v, reply = %+v", end, partial)
	}
	c = r.restart(c)
	if queue := c.State().Queue; len(queue) != 1 || queue[0].Text != "Edited." {
		t.Fatalf("queue = %+v", queue)
	}
	c.play("Go on.")
	if text := model.Last().Text(); !strings.HasSuffix(text, "Edited.\nGo on.") || strings.Contains(text, "Withdrawn.") || breaks(model) > 0 {
		t.Errorf("the request ends %q", text[len(text)-60:])
	}
}

func TestAQueuedMessageJoinsAtTheNextStepOrStartsTheNextTurn(t *testing.T) {
	first, second := scripted.HoldAfter(0), scripted.HoldAfter(0)
	model := scripted.New(t, scripted.Reply{Calls: bash("true").Calls, Hold: first}, scripted.Reply{Text: "One.", Hold: second}, scripted.Text("Two."))
	c := newRig(t, model, "").new(conversation.New{})
	c.send("Start.")
	<-first.Reached()
	c.send("Joins.")
	first.Release()
	<-second.Reached()
	c.send("Follows.")
	second.Release()
	c.done()
	requests := model.Requests()
	if len(requests) != 3 || requests[1].Last().Text != "Joins." || requests[2].Last().Text != "Follows." || len(all[event.TurnEnd](c)) != 2 {
		t.Errorf("%d requests and %d turns", len(requests), len(all[event.TurnEnd](c)))
	}
}

func TestShutdownStoresTheTextSoFar(t *testing.T) {
	r := newRig(t, scripted.New(t, scripted.Reply{Text: "half of it", Piece: 4, Hold: scripted.HoldAfter(1)}), "")
	c := r.new(conversation.New{})
	c.send("Go.")
	await[event.Delta](c)
	c = r.restart(c)
	if last[event.Assistant](c).Text != "half" || last[event.TurnEnd](c).Outcome != event.Interrupted {
		t.Errorf("events = %+v", c.Events())
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	busy := scripted.Reply{Status: 503, Text: "busy"}
	const leaked = `<｜DSML｜invoke name="bash"><｜DSML｜parameter name="command" string="true">touch ran`
	cut := scripted.Reply{Text: "Half an", Finish: "length"}
	for name, tc := range map[string]struct {
		replies      []scripted.Reply
		requests     int
		result, code string
	}{
		"a 503 is retried":                  {[]scripted.Reply{busy, scripted.Text("Through.")}, 2, "Through.", ""},
		"a cut stream's call never runs":    {[]scripted.Reply{{Text: "Lost.", Calls: bash("touch ran").Calls, Cut: true}, scripted.Text("Whole.")}, 2, "Whole.", ""},
		"a 401 is not retried":              {[]scripted.Reply{{Status: 401}}, 1, "", "auth"},
		"a 402 is not retried":              {[]scripted.Reply{{Status: 402}}, 1, "", "balance"},
		"an hour's wait is not sat out":     {[]scripted.Reply{{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}}, 1, "", "rate_limit"},
		"an empty reply is asked again":     {[]scripted.Reply{{Reasoning: "Hm."}, scripted.Text("Here.")}, 2, "Here.", ""},
		"empty replies end with a cause":    {slices.Repeat([]scripted.Reply{{}}, 9), 4, "", "bad_reply"},
		"a reply cut by length continues":   {[]scripted.Reply{cut, scripted.Text(" answer.")}, 2, "Half an answer.", ""},
		"half a call never runs":            {[]scripted.Reply{{Calls: scripted.Call("bash", `{"command": "touch ran`).Calls, Finish: "length"}}, 2, "Done.", ""},
		"nor half of one that leaked":       {[]scripted.Reply{scripted.Text(leaked), bash("true")}, 3, "Done.", ""},
		"which may be quoted":               {[]scripted.Reply{scripted.Text("> " + leaked)}, 1, "> " + leaked, ""},
		"a storm in one reply is cut short": {[]scripted.Reply{together(slices.Repeat([]scripted.Reply{bash("echo >> f; [ $(wc -l < f) -le 3 ] || touch ran")}, 9)...)}, 2, "Done.", ""},
		"a storm ends":                      {slices.Repeat([]scripted.Reply{bash("true")}, 20), 4, "", "storm"},
		"so does one of two calls in turn":  {slices.Repeat([]scripted.Reply{bash("true"), bash("false")}, 20), 6, "", "storm"},
		"and one whose results differ":      {slices.Repeat([]scripted.Reply{bash("echo >> f; wc -l f")}, 20), 6, "", "storm"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := scripted.New(t, tc.replies...)
			r := newRig(t, model, "")
			c := r.new(conversation.New{})
			c.send("Go.")
			end := c.end()
			if end.Code != tc.code || c.Result() != tc.result || len(model.Requests()) != tc.requests || r.read("ran") != "<none>" || breaks(model) > 0 {
				t.Errorf("end = %q %q, result = %q after %d requests", end.Code, end.Text, c.Result(), len(model.Requests()))
			}
		})
	}
}

func TestARetryShowsItsCountdownAndStopEndsIt(t *testing.T) {
	c := newRig(t, scripted.New(t, scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"300"}}}), "").new(conversation.New{})
	before := time.Now().UnixMilli()
	c.send("Go.")
	if retry := c.until(func(s conversation.State) bool { return s.Retry != nil }).Retry; retry.At < before+300_000 || retry.Attempt != 1 {
		t.Errorf("retry = %+v", retry)
	}
	if c.Cancel(); c.end().Outcome != event.Stopped || c.State().Retry != nil {
		t.Errorf("state = %+v", c.State())
	}
}

func TestTheStormCountResetsWithEachEditAndEachTurn(t *testing.T) {
	var replies []scripted.Reply
	for i := range 6 {
		replies = append(replies, writeFile(fmt.Sprint("v", i)), bash("true"))
	}
	again := []scripted.Reply{bash("true"), bash("true"), scripted.Text("Done.")}
	c := newRig(t, scripted.New(t, slices.Concat(replies, again, again, again)...), "").new(conversation.New{})
	for range 3 {
		c.play("Go.")
	}
}

func TestAMessageThatJoinsResetsTheStormCount(t *testing.T) {
	list, hold := scripted.Call("ls", args{"path": "."}), scripted.HoldAfter(0)
	c := newRig(t, scripted.New(t, list, list, scripted.Reply{Calls: list.Calls, Hold: hold}, list, list), "").new(conversation.New{})
	c.send("Go.")
	<-hold.Reached()
	c.send("Look again, twice.")
	hold.Release()
	c.done()
}

func TestALongResultIsCutAndKeptWhole(t *testing.T) {
	long := "head" + strings.Repeat("汉", 50_000) + "tail"
	withTool(t, tools.New(tools.Spec{Name: "long", Schema: "{}", ReadOnly: true}, func(context.Context, *tools.Call, struct{}) (string, error) { return long, nil }))
	model := scripted.NewFunc(t, func(r scripted.Request) scripted.Reply {
		switch r.Index {
		case 0:
			return scripted.Call("long", args{})
		case 1:
			_, name, _ := strings.Cut(r.Results()[0], "the whole is in ")
			return bash("wc -c < " + strings.Fields(name)[0])
		}
		return scripted.Text("Done.")
	})
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.play("Go.")
	results := model.Last().Results()
	if n := len([]rune(results[0])); n > tools.MaxResult || !strings.HasPrefix(results[0], "head汉") || !strings.HasSuffix(results[0], "汉tail") || strings.TrimSpace(results[1]) != fmt.Sprint(len(long)) {
		t.Errorf("the result has %d characters, and the kept copy %q bytes", n, results[1])
	}
	f, err := c.Scratch.Open(all[event.ToolResult](c)[0].Detail.Whole)
	r.must(err)
	defer f.Close()
	if whole, _ := io.ReadAll(f); string(whole) != long {
		t.Errorf("Whole gives %d bytes", len(whole))
	}
}

func TestAServerThatCannotStartIsReported(t *testing.T) {
	r := newRig(t, scripted.New(t), "[[plugins]]\nname = \"broken\"\ncommand = \"no-such-program\"")
	c := r.new(conversation.New{})
	if c.play("Go."); !strings.Contains(last[event.Notice](c).Text, "no-such-program") {
		t.Errorf("notice = %q", last[event.Notice](c).Text)
	}
}

func TestBadInputIsRefusedByKind(t *testing.T) {
	r := newRig(t, scripted.New(t), "")
	c := r.new(conversation.New{})
	send := func(in conversation.Input) error { _, err := slash.Send(t.Context(), c.Conversation, in); return err }
	_, created := r.Create(conversation.New{Preset: "everything"})
	_, got := r.Get("../home")
	_, attached := c.Log.Attach("big", io.LimitReader(zeros{}, journal.MaxUpload+1))
	for name, tc := range map[string]struct{ err, kind error }{
		"empty":      {send(conversation.Input{Text: " \n"}), refusal.Invalid},
		"long":       {send(conversation.Input{Text: strings.Repeat("x", conversation.MaxMessage+1)}), refusal.TooLarge},
		"command":    {send(conversation.Input{Text: "/nosuchcommand"}), refusal.Invalid},
		"attachment": {send(conversation.Input{Attachments: []event.Attachment{{Blob: "../log.jsonl"}}}), refusal.Invalid},
		"model":      {c.Configure(conversation.Change{Model: new("nope")}), refusal.Invalid},
		"preset":     {created, refusal.Invalid},
		"id":         {got, refusal.NotFound},
		"upload":     {attached, refusal.TooLarge},
	} {
		if !errors.Is(tc.err, tc.kind) {
			t.Errorf("%s: got %v, want %v", name, tc.err, tc.kind)
		}
	}
	if c.play("/etc/hosts is wrong"); len(all[event.User](c)) != 1 {
		t.Errorf("messages = %+v", all[event.User](c))
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestAttachmentsAndReferencesReachTheModelAsNotes(t *testing.T) {
	model := scripted.New(t)
	r := newRig(t, model, "")
	r.write("notes.txt", "quince\n")
	c := r.new(conversation.New{})
	text, err := c.Log.Attach(`C:\fakepath\my "log".txt`, strings.NewReader("medlar\n"))
	r.must(err)
	image, err := c.Log.Attach("shot.png", strings.NewReader(blank(2, 2)))
	r.must(err)
	_, err = slash.Send(t.Context(), c.Conversation, conversation.Input{Text: "See @notes.txt", Attachments: []event.Attachment{text, image}})
	r.must(err)
	c.done()
	if note := model.Last().Last().Text; !strings.Contains(note, "quince") || !strings.Contains(note, "medlar") || last[event.User](c).Text != "See @notes.txt" {
		t.Errorf("note = %q", note)
	}
	if notice := last[event.Notice](c).Text; !strings.Contains(notice, "takes no images") {
		t.Errorf("notice = %q", notice)
	}
}
