package git

import (
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

// Each repository is made in $DIR, with $REMOTE as its origin.
func TestRepositoriesOfEveryShapePushAndPull(t *testing.T) {
	for name, shape := range map[string]struct {
		make, below string
		worktree    bool
	}{
		"shallow":         {make: "git commit -q --allow-empty -m more && git push -q && git clone -q --depth 1 --no-single-branch file://$REMOTE $DIR"},
		"partial":         {make: "git -C $REMOTE config uploadpack.allowFilter true && git clone -q --filter=blob:none file://$REMOTE $DIR"},
		"empty, sha256":   {make: "rm -rf $REMOTE && git init -q --bare --object-format=sha256 $REMOTE && git init -q --object-format=sha256 $DIR && git -C $DIR remote add origin $REMOTE"},
		"a subfolder":     {make: "git clone -q $REMOTE $DIR && mkdir \"$DIR/sub dir\"", below: "/sub dir"},
		"a worktree":      {make: "git clone -q $REMOTE $DIR", worktree: true},
		"relative remote": {make: "git clone -q $REMOTE $DIR && git -C $DIR remote set-url origin $(realpath --relative-to=$DIR $REMOTE)"},
		"hidden file":     {make: "git clone -q $REMOTE $DIR && printf '[sandbox]\\nforbid_read = [\"a\"]\\n' > $DIR/reasonix.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// Under /tmp, where commands see a folder of their own.
			dir := t.TempDir() + "/copy"
			w.Sh("REMOTE=" + w.remote + " DIR=" + dir + "; " + shape.make)
			p := w.person(rig.Settings{Workspace: dir + shape.below, Worktree: shape.worktree})
			p.do("branch", fields{"name": "topic"})
			got, _ := w.bash(p.Session, "echo 1 > n && git add n && git commit -qm agent && git push -u origin topic", event.Once)
			w.holds(got+w.pushed(), "topic=agent", "set up to track", "!exit code", "!warning")
			w.bash(p.Session, "echo 2 > n")
			p.do("commit", fields{"message": "person", "paths": []string{"n"}})
			p.stands(p.do("push", nil), "topic", "origin/topic", 0, 0)
			w.Sh("cd " + w.Root + " && git clone -qb topic " + w.remote + " other && cd other && echo 3 > top && git add top && git commit -qm theirs && git push -q")
			p.stands(p.do("pull", nil), "topic", "origin/topic", 0, 0)
			got, _ = w.bash(p.Session, "git log -3 --format=%s; cat $(git rev-parse --show-toplevel)/top")
			w.holds(got, "theirs\nperson\nagent\n3\n")
		})
	}
}

func TestAPushUnderReadOnlyAndFromAScript(t *testing.T) {
	w := newWorld(t)
	w.Sh("git switch -qc topic; git config push.autoSetupRemote true")
	w.Write("release", "#!/bin/sh\ngit push -q 2>&1 | cat\n")
	c := w.Serve().Create(rig.Settings{Preset: "read-only"})
	got, _ := w.bash(c, "./release; git status -sb", event.Once)
	w.holds(got+w.pushed(), "## topic...origin/topic\n", "topic=start", "!warning")
}
