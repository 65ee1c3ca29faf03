package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/agent/log/catalog"
	"reasonix/agent/log/usage"
	"reasonix/cmd/reasonix/internal/compare"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

type args = map[string]any

func (m machine) log(id string) string {
	return filepath.Join(m.Home, "conversations", id, "log.jsonl")
}

// unprice gives the scripted model a name that has no list price.
func (m machine) unprice() {
	m.Configure("")
	file := filepath.Join(m.Home, "config.toml")
	m.Write(file, strings.ReplaceAll(m.Read(file), scripted.Name, "unpriced"))
}

func TestSessionListsShowsExportsAndDeletes(t *testing.T) {
	m := newMachine(t)
	m.exits(0, "session", "list", "--json").says(`{"sessions":[]}`)
	m.Script(scripted.Text("Here \x1b]0;title\a it is."), scripted.Text("There."))
	here, there := m.task("修复 the \x1b[2J login"), m.task("--dir", m.Outside, "Elsewhere")

	m.exits(0, "session").says(here, there, "修复 the").lacks("\x1b")
	listed := decode[struct{ Sessions []catalog.Summary }](m.exits(0, "session", "list", "--json", "--dir", ".")).Sessions
	if len(listed) != 1 || listed[0].ID != here {
		t.Errorf("this folder has %+v", listed)
	}
	m.exits(0, "session", "search", "修复", "log").says(here, "login").lacks(there, "\x1b")
	m.exits(1, "session", "search", "--dir", ".", "elsewhere")
	m.exits(0, "session", "show", here).says("You: 修复", "Here ␛]0;title␇ it is.").lacks("\x1b")
	m.exits(0, "session", "export", there).says("## You Elsewhere ## Reasonix There.")
	m.exits(2, "session", "export", there, "--format", "pdf").says("markdown or json")
	m.exits(2, "session", "delete")

	m.exits(1, "session", "delete", "..", here).says("no such conversation", "Deleted "+here)
	m.exits(1, "session", "show", here).says("reasonix session list")
	m.exits(0, "session", "list").says(there).lacks(here)
}

func TestDeleteSparesAnUnmergedWorktree(t *testing.T) {
	m := newMachine(t)
	m.Script()
	m.Write("a.txt", "a")
	m.GitInit()
	server := m.Serve()
	id := server.Create(rig.Settings{Worktree: true}).ID
	server.Stop()
	m.exits(1, "session", "delete", id).says("worktree", "--force")
	m.exits(0, "session", "delete", id, "--force")
}

func TestReplayNeedsNoModelAndReadsFiles(t *testing.T) {
	m := newMachine(t)
	m.Write("notes.txt", "the \x1b[31m secret plan")
	read := scripted.Call("read_file", args{"path": "notes.txt"})
	read.Reasoning = "I should look."
	m.Script(read, scripted.Text("It is a plan."))
	id := m.task("What is in the notes?")
	m.Model = nil
	m.Configure("this is no TOML")

	want := m.exits(0, "replay").says("You: What is in the notes?", "> read_file notes.txt", "It is a plan.", "requests 2").lacks("secret plan").Stdout
	m.exits(0, "replay", id, "--full", "--speed", "1000").says("~ I should look.", "secret plan").lacks("\x1b")

	log := m.Read(m.log(id))
	m.Write("export.json", m.exits(0, "session", "export", id, "--json").Stdout)
	m.Write("mailed.jsonl", "\uFEFF"+strings.ReplaceAll(log, "\n", "\r\n\r\n"))
	m.Write("torn.jsonl", log+`{"seq":99,"ty`)
	for _, name := range []string{"export.json", "mailed.jsonl", "torn.jsonl", filepath.Dir(m.log(id))} {
		if got := m.exits(0, "replay", name).Stdout; got != want {
			t.Errorf("%s replays as:\n%s", name, got)
		}
	}
	for content, why := range map[string]string{
		"":                                      "not a Reasonix conversation",
		`{"format":9}`:                          "format 9",
		`{"format":1} {"seq":1,"type":"usage"}`: "damaged at event 1",
	} {
		m.exits(1, "replay", m.Write("bad.jsonl", content)).says(why)
	}
	m.exits(1, "replay", "absent").says("neither a conversation nor a file")
}

func TestDiffFindsWhereTwoRunsPart(t *testing.T) {
	m := newMachine(t)
	m.Write("a.txt", "a")
	list := scripted.Call("ls", args{"path": "."})
	m.Script(list, scripted.Text("Done."), list, scripted.Call("read_file", args{"path": "absent.txt"}), scripted.Text("Done."))
	a := m.task("Look.")
	m.unprice()
	b := m.task("Look.")

	m.exits(0, "diff", a, m.log(b)).says("Steps 2 3 +1", "Failed calls 0 1 +1", "unknown unknown Time",
		"They part in turn 1, at step 2: A reply Done. B call read_file")
	m.exits(0, "diff", a, a).says("never part")
	c := decode[compare.Comparison](m.exits(0, "diff", "--json", a, b))
	if c.Parting.Shared != 2 || c.A.Totals.Requests != 2 || c.B.Totals.Prompt <= c.A.Totals.Prompt {
		t.Errorf("got %+v", c)
	}
	m.exits(2, "diff", a)
}

func TestStatsAddUpWhatTheModelReported(t *testing.T) {
	m := newMachine(t)
	m.exits(0, "stats").says("No request")
	model := m.Script(scripted.Text("One."), scripted.Text("Two."), scripted.Text("Three."))
	m.Configure("price = { input = 1000, cache_hit = 1000, output = 0 }")
	id := m.task("Count the beans")
	m.task("--continue", "Again")
	tokens := model.Requests()[0].Tokens + model.Requests()[1].Tokens
	m.exits(0, "stats").says(fmt.Sprintf("today 2 %d", tokens), fmt.Sprintf("$%.4f", float64(tokens)/1000), "scripted/", id, "Count the beans")

	m.unprice()
	m.task("Unpriced")
	m.exits(0, "stats", "--top", "1").says("+ unknown", "and 1 more")
	if all := decode[usage.Report](m.exits(0, "stats", "--json")).Periods[3]; all.Requests != 3 || all.Unpriced != 1 || len(all.Sessions) != 2 {
		t.Errorf("got %+v", all)
	}
	m.exits(2, "stats", "--period", "year")
}

func TestHistoryKeepsToItsWorkspace(t *testing.T) {
	m := newMachine(t)
	ids := make(chan string, 2)
	model := m.ScriptFunc(func(r scripted.Request) scripted.Reply {
		switch r.Index {
		case 0:
			return scripted.Text("The quince is in 地窖. " + strings.Repeat("And so on. ", 100) + "Mind the step.")
		case 1:
			return scripted.Text("Another project's quince.")
		case 2, 3:
			return scripted.Call("history", args{"query": "QUINCE 地窖"})
		case 4, 5:
			return scripted.Call("history", args{"conversation": <-ids, "seq": 1})
		}
		return scripted.Text("Found.")
	})
	earlier, foreign := m.task("Where is the fruit?"), m.task("--dir", m.Outside, "And here?")
	ids <- earlier
	ids <- foreign
	m.task("--permission-mode", "read-only", "Remind me.")

	results := model.Last().Results()
	result := func(i int) output { return output{rig.Result{Stdout: results[i]}, t} }
	result(0).says(earlier, "The quince is in 地窖").lacks("Another", "Mind the step")
	if results[1] != results[0] {
		t.Errorf("the second search finds the first:\n%s", results[1])
	}
	result(2).says("Where is the fruit?", "Mind the step.")
	result(3).says("has no conversation").lacks("Another")
}
