package settings

import (
	"net/url"
	"os"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestSkillsAndCommandsAreAddedAndEdited(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.Script(scripted.Text("One."), scripted.Text("Two."))
	rich := r.Write(".reasonix/skills/tidy/SKILL.md", "---\r\ndescription: Tidy up\r\nlicense: MIT\r\n---\r\nSweep.\r\n")
	r.Write(".reasonix/skills/tidy/broom.sh", "#!/bin/sh\n")
	r.Write(".reasonix/skills/unclosed.md", "---\ndescription: never ends\n")
	s := r.Serve()
	c := s.Create(rig.Settings{})
	tab := visit(t, s.URL, "/settings/commands")
	tab.Click("a", "Add a command")
	tab.Fill("[name=name]", "help")
	tab.Fill("[name=description]", "Price: an item")
	tab.Fill("[name=text]", "Price $1 in 元.")
	tab.Click("button", "Save")
	tab.See(".field:has([name=name]) > .form-error", "built-in")
	tab.Audit("new-command")
	tab.Fill("[name=name]", "/price")
	tab.Click("button", "Save")
	tab.See(".entry", "Price: an item")
	c.Turn("/price tea")
	holds(t, model.Last().Text(), "Price tea in 元.")

	tab.Click(".settings-nav a", "Skills")
	tab.Click("a", "Add a skill")
	tab.Fill("[name=name]", "release")
	choose(tab, "[name=scope]", "project")
	tab.Fill("[name=description]", "Cut a release")
	tab.Fill("[name=text]", "Tag it.")
	tab.Click("button", "Save")
	tab.See(".entry", "Cut a release")
	tab.Audit("skills")
	tab.Phone()
	tab.Audit("skills-phone")
	tab.Desktop()
	c.Turn("/release")
	holds(t, model.Last().Text(), "Tag it.")

	tab.Click(".callout a", "Edit")
	tab.Click("button", "Save")
	tab.See(".field > .form-error", "never ends")
	tab.Fill("[name=text]", "---\ndescription: It ends\n---\nThere.")
	tab.Click("button", "Save")
	tab.See(".entry", "It ends")

	tab.Click("a", "Edit tidy")
	was := r.Read(rich)
	tab.Fill("[name=text]", valueOf(tab, "[name=text]")+"Twice.")
	tab.Audit("edit-skill")
	r.Write(rich, was+"By hand.\r\n")
	tab.Click("button", "Save")
	tab.See(".form-error", "has been changed since")
	r.Write(rich, was)
	tab.Click("button", "Save")
	tab.Click("button", "Remove tidy")
	tab.Gone(".entry", "Tidy up")
	if r.Exists(".reasonix/skills/tidy") {
		t.Error("the skill's folder is still there")
	}
	tab.Go(s.URL + "/kept")
	tab.Click("li:first-child button", "Restore")
	tab.Idle()
	if r.Read(rich) != was+"Twice.\r\n" || !r.Exists(".reasonix/skills/tidy/broom.sh") {
		t.Errorf("the skill came back as %q", r.Read(rich))
	}

	outside := r.Write(r.Outside+"/notes.md", "Mine.\n")
	if err := os.Symlink(outside, r.Path(".reasonix/skills/linked.md")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{outside, r.Path(".reasonix/skills/linked.md")} {
		if got := s.Do("POST", "/ui/settings/skills/remove", url.Values{"path": {path}}); got.StatusCode < 400 || !r.Exists(path) {
			t.Errorf("%s: %s", path, got.Status)
		}
	}
}

func TestHooksAreAddedAndEdited(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	bash := func(command string) scripted.Reply {
		return scripted.Call("bash", map[string]string{"command": command})
	}
	model := r.Script(bash("touch busy; until [ -e go ]; do sleep 0.05; done"), bash("true"), scripted.Text("One."), bash("true"), scripted.Text("Two."), bash("echo passed"), scripted.Text("Three."))
	file := r.Write(".reasonix/settings.json", "{\n  // The team's.\n  \"hooks\": {\n    \"Stop\": [{\"command\": \"touch stopped\"}]\n  }\n}\n")
	s := r.Serve()
	c := s.Create(rig.Settings{})
	last := func() string { return model.Last().Results()[len(model.Last().Results())-1] }

	// While a command runs, a change to the file would be taken for the agent's.
	c.Send("Work.")
	tab := visit(t, s.URL, "/s/"+c.ID)
	tab.See(".step", "touch busy")
	tab.Go(s.URL + "/settings/hooks")
	tab.Click("a", "Add a hook")
	choose(tab, "[name=event]", "Stop")
	tab.Gone("[name=match]", "")
	choose(tab, "[name=event]", "PreToolUse")
	choose(tab, "[name=scope]", "project")
	tab.Fill("[name=match]", "bsah")
	tab.Fill("[name=command]", "touch "+r.Outside+"/ran; echo not today >&2; exit 2")
	tab.Click("button", "Save")
	tab.See(".field:has([name=match]) > .form-error", "bsah")
	tab.Audit("new-hook")
	tab.Fill("[name=match]", "bash")
	tab.Click("button", "Save")
	tab.See(".entry", "not today")
	tab.Gone(".badge", "Does not run")
	tab.Audit("hooks")
	r.Write("go", "")
	c.Idle()
	c.Turn("Again.")
	holds(t, last(), "not today")
	if !r.Exists(r.Outside+"/ran") || !r.Exists("stopped") {
		t.Error("the new hook must run as the user, and the old one still run")
	}

	tab.Click("a", "not today")
	tab.Fill("[name=command]", "echo nor tomorrow >&2; exit 2")
	tab.Fill("[name=timeout]", "20")
	tab.Click("button", "Save")
	tab.See(".entry", "nor tomorrow")
	holds(t, r.Read(file), "// The team's.", `"timeout": 20000`)
	tab.Click("button", "nor tomorrow")
	tab.Gone(".entry", "nor tomorrow")
	c.Turn("Once more.")
	holds(t, last(), "passed")
}
