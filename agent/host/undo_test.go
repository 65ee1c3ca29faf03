package host

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/agent/salvage"
	"reasonix/providers/scripted"
)

func TestUndoRedoAndConflict(t *testing.T) {
	model := scripted.New(t, bash("echo after > f; echo new > made"), scripted.Text("Done."), scripted.Text("Only talk."))
	r := newRig(t, model, "")
	r.write("f", "before\n")
	c := r.new(conversation.New{})
	c.play("Change it.")
	c.play("Talk.")
	r.write("mine", "typed\n")
	c = r.restart(c)
	files := func() string { return r.read("f") + r.read("made") + r.read("mine") }

	if _, err := review.Undo(t.Context(), c.Conversation, review.Restore{}); err == nil || !strings.Contains(err.Error(), "the last turn changed nothing") {
		t.Errorf("after a turn of talk: %v", err)
	}
	if c.send("/undo earlier"); files() != "before\n<none>typed\n" {
		t.Errorf("after undo: %q", files())
	}
	if c.play("And now?"); !strings.Contains(model.Last().Text(), "undid") || breaks(model) > 0 {
		t.Error("the model was not told by an appended note")
	}
	if c.send("/redo"); files() != "after\nnew\ntyped\n" {
		t.Errorf("after redo: %q", files())
	}
	r.write("f", "edited since\n")
	if _, err := review.Undo(t.Context(), c.Conversation, review.Restore{Earlier: true}); !errors.Is(err, refusal.Conflict) || files() != "edited since\nnew\ntyped\n" {
		t.Errorf("at a conflict: %v, %q", err, files())
	}
	if c.send("/undo earlier spare"); files() != "edited since\n<none>typed\n" {
		t.Errorf("sparing the conflict: %q", files())
	}
}

func TestRewindAndRetry(t *testing.T) {
	done := scripted.Text("Done.")
	model := scripted.New(t, writeFile("one"), done, writeFile("two"), done, writeFile("again"), done)
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.play("First.")
	c.play("Second.")
	if c.play("/retry"); r.read("one")+r.read("two")+r.read("again") != "x<none>x" || strings.Count(model.Last().Text(), "Second.") != 1 {
		t.Errorf("after a retry the model saw %q", model.Last().Text())
	}
	message, err := review.Rewind(t.Context(), c.Conversation, review.Point{Seq: c.messages()[1]})
	r.must(err)
	c = r.restart(c)
	c.play("Edited.")
	if text := model.Last().Text(); message.Text != "Second." || r.read("again") != "x" || strings.Contains(text, "Second.") || !strings.Contains(text, "not the files") {
		t.Errorf("after a rewind without files the model saw %q", text)
	}
	c.send("/clear")
	if c.play("Fresh."); len(model.Last().Messages) != 3 || !strings.Contains(model.Last().Text(), "The workspace is") {
		t.Errorf("after /clear the model saw %+v", model.Last().Messages[1:])
	}
}

// restoreLast presses Restore in the latest notice that has it.
func (c chat) restoreLast() {
	c.r.Helper()
	notices := slices.DeleteFunc(all[event.Notice](c), func(n event.Notice) bool { return n.Kept == "" })
	if len(notices) == 0 {
		c.r.Fatal("no notice has Restore")
	}
	_, err := salvage.Restore(c.r.Context(), c.Shared, notices[len(notices)-1].Kept)
	c.r.must(err)
}

func TestTheEditsOfAStoppedOrPausedTurnOutlastItsRetry(t *testing.T) {
	for _, mode := range []string{"normal", "goal"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			hold := scripted.HoldAfter(0)
			r := newRig(t, scripted.New(t, writeFile("f"), scripted.Reply{Text: "Slow.", Hold: hold}, scripted.Call("update_goal", args{"status": "complete", "reason": "Done."})), "")
			c := r.new(conversation.New{Mode: mode})
			c.send("Go.")
			<-hold.Reached()
			c.Cancel()
			if c.end(); mode == "goal" && c.State().Goal.Status != event.GoalStopped {
				t.Fatalf("the goal is %+v", c.State().Goal)
			}
			c.send("/retry")
			if c.end(); r.read("f") != "<none>" {
				t.Error("the retry did not start afresh")
			}
			if c.restoreLast(); r.read("f") != "x" {
				t.Error("the edit is gone")
			}
		})
	}
}

func TestARewindWithoutTheFilesKeepsWhatTheTurnOverwrote(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, bash("echo agent > f")), "")
	r.write("f", "mine")
	c := r.new(conversation.New{})
	c.play("Go.")
	_, err := review.Rewind(t.Context(), c.Conversation, review.Point{Seq: c.messages()[0]})
	r.must(err)
	if c.restoreLast(); r.read("f") != "mine" {
		t.Errorf("f holds %q", r.read("f"))
	}
}

func TestAJobsChangesShowAfterItsTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, scripted.Call("bash", args{"command": "until [ -e /tmp/go ]; do sleep 0.01; done; echo late > f", "background": true})), "")
	c := r.new(conversation.New{})
	end := c.play("Go.")
	r.write("mine", "typed")
	r.write(string(c.Scratch)+"/go", "")
	c.until(func(s conversation.State) bool { return slices.Contains(s.Undoable, end.Turn) })
	c = r.restart(c)
	changes, err := review.Changes(t.Context(), c.Conversation, review.Scope{})
	if err != nil || len(changes.Files) != 1 || changes.Files[0].Path != "f" {
		t.Fatalf("Changes shows %+v, %v", changes, err)
	}
	if c.send("/undo"); r.read("f")+r.read("mine") != "<none>typed" {
		t.Errorf("after undo: %q", r.read("f")+r.read("mine"))
	}
}

func TestAPackThatHasNoCopyIsOutOfACommandsReach(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t, bash("rm -f .git/objects/pack/*; truncate -s 0 .git/objects/pack/*")), smallCap, resting)
	r.gitInit()
	// It takes no room here, and is more than there is for a copy.
	pack := r.path(".git/objects/pack/pack-1.pack")
	r.write(pack, "")
	r.must(os.Truncate(pack, 1<<30))
	r.new(conversation.New{}).play("Go.")
	if info, err := os.Stat(pack); err != nil || info.Size() != 1<<30 {
		t.Errorf("the pack is %v, %v; the command said %q", info, err, r.model.Last().Results())
	}
}

func TestAForkSharesThePrefixAndNotTheCost(t *testing.T) {
	hold := scripted.HoldAfter(0)
	model := scripted.New(t, writeFile("f"), scripted.Text("Done."), scripted.Reply{Text: "Slow.", Hold: hold})
	r := newRig(t, model, "")
	c := r.new(conversation.New{})
	c.play("First.")
	c.send("Second.")
	<-hold.Reached()
	c.send("Queued.")
	fork, early := r.chat(c.Fork(0)), r.chat(c.Fork(c.messages()[len(c.messages())-1]))
	if s := fork.State(); s.Status != catalog.Idle || len(s.Queue) > 0 || s.Totals.Requests > 0 || len(all[event.User](early)) != 1 {
		t.Errorf("fork = %+v", s)
	}
	if fork.play("Third."); !model.Last().Extends {
		t.Error("the fork lost the cached prefix")
	}
	if early.send("/undo"); r.read("f") != "<none>" {
		t.Error("the fork could not undo an inherited turn")
	}
}

func TestAWorktreeIsMergedOrDiscarded(t *testing.T) {
	done := scripted.Text("Done.")
	r := newRig(t, scripted.New(t, bash("cat f > kept"), done, writeFile("dropped"), done, bash("ls")), "")
	r.write("f", "text\n")
	r.gitInit()
	merged, discarded := r.new(conversation.New{Worktree: true}), r.new(conversation.New{Worktree: true})
	end := merged.play("One.")
	discarded.play("Two.")
	tree := discarded.State().Dir
	if r.read("kept") != "<none>" || r.read(tree+"/dropped") != "x" || end.Changes == nil {
		t.Fatalf("the work went to the wrong place: %q; changes = %+v", r.model.Last().Results(), end.Changes)
	}
	_, err := review.MergeWorktree(t.Context(), merged.Conversation, "")
	r.must(errors.Join(err, review.DiscardWorktree(t.Context(), discarded.Conversation)))
	discarded.play("Look.")
	if _, err := os.Stat(tree); err == nil || r.read("kept") != "text\n" || strings.Fields(r.model.Last().Results()[1])[1] != "kept" || merged.State().Worktree != "" {
		t.Errorf("kept = %q, ls = %q", r.read("kept"), r.model.Last().Results())
	}
}

func TestForbidReadHoldsInAWorktree(t *testing.T) {
	r := newRig(t, scripted.New(t, bash("cat private/key"), scripted.Call("read_file", args{"path": "private/key"})), "")
	r.write("reasonix.toml", "[sandbox]\nforbid_read = [\"private\"]")
	r.write("private/key", "quince")
	r.gitInit()
	if r.new(conversation.New{Worktree: true}).play("Look."); strings.Contains(r.model.Last().Text(), "quince") {
		t.Errorf("results = %q", r.model.Last().Results())
	}
}

func TestDeleteStopsTheTurnAndTakesTheChildren(t *testing.T) {
	hold := scripted.HoldAfter(0)
	r := newRig(t, scripted.New(t, scripted.Call("task", args{"prompt": "Look."}), scripted.Reply{Text: "Slow.", Hold: hold}), "")
	c := r.new(conversation.New{})
	c.send("Go.")
	<-hold.Reached()
	r.must(r.Delete(t.Context(), c.ID()))
	<-hold.Dropped()
	if left, _ := r.Catalog.Store.IDs(); len(left) > 0 || len(r.Catalog.List()) > 0 {
		t.Errorf("left on disk: %v; listed: %v", left, r.Catalog.List())
	}
}

func TestAnIdleConversationLeavesMemoryUnlessItHasGrants(t *testing.T) {
	r := newRig(t, scripted.New(t, writeFile("f")), "")
	granted, plain := r.new(conversation.New{Preset: "read-only"}), r.new(conversation.New{})
	granted.send("Go.")
	granted.decide(event.Session, "")
	granted.done()
	r.must(granted.Wait(t.Context()))
	for _, c := range []chat{granted, plain} {
		c.Release()
		r.open.evict(r.open.slots[c.ID()])
	}
	if open := r.Resident(); open != 1 || len(r.chat(r.Get(granted.ID())).State().Grants) != 1 {
		t.Errorf("%d conversations are in memory", open)
	}
	r.chat(r.Get(plain.ID())).play("Back.")
}
