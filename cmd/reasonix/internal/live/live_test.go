package main

import (
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// able passes the probes and does the tasks, except that it may forget a file.
func able(t *testing.T, renameIn string) *scripted.Model {
	script := func(req scripted.Request) scripted.Reply {
		bash := func(command string) scripted.Reply {
			return scripted.Call("bash", map[string]string{"command": command})
		}
		switch last := req.Last(); {
		case req.Header.Get("Authorization") != "Bearer sk-live-0123456789":
			return scripted.Reply{Status: 401}
		case last.Role == "tool":
		case strings.Contains(last.Text, "a.txt"):
			return scripted.Call("read_file", map[string]string{"path": "a.txt"})
		case strings.Contains(last.Text, "test.sh"):
			return bash("sed -i 's/total - n/total + n/' sum.sh")
		case strings.Contains(last.Text, "Rename"):
			return bash("sed -i s/fetch_usr/fetch_user/ " + renameIn)
		}
		return scripted.Text("A black quince, on port 4817.")
	}
	model := scripted.NewFunc(t, script)
	model.SetAside(script)
	return model
}

func TestAModelIsJudgedByWhatItDid(t *testing.T) {
	for renameIn, want := range map[string]string{"*": "10 of 10 succeeded", "*.py": "9 of 10 succeeded"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			env := map[string]string{"LIVE_URL": able(t, renameIn).URL, "LIVE_MODEL": "deepseek-flash", "LIVE_KEY": "sk-live-0123456789", "OPENAI_API_KEY": "unused"}
			var out strings.Builder
			err := run(t.Context(), []string{rig.Binary(t)}, func(name string) string { return env[name] }, &out)
			if (err == nil) != (renameIn == "*") || !strings.Contains(out.String(), want) || !strings.Contains(out.String(), "cached, $") {
				t.Errorf("%v:\n%s", err, &out)
			}
		})
	}
}

func TestOnlyVendorsWithAKeyAreTried(t *testing.T) {
	list := targets(func(name string) string { return map[string]string{"ANTHROPIC_API_KEY": "k"}[name] })
	if len(list) != 1 || list[0].Kind != "anthropic" || !list[0].Vision {
		t.Errorf("got %+v", list)
	}
}
