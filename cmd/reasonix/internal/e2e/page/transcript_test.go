package page

import (
	"net/http"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

const atEnd = `((s) => s.scrollHeight - s.clientHeight - s.scrollTop < 4)(document.getElementById("scroller"))`

func TestStreamingLeavesTheReaderAlone(t *testing.T) {
	t.Parallel()
	hold := scripted.HoldAfter(3)
	first := strings.Repeat("An early paragraph.\n\n", 40) + "Keep this phrase selected"
	tab, _ := start(t, rig.New(t), scripted.Reply{Reasoning: "Let me think.", Text: first + strings.Repeat(" while **more** comes.\n\nAnd more", 40) + " The end.", Piece: len(first)/2 + 1, Hold: hold})
	tab.Send("Go on at length.")
	tab.See(".draft", "phrase selected")
	tab.Until(atEnd)
	tab.Click(".draft summary", "Thought")
	top := browser.Eval[float64](tab, `(() => {
		const text = [...document.querySelectorAll(".draft p")].at(-1).firstChild;
		getSelection().setBaseAndExtent(text, 5, text, 16);
		return document.getElementById("scroller").scrollTop;
	})()`)
	hold.Release()
	tab.See(".turn-end", "")
	tab.See(".reasoning", "Let me think.")
	if got := browser.Eval[string](tab, "getSelection().toString()"); got != "this phrase" {
		t.Errorf("the selection became %q", got)
	}
	if got := browser.Eval[float64](tab, `document.getElementById("scroller").scrollTop`); got != top {
		t.Errorf("the view moved from %v to %v", top, got)
	}
	tab.Click("#jump", "")
	tab.Until(atEnd)
	tab.Fill("#text", "A\ndraft\nof\nsome\nlines")
	tab.Until(atEnd)
	tab.Press(" and more")
	if !browser.Eval[bool](tab, atEnd) {
		t.Error("typing scrolled the transcript")
	}
}

func TestOlderTurnsLoadOnScroll(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	id := stored(t, r, "Long", exchanges(50)...)
	r.Script()
	tab := visit(t, r.Serve(), "/s/"+id)
	tab.Until(atEnd + ` && document.querySelectorAll(".message").length === 20`)
	top := browser.Eval[float64](tab, `(document.getElementById("scroller").scrollTop = 0, (window.mark = document.querySelector(".message")).getBoundingClientRect().top)`)
	tab.Until(`document.querySelectorAll(".message").length === 40`)
	if got := browser.Eval[float64](tab, `mark.getBoundingClientRect().top`); got < top-1 || got > top+1 {
		t.Errorf("the message being read moved from %v to %v", top, got)
	}
	tab.Until(`(document.getElementById("scroller").scrollTop = 0, document.querySelectorAll(".message").length === 50 && !document.querySelector(".older"))`)
}

func TestASearchHitOpensAtTheMatch(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	events := exchanges(90)
	events[3*14+1] = event.Assistant{Text: strings.Repeat("A paragraph before.\n\n", 40) + "The **Quince** is ripe."}
	stored(t, r, "Orchard", events...)
	stored(t, r, "Log", append([]event.Payload{
		event.User{Text: "Look."},
		event.Assistant{Calls: []providers.ToolCall{{ID: "1", Name: "bash", Arguments: `{"command": "cat log"}`}}},
		event.ToolResult{Call: "1", Tool: "bash", Text: "one quince\n" + strings.Repeat("other fruit\n", 400)},
		event.TurnEnd{Outcome: event.Done},
	}, exchanges(10)...)...)
	r.Script()
	tab := visit(t, r.Serve(), "/")
	const matchShows = `[...CSS.highlights.get("found") ?? []].some((range) => ((box) =>
		/^quince$/i.test(range) && document.elementFromPoint(box.x + 2, box.y + 4) === range.startContainer.parentElement)(range.getBoundingClientRect()))`
	tab.Fill("#list-filter input", "quince")
	tab.Click(".row:has(small) a", "Log")
	tab.Until(matchShows)
	tab.Click(".row:has(small) a", "Orchard")
	tab.See("h1", "Orchard")
	tab.Until(matchShows)
	tab.Screenshot("found")

	tab.Until(`(document.querySelector(".gap, .older")?.scrollIntoView(), !document.querySelector(".gap, .older"))`)
	questions := browser.Eval[[]string](tab, `[...document.querySelectorAll(".bubble")].map((e) => e.textContent)`)
	for i, question := range questions {
		if len(questions) != 90 || question != events[3*i].(event.User).Text {
			t.Fatalf("with all of it loaded, the questions are %q", questions)
		}
	}
	tab.Reload()
	tab.Until(atEnd)
}

func TestLiveOutputFailureAndPaging(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Sh("mkfifo first second")
	tab, _ := start(t, r,
		scripted.Call("bash", args{"command": `printf '\033[32mcompiling\033[0m\n'; read x < first; echo linking; read x < second; echo 'undefined: <main>'; exit 2`}),
		scripted.Call("bash", args{"command": "seq 1 30000"}), scripted.Text("It does not build."))
	tab.Send("Build it.")
	tab.See(".running", "compiling")
	r.Sh("echo > first")
	tab.See(".running .output", "compiling\nlinking")
	tab.Reload()
	tab.Live()
	if shown := tab.See(".running .output", "linking"); strings.TrimSpace(shown) != "compiling\nlinking" {
		t.Errorf("the output after a reload: %q", shown)
	}
	tab.Audit("running")
	r.Sh("echo > second")
	tab.See(".step.failed[open] summary", "exit 2")
	tab.See(".step.failed .output", "undefined: <main>")
	tab.See(".turn-end", "")

	tab.Click("summary", "seq 1 30000")
	tab.Click("button", "Page through")
	tab.Click(".step-foot button", "Next")
	tab.See(".printed", "\n15000\n")
	tab.Audit("paging")
	tab.Click(".step-foot button", "Last")
	tab.See(".printed", "Page 4 of 4")
}

func TestFaultsSayWhatToDo(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.BreakSandbox()
	tab, _ := start(t, r,
		scripted.Reply{Status: http.StatusUnauthorized, Text: "bad key"},
		scripted.Reply{Status: http.StatusTooManyRequests, Text: "slow down", Header: http.Header{"Retry-After": {"90"}}})
	tab.Send("Hello.")
	tab.See(".turn-end a", "Set up the model")
	tab.Click("#enforcement", "Sandbox unavailable")
	tab.See(".popover", "commands are refused")
	tab.Audit("failed")
	tab.Click("#enforcement", "")
	tab.Click(".callout button", "Retry")
	tab.See("#status", "Retry 1 of")
	tab.See("#status time", "1:")
	tab.Audit("retrying")
	tab.Click("#stop", "")
	tab.See(".turn-end", "Stopped")
	tab.See(".bubble", "Hello.")
}

func TestTeamworkAndCompactionShow(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	child := stored(t, r, "explore", exchanges(1)...)
	goal := func(status event.GoalStatus, reason string) event.Payload {
		return event.GoalSet{Goal: event.Goal{Objective: "Make the suite pass", Status: status, Reason: reason, Round: 2, MaxRounds: 20}}
	}
	id := stored(t, r, "Teamwork",
		event.User{Text: "Make the suite pass."}, goal(event.GoalActive, ""),
		event.Note{Text: "Words for the model only."},
		event.Routed{Route: event.Route{Route: "plan-and-execute", Depth: "full", Reason: "several files"}},
		event.Planned{Text: "1. Find the flaky test.\n2. Fix its clock."},
		event.Spawned{Child: event.Child{ID: child, Name: "explore", Task: "Find every use of the clock"}},
		event.Compacted{Summary: "So far: the clock is at fault.", Compaction: event.Compaction{Stage: event.Summarise, Before: 812_000, After: 64_000}},
		event.Notice{Level: event.Warning, Text: "The hook lint.sh failed."},
		event.Branched{Candidates: []event.Candidate{{Text: "Inject the clock.", Agreement: 1, Chosen: true}, {Text: "Sleep longer.", Doubts: 2}}},
		event.Assistant{Text: "Inject the clock."},
		event.Harvested{Harvest: event.Harvest{Hypotheses: []string{"Midnight breaks it"}, Rejected: []string{"Retrying the test"}}},
		goal(event.GoalComplete, "The check passed."), event.TurnEnd{Outcome: event.Done})
	r.Script()
	tab := visit(t, r.Serve(), "/s/"+id)
	page := tab.See("#blocks", "")
	for _, words := range []string{"Full plan, then execute", "several files", "Fix its clock", "812k → 64k", "lint.sh", "Midnight breaks it", "Goal complete"} {
		if !strings.Contains(page, words) {
			t.Errorf("%q is missing from:\n%s", words, page)
		}
	}
	if strings.Contains(page, "for the model only") {
		t.Error("a note for the model shows")
	}
	tab.Audit("teamwork")
	tab.Click("summary", "best of 2")
	tab.See(".step-body", "Sleep longer.")
	tab.Click(".child", "explore")
	tab.See(".reply", "Answer 1")
}
