package git

import (
	"path/filepath"
	"strings"
	"testing"

	"reasonix/tools/sandbox"
)

func TestRecentCommitsAreGitsOwn(t *testing.T) {
	const history = "for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m \"第 $i\" -m body; done; "
	for name, c := range map[string]struct {
		setup, folder string
		withoutGit    bool
	}{
		"loose":    {"", "repo", true},
		"packed":   {"git gc -q", "repo", true},
		"detached": {"git switch -qd HEAD~3", "repo", true},
		"worktree": {"git worktree add -q ../tree -b other HEAD~1", "tree", true},
		"shallow":  {`git clone -q --depth 2 "file://$PWD" ../short`, "short", true},
		"borrowed": {"git clone -q --shared . ../shared", "shared", false},
		"pointed":  {`mkdir ../planted; echo "gitdir: $PWD/.git" > ../planted/.git`, "planted", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", history+c.setup)
			repo, err := Open(&sandbox.Boundary{Workspace: filepath.Join(r.base, c.folder)})
			r.must(err)
			if read := repo.readRecent() != nil; read != c.withoutGit {
				t.Errorf("read without git: %v", read)
			}
			got, err := repo.Recent(t.Context())
			r.must(err)
			if want := r.sh("git -C ../" + c.folder + " log -5 --format='%h %s'"); strings.Join(got, "\n") != strings.TrimSpace(want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
