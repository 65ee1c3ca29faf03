package settings

import (
	"net/http"
	"net/url"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
)

func TestTheProfileEditorNeverFlattensARichSkill(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	furnish(t, r)
	s := r.Serve()
	tab := visit(t, s.URL, "/settings/subagents")
	tab.Click("a", "Add a profile")
	tab.Fill("[name=name]", "../scout")
	choose(tab, "[name=scope]", "project")
	tab.Fill("[name=description]", "Scouts: ahead")
	tab.Fill("[name=text]", "Look first.\nThen report.")
	tab.Fill("[name=tools]", "read_file, grep")
	tab.Click("label", "It may only read")
	tab.Click("button", "Save")
	tab.See(".form-error", "name")
	tab.Fill("[name=name]", "scout")
	tab.Click("button", "Save")
	tab.Click("a", "Edit scout")
	choose(tab, "[name=effort]", "low")
	tab.Click("button", "Save")
	tab.See(".entry", "Scouts: ahead")
	const file = ".reasonix/skills/scout/SKILL.md"
	holds(t, r.Read(file), "runAs: subagent", "effort: low", "read-only: true", "[read_file, grep]", "Look first.\nThen report.")
	tab.Click("button", "Remove scout")
	if tab.Gone(".entry", "scout"); r.Exists(file) {
		t.Error("the profile's file stayed")
	}

	rich := r.Read(".reasonix/skills/auditor/SKILL.md")
	tab.Go(s.URL + "/settings/subagents/edit?name=auditor")
	tab.See(".callout.bad", "by hand")
	for _, verb := range []string{"edit", "remove"} {
		got := s.Do("POST", "/ui/settings/subagents/"+verb+"?name=auditor", url.Values{"description": {"Flat"}, "text": {"Flat."}})
		if got.StatusCode != http.StatusConflict || r.Read(".reasonix/skills/auditor/SKILL.md") != rich {
			t.Errorf("%s: %d %s", verb, got.StatusCode, got.Text)
		}
	}
}

func TestFactsAreAddedEditedAndDeleted(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	furnish(t, r)
	tab := visit(t, r.Serve().URL, "/settings/memory/new")
	tab.Fill("[name=name]", "fruit")
	tab.Fill("[name=description]", "Releases come from stable")
	tab.Fill("[name=text]", "Never from main.")
	tab.Click("button", "Save")
	tab.See(".form-error", "already")
	tab.Fill("[name=name]", "releases")
	tab.Click("button", "Save")
	tab.Click("a", "Edit fruit")
	tab.Fill("[name=text]", "Medlar, </textarea> too.")
	tab.Click("button", "Save")
	tab.Click("summary", "fruit.md")
	tab.See(".verbatim", "Medlar, </textarea> too.")
	holds(t, r.Read(inHome(r, "memory/global/fruit.md")), "type: user", "Likes quince")

	tab.Click("button", "Remove fruit")
	tab.Gone(".entry", "fruit")
	index := r.Read(inHome(r, "memory/global/MEMORY.md"))
	holds(t, index, "Releases come from stable")
	lacks(t, index, "quince")
}
