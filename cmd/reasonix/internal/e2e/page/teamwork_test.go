package page

import (
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestGoalWhoseCheckFirstFails(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hold := scripted.HoldAfter(0)
	r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		switch last := req.Messages[len(req.Messages)-1]; {
		case strings.Contains(last.Text, "MISSING") && req.Index > 0 && !r.Exists("done.txt"):
			reply := write("done.txt", "yes\n")
			reply.Hold = hold
			return reply
		case last.Role == "tool" && req.Messages[len(req.Messages)-2].Calls[0].Name == "update_goal":
			return scripted.Text("That should do it.")
		}
		return scripted.Call("update_goal", args{"status": "complete", "reason": "The file is there."})
	})
	tab, _ := start(t, r)
	tab.Send(`/goal --check "test -f done.txt || { echo missing | tr a-z A-Z; false; }" Create the marker file`)
	rig.Await(t, hold.Reached(), "the model to hear that the check failed")
	tab.Click("#goal summary", "Create the marker file")
	tab.See("#goal", "test -f done.txt")
	tab.Gone(".callout", "Goal complete")
	tab.Audit("goal")
	hold.Release()
	tab.See(".callout", "Goal complete")
	tab.Gone("#goal", "")
	tab.Screenshot("complete")
}

func TestFleetWithAnApproval(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("a.txt", "alpha\n")
	outside := r.Outside + "/report.txt"
	r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		switch said, answered := req.Text(), len(req.Results()) > 0; {
		case strings.Contains(said, "Split the work") && answered:
			return scripted.Text("Both are back.")
		case strings.Contains(said, "Split the work"):
			return scripted.Call("fleet", args{"tasks": []args{{"prompt": "Read the notes", "profile": "explore"}, {"prompt": "File the report"}}})
		case answered:
			return scripted.Text("My part is finished.")
		case strings.Contains(said, "File the report"):
			return write(outside, "filed\n")
		}
		return scripted.Call("read_file", args{"path": "a.txt"})
	})
	tab, _ := start(t, r)
	tab.Send("Split the work.")
	tab.See(".card .badge", "")
	tab.See(".child", "report.txt")
	tab.Audit("fleet")
	tab.Click(".card button", "Allow once")
	tab.See(".reply:has(~ .turn-end)", "Both are back.")
	if !r.Exists(outside) {
		t.Error("the subagent's write did not happen")
	}
	tab.Click(".child a", "Read the notes")
	tab.See(".reply", "My part is finished.")
	tab.Gone("#text", "")
	tab.Audit("subagent")
	tab.Click(".dock a", "Back to the conversation")
	tab.See(".reply", "Both are back.")
}

func TestSpendingCapPauses(t *testing.T) {
	t.Parallel()
	tab, c := start(t, rig.New(t), scripted.Call("ls", args{"path": "."}), scripted.Text("Finished after all."))
	c.Send("/cap 0.000001")
	tab.Send("Look around.")
	tab.See(".card", "spending cap")
	tab.Audit("cap")
	tab.Click(".card button", "Carry on")
	tab.See(".reply", "Finished after all.")
}
