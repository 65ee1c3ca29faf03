package surfaces

import (
	"fmt"
	"strings"
	"testing"

	"reasonix/providers/scripted"
)

func TestADialogHidesTheComposerAndCompletionDoesNot(t *testing.T) {
	r := scriptedRig(t, write("a.txt", "one\n"), write("b.txt", "two\n"))
	term := chat(t, r, "--permission-mode", "read-only")
	term.press("/")
	term.see("❯ /", "› /")
	term.press(ctrlU, "Write.", enter)
	if text := term.see("Make this change?", "1 + one", "Allow once", "Allow for this session", "Deny", "Read only"); strings.Contains(text, "❯") {
		t.Errorf("the composer shows beside a card:\n%s", text)
	}
	term.press(down, enter)
	if text := term.see("for this session", "Created b.txt", "❯ "+idle); strings.Contains(text, "Make this change?") {
		t.Errorf("the card was left behind:\n%s", text)
	}
}

func TestShiftTabAnswersNoCardAndOnlyPassesYOLO(t *testing.T) {
	r := scriptedRig(t, write("a.txt", "one\n"))
	term := chat(t, r, "--permission-mode", "read-only")
	term.press("Write.", enter)
	term.see("Make this change?")
	term.press(shiftTab, shiftTab)
	term.status("YOLO? Enter confirms")
	term.press(shiftTab, shiftTab, shiftTab, down)
	term.status("Workspace write")
	if log := r.Sh("cat " + r.Home + "/conversations/*/log.jsonl"); strings.Contains(log, `"preset":"danger-full-access"`) {
		t.Error("full access took effect")
	}
	term.press(shiftTab, enter)
	term.status("YOLO · ")
	if term.see("Make this change?"); r.Exists("a.txt") {
		t.Fatal("the preset answered the card")
	}
	term.press("1")
	term.see("Created a.txt")
}

func TestKeysMeantForADraftApproveNothing(t *testing.T) {
	first := write("a.txt", strings.Repeat("line\n", 50)+"the end\n")
	first.Hold = scripted.HoldAfter(0)
	r := scriptedRig(t, first)
	term := chat(t, r, "--permission-mode", "read-only")
	term.press("Write.", enter, "see step ")
	term.see("❯ see step")
	first.Hold.Release()
	term.see("1 + line", "51 + the end", "Make this change?", "printed in full above")
	term.press(enter, "1 is wrong", enter)
	term.see("denied by you", "Done.", "❯ see step")
	if contains(t, r.Model.Last().Last().Text, "is wrong"); r.Exists("a.txt") {
		t.Error("the file was written")
	}
}

func TestQuestionsAndPlans(t *testing.T) {
	ask := func(question string, multiple bool) scripted.Reply {
		return scripted.Call("ask", object{"question": question, "choices": []string{"Apple", "Pear", "Quince"}, "multiple": multiple})
	}
	plan := func(text string) scripted.Reply { return scripted.Call("exit_plan_mode", object{"plan": text}) }
	r := scriptedRig(t, ask("One?", false), ask("Several?", true), plan("Bake a pie."), plan("Bake a tart."), write("tart", "x"))
	term := chat(t, r)
	term.press(shiftTab, shiftTab, "Cook.", enter)
	term.see("One?", "2. Pear")
	term.press("2")
	term.see("Several?", "[ ] Quince")
	term.press("13and figs", enter)
	term.see("Bake a pie.", "Go ahead with this plan?")
	term.press("2", enter)
	term.see("Write something first")
	term.press("smaller", enter)
	term.see("Bake a tart.", "Go ahead with this plan?")
	term.press(enter)
	if text := term.see("You approved the plan", "Created tart", idle); strings.Count(text, "Bake a tart.") != 1 {
		t.Errorf("the plan is not there once:\n%s", text)
	}
	term.status("Workspace write")
	contains(t, strings.Join(r.Model.Last().Results(), "|"), "answered: Pear", "answered: Apple\nQuince\nand figs", "smaller")
}

func TestASpendingCapAndAServersForm(t *testing.T) {
	r := scriptedRig(t, scripted.Call("mcp__shop__order", "{}"))
	r.Configure(fmt.Sprintf("[spending]\nconversation_usd = 0.000001\n[[plugins]]\nname = \"shop\"\nurl = %q\n", shop(t)))
	term := chat(t, r)
	term.press("Order.", enter)
	term.see("A server asks for input · shop", "Complete the order.", "How many (1 of 3)")
	term.press("0", enter)
	term.see("it must be at least 1")
	term.press(ctrlU, "2", enter, "1", "2")
	term.see("size: large", "Continue")
	term.press(enter)
	term.see("A spending cap was reached", "Carry on")
	term.press("1")
	term.see("Done.")
	contains(t, r.Model.Last().Last().Text, `accept {"count":2,"gift":true,"size":"large"}`)
}
