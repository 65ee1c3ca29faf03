package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// withModel is a machine that has been set up as people do it, with a key pasted from a shell file.
func withModel(t *testing.T, replies ...scripted.Reply) (machine, *scripted.Model) {
	m, model := newMachine(t), scripted.New(t, replies...)
	m.piped(`export MY_API_KEY="`+rig.Key+`"`, 0, "setup", "--base-url", model.URL).says("Saved local/").lacks("warning")
	return m, model
}

func TestSetupTakesTheKeyOutOfItsLineAndDoubtsAnUnlistedModel(t *testing.T) {
	m, model := withModel(t, scripted.Text("Hello."))
	m.exits(0, "run", "Hi").says("Hello.")
	if got := model.Last().Header.Get("Authorization"); got != "Bearer "+rig.Key {
		t.Errorf("the key was sent as %q", got)
	}
	m.exits(0, "setup", "--base-url", model.URL, "--model", scripted.Name+"x").says("does not list", "did you mean "+scripted.Name+"?")
}

func TestAKeyInTheProjectsEnvIsExplained(t *testing.T) {
	m := newMachine(t)
	m.Write(".env", "DEEPSEEK_API_KEY="+rig.Key+"\n")
	m.exits(1, "run", "Hi").says("The project's .env has DEEPSEEK_API_KEY", "move the line to").lacks(rig.Key)
}

func TestCommandsThatPeopleGuessCostNothing(t *testing.T) {
	m, model := withModel(t)
	m.Write(".reasonix/skills/brew/SKILL.md", "---\ndescription: Make tea\n---\nWarm the pot.\n")
	m.Write(filepath.Join(m.Home, "memory/global/kettle.md"), "It whistles.\n")
	m.exits(0, "run", "/?").says("/stats", "/undo")
	m.exits(0, "run", "/skill list").says("Make tea")
	m.exits(0, "run", "/skill show brew").says("Warm the pot.")
	m.exits(1, "run", "/skill show roast").says(`no skill "roast"`)
	m.exits(0, "run", "/stats").says("This conversation", "All time")
	m.exits(0, "run", "/memory forget kettle").says("Deleted")
	m.exits(1, "run", "/comapct").says("Did you mean /compact?")
	m.exits(0, "run", "/plan").says("Plan mode is on")
	m.exits(0, "run", "--permission-mode", "plan", "/status").says("Mode: plan", "read-only")
	if n := len(model.Requests()); n > 0 {
		t.Errorf("the model was asked %d times", n)
	}
}

func TestAskingToSeeAPlanEntersPlanMode(t *testing.T) {
	m, model := withModel(t, scripted.Text("1. Boil."), scripted.Text("Added."))
	m.exits(0, "run", "Propose a plan, I will review it before you start").says("Plan mode is on")
	if !strings.Contains(model.Last().Text(), "Mode: Plan") {
		t.Error("the model was not told to plan")
	}
	m.exits(0, "run", "-c", "/plan").says("Plan mode is off")
	m.exits(0, "run", "Add a plan field to the user model").lacks("Plan mode")
}

func TestARunWithNoSessionLeavesOnlyWhatItOverwrote(t *testing.T) {
	m, _ := withModel(t, scripted.Text("Quince."), scripted.Text("Pear."),
		scripted.Call("bash", map[string]any{"command": "echo theirs > a; rm b # medlar"}), scripted.Text("No medlar."))
	m.exits(0, "run", "--no-session", "Name a medlar's cousin").says("Quince.").lacks("conversation")
	m.exits(0, "run", "--no-session", "/new Name another medlar").says("Pear.")
	m.Write("a", "mine\n")
	m.Write("b", "mine too\n")
	m.exits(0, "run", "--no-session", "Write of a medlar").says("reasonix kept restore")
	filepath.WalkDir(m.Home, func(path string, _ os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "medlar") {
			t.Errorf("%s holds the conversation", path)
		}
		return nil
	})
	entries, _ := os.ReadDir(filepath.Join(m.Home, "kept", "entries"))
	if len(entries) != 1 {
		t.Fatalf("kept: %v", entries)
	}
	m.exits(0, "kept", "restore", entries[0].Name())
	if got := m.Read("a") + m.Read("b"); got != "mine\nmine too\n" {
		t.Errorf("restored: %q", got)
	}
	m.exits(2, "run", "--no-session", "-c", "Again")
}
