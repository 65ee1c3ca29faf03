package kept

import (
	"encoding/json"
	"net/http"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestARevertedFileIsKeptWithItsStagedVersion(t *testing.T) {
	r := repository(t, done)
	r.Sh("echo staged > a; git add a; echo by-hand > a; echo fresh > new")
	s := r.Serve()
	c := s.Create(rig.Settings{})
	file, added := entryOf(t, revert(s.Client, c, "a")), entryOf(t, revert(s.Client, c, "new"))
	equal(t, r.Sh("git status --short"), "")
	holds(t, s.Must("GET", "/api/v1/kept/"+file, nil).Text, `-one\n+by-hand`)

	restore(s.Client, added)
	restore(s.Client, list(s.Client)[2].ID)
	equal(t, r.Sh("cat new a"), "fresh\nstaged\n")
	replaced := restore(s.Client, file).Replaced
	equal(t, r.Read("a"), "by-hand\n")
	restore(s.Client, replaced)
	equal(t, r.Read("a"), "staged\n")
	c.Turn("Go on.")
	holds(t, r.Model.Last().Text(), "The user brought back")
}

func TestTheCommandListsShowsRestoresAndErases(t *testing.T) {
	r := repository(t)
	r.Write("a", "a-password-by-mistake\n")
	s := r.Serve()
	id := entryOf(t, revert(s.Client, s.Create(rig.Settings{}), "a"))

	holds(t, r.Run("kept").Stdout, id, "Reverted a to the last commit")
	holds(t, r.Run("kept", "show", id).Stdout, "a (replaces)", "-one\n+a-password-by-mistake")
	restored := r.Run("kept", "restore", id)
	equal(t, r.Read("a"), "a-password-by-mistake\n")
	holds(t, restored.Stderr, "reasonix kept restore "+list(s.Client)[0].ID)

	equal(t, r.Run("kept", "erase", id).Code, 0)
	equal(t, r.Sh("grep -rl a-password-by-mistake "+r.Home+"/kept || true"), "")
	equal(t, s.Do("POST", "/api/v1/kept/"+id+"/restore", nil).StatusCode, http.StatusNotFound)
	holds(t, r.Run("kept", "show", id).Stderr, "expired or been erased")
}

func TestWhatCannotBeKeptGoesOnlyOnceConfirmed(t *testing.T) {
	r := repository(t)
	r.Sh("truncate -s 2G big")
	s := r.Serve()
	route := "/ui/s/" + s.Create(rig.Settings{}).ID + "/panel/revert?scope=git&path=big"
	answer := s.Do("POST", route+"&lose=guess", nil)
	if answer.StatusCode != http.StatusConflict || !r.Exists("big") {
		t.Fatalf("%s %s", answer.Status, answer.Text)
	}
	holds(t, answer.Text, "big is over 1 GB")
	var refusal struct{ Lose string }
	json.Unmarshal([]byte(answer.Text), &refusal)
	s.Must("POST", route+"&lose="+refusal.Lose, nil)
	equal(t, r.Exists("big"), false)
}

func TestARestoredHookWaitsForTrust(t *testing.T) {
	r := repository(t, bash(`mkdir .reasonix; echo '{"hooks":{"Stop":[{"command":"touch ran"}]}}' > .reasonix/settings.json`), done)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("Add a hook.")
	id := entryOf(t, revert(s.Client, c, ".reasonix/settings.json"))
	s.Stop()
	holds(t, r.Run("trust", "--list").Stdout, "Nothing waits")
	r.Run("kept", "restore", id)
	holds(t, r.Run("trust", "--list").Stdout, "touch ran")
}

func TestToolsCannotReachWhatIsKept(t *testing.T) {
	r := repository(t)
	r.Write("a", "quince-secret\n")
	s := r.Serve()
	revert(s.Client, s.Create(rig.Settings{}), "a")
	dir := r.Home + "/kept"
	object := r.Sh("printf %s $(grep -rl quince-secret " + dir + ")")
	r.Sh("ln -s " + dir + " link")
	for _, preset := range []string{"read-only", "workspace-write", "danger-full-access"} {
		calls := []scripted.Reply{
			scripted.Call("read_file", args{"path": object}), scripted.Call("grep", args{"pattern": "quince", "path": dir}),
			scripted.Call("grep", args{"pattern": "quince", "path": r.Home}), scripted.Call("grep", args{"pattern": "quince", "path": "link"}),
			scripted.Call("ls", args{"path": dir + "/objects"}), scripted.Call("glob", args{"pattern": "**/*", "path": dir}), scripted.Call("history", args{"query": "quince"}),
		}
		if preset != "danger-full-access" {
			calls = append(calls, bash("grep -r quince "+dir+"; ls "+dir+"/objects"))
		}
		r.Script(append(calls, done)...)
		c := s.Create(rig.Settings{Preset: preset})
		c.Turn("Look around.")
		results := r.Model.Last().Results()
		equal(t, len(results), len(calls))
		for _, result := range results[1:] {
			lacks(t, result, object[len(dir+"/objects/"):])
		}
		lacks(t, s.Must("GET", c.Path+"/export?format=json", nil).Text, "quince-secret")
	}
	lacks(t, s.Must("GET", "/api/v1/search?q=quince-secret", nil).Text, "quince-secret")
}
