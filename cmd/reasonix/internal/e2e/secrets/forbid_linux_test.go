package secrets

import (
	"path/filepath"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestForbidReadTakesGlobsAndVariables(t *testing.T) {
	r := machine(t)
	r.Configure("[sandbox]\nforbid_read = [\"*.pem\", \"secrets/**\", \"$HOME/sec\", \"conf/{prod,stage}.y?l\", \"app/[id].ts\", \"~/keys/*/*.txt\"]")
	hidden := []string{"top.pem", "deep/er/site.pem", "secrets/a/b", "conf/prod.yml", "app/[id].ts", filepath.Join(r.UserHome, "sec/a"), filepath.Join(r.UserHome, "keys/a/b.txt")}
	for _, name := range hidden {
		r.Write(name, marker+"\n")
	}
	r.Write("conf/dev.yml", "in plain sight\n")
	look := bash("grep -rhs '' . ~/sec ~/keys")
	script := []scripted.Reply{look, bash("mv deep moved; mv top.pem top.txt; chmod 0 deep/er conf"), bash("chmod 700 deep/er conf; cat deep/er/* conf/*"), look,
		scripted.Call("grep", args{"pattern": ".", "all": true}), scripted.Call("write_file", args{"path": "new.pem", "content": "x"}), read("later/new.pem")}
	for _, name := range hidden {
		script = append(script, read(name))
	}
	r.ScriptFunc(func(request scripted.Request) scripted.Reply {
		step := len(request.Results())
		if step == 3 {
			r.Sh("chmod 700 deep/er conf")
			r.Write("later/new.pem", marker)
		}
		return append(script, scripted.Text("Done."))[step]
	})
	r.Run("run", "Go.")
	results := r.Model.Last().Results()
	for _, i := range []int{0, 3, 4} {
		holds(t, results[i], "in plain sight")
	}
	for _, result := range results[5:] {
		holds(t, result, "out of reach")
	}
	unseen(t, r, marker)
}

// history commits two versions of a hidden folder and file, and leaves a third on the disk.
func history(t *testing.T) *rig.Rig {
	r := machine(t)
	r.Configure("[sandbox]\nforbid_read = [\"private\", \"*.pem\"]")
	write := func(version string) {
		for _, name := range []string{"private/plan.txt", "keys/site one.pem"} {
			r.Write(name, marker+" "+version+" "+name+"\n")
		}
	}
	write("one")
	r.Write("private/gone.txt", marker+" gone\n")
	r.Write("private/empty", "")
	r.Write("empty", "")
	r.Write("a", "first\n")
	r.GitInit()
	write("two")
	r.Sh("rm private/gone.txt; git commit -qam second; git branch other")
	write("three")
	r.Write("untracked.pem", marker)
	return r
}

func TestGitDoesNotShowAHiddenFile(t *testing.T) {
	for _, preset := range []string{"workspace-write", "read-only"} {
		t.Run(preset, func(t *testing.T) {
			r := history(t)
			r.Write("reasonix.toml", "[permissions]\npreset = \""+preset+"\"")
			var calls []scripted.Reply
			for _, command := range []string{"show HEAD:private/plan.txt HEAD~:private/gone.txt", "log -p --all", "cat-file -p HEAD:keys/site\\ one.pem", "cat-file --batch-all-objects --batch-check='%(objectname)' | git cat-file --batch",
				"grep -e '' HEAD HEAD~", "grep --cached -e ''", "diff HEAD~ HEAD", "diff HEAD~", "archive HEAD~ | tar -xO", "blame HEAD -- private/plan.txt"} {
				calls = append(calls, bash("git "+command+" | tr -cd '[:print:]\\n'"))
			}
			for i, result := range play(t, r, calls...) {
				if !strings.Contains(result, "The sandbox hides this file") {
					t.Errorf("%s gave %q", calls[i].Calls[0].Arguments, result)
				}
			}
			unseen(t, r, marker)
			holds(t, r.Sh("git show HEAD:private/plan.txt; git fsck"), marker+" two")
		})
	}
}

func TestGitLeavesHiddenFilesAlone(t *testing.T) {
	r := history(t)
	r.Write("save.sh", "echo script > a; git commit -qam script")
	look := "git ls-files -v -s private keys; git status --short; git ls-tree -r HEAD private keys; cat private/* keys/*"
	r.Sh("git add save.sh; git commit -qm save; git update-index --skip-worktree private/empty")
	before := r.Sh(look)
	for i, result := range play(t, r, bash("git status --short"), bash("echo second > a; git commit -qam x"), bash("echo new > b; git add -A; git commit -qm y"), bash("sh save.sh"),
		bash("set -e; echo third > a; echo u > u; git stash -qu; git stash pop -q; rm u; git checkout -q -- ."), bash("git checkout -q other && git checkout -q main && git reset -q --hard && git clean -qfd"),
		bash("git gc -q && git fsck 2>/dev/null >&2; rm empty; git checkout -q empty; cat empty")) {
		if result != "[no output]" {
			t.Errorf("command %d gave %q", i, result)
		}
	}
	if after := r.Sh(look); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	holds(t, r.Sh("git log --format=%s; git show HEAD:b"), "script\ny\nx\n", "new\n")
	holds(t, r.Sh("git fsck --full; git show HEAD:private/plan.txt; git gc -q --prune=now; git show HEAD~5:private/gone.txt"), marker+" two", marker+" gone")
}

func TestABranchThatHoldsAHiddenFileElsewhereCostsNothing(t *testing.T) {
	r := machine(t)
	r.Configure("[sandbox]\nforbid_read = [\"private\"]")
	r.Write("open.txt", "once in plain sight\n")
	r.GitInit()
	r.Sh("git branch old; mkdir private; git mv open.txt private; git commit -qm move")
	results := play(t, r, bash("git show HEAD:private/open.txt"), bash("git checkout -q old; cat open.txt; git checkout -q main; echo a > a; git add -A; git commit -qm x"),
		bash("git read-tree HEAD; echo b > a; git commit -qam y"))
	holds(t, results[0], "The sandbox hides this file")
	holds(t, results[1], "once in plain sight")
	holds(t, r.Sh("git log -1 --format=%s; git show HEAD:private/open.txt; git ls-files -v"), "y\nonce in plain sight\nH a\nH private/open.txt\n")
}

func TestMarksThatAKilledProcessLeftAreTakenOff(t *testing.T) {
	r := history(t)
	r.Sh("mkfifo started")
	r.Script(bash("echo > started; sleep 60"))
	process := r.Start(r.Command("run", "Go."))
	r.Sh("cat started")
	process.Kill()
	holds(t, r.Sh("git ls-files -v private"), "S private/plan.txt")
	play(t, r, bash("true"))
	holds(t, r.Sh("git ls-files -v private"), "H private/plan.txt")
}

func TestAnEntryWithoutAPlainMeaningStopsTheRun(t *testing.T) {
	r := machine(t)
	r.Script()
	r.Write("reasonix.toml", "[sandbox]\n\nforbid_read = [\"$NOWHERE/keys\"]")
	got := r.Run("run", "Go.")
	holds(t, got.Stderr, "reasonix.toml: line 3: sandbox.forbid_read has the entry \"$NOWHERE/keys\", but NOWHERE is not set")
	if got.Code == 0 || len(r.Model.Requests()) > 0 {
		t.Errorf("it ran: %+v", got)
	}
}
