package settings

import (
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestCommandsShowAndManageExtensions(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := r.Script(scripted.Text("Swept."))
	furnish(t, r)
	s := r.Serve()
	c := s.Create(rig.Settings{})

	holds(t, c.Send("/mcp"), "`greeter`", "ready, 1 tool", "`crasher`", "failed", "disabled", "aimless")
	holds(t, c.Send("/mcp greeter"), "`mcp__greeter__greet`", `Say \<b>hello`)
	holds(t, c.Send("/mcp crasher"), "no database")
	holds(t, c.Send("/mcp restart greeter"), "starting again")

	holds(t, c.Send("/hooks"), "`./guard.sh --strict`", "Skipped", "settings.json")
	r.Write(".reasonix/settings.json", `{"hooks": {"Stop": [{"command": "true"}, {"command": ":"}]}}`)
	holds(t, c.Send("/hooks reload"), "2 loaded, 0 skipped", "Stop runs `true`")

	holds(t, c.Send("/memory"), "`global/fruit` Likes quince", "AGENTS.md")
	c.Send("/memory edit global/fruit Medlar,\nbletted.")
	holds(t, c.Send("／memory Show fruit"), "Likes quince", "Medlar,\nbletted.")
	if c.Send("/memory delete fruit"); r.Exists(inHome(r, "memory/global/fruit.md")) {
		t.Error("the fact stayed")
	}

	holds(t, c.Send("/skills"), "`tidy` (project)", "`explore` (builtin, subagent)", "unclosed.md")
	for text, cause := range map[string]string{
		"/mcp nobody": "no MCP server", "/mcp restart": "name the server", "/mcp restart resting": "switched off",
		"/hooks now": "/hooks reload", "/memory show fruit": "no such memory", "/memory forget": "/memory forget NAME", "/skill nothing": "no skill", "/skill show tdiy": "did you mean tidy?",
	} {
		refusal := s.Do("POST", "/api/v1/sessions/"+c.ID+"/messages", map[string]string{"text": text})
		if holds(t, refusal.Text, cause); refusal.StatusCode/100 != 4 {
			t.Errorf("%s: status %d", text, refusal.StatusCode)
		}
	}
	if n := len(model.Requests()); n != 0 {
		t.Errorf("the commands made %d requests", n)
	}
	c.Turn("/skill TIDY the  attic")
	holds(t, model.Last().Text(), "Sweep the  attic twice.")
}
