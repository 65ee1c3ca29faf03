package checkpoint

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/refusal"
)

// project has four commits on main, a branch that conflicts with it, two stashes, a tag,
// and changes that are staged and that are not.
const project = `git init -q -b main $INIT; echo 0 > a; echo 0 > b; echo 0 > c; git add .; git commit -qm 0
	git switch -qc idea; echo idea > a; git commit -qam idea; git switch -q main
	for i in 1 2 3; do echo $i > a; git commit -qam $i; done; git tag -a -m v1 v1
	echo first > b; git stash -q; echo second > b; git stash -q
`

const dirty = "echo staged > c; git add c; echo loose >> c; echo new > untracked\n"

// gitState is all that a person sees of a repository, which must be sound.
func (r *rig) gitState() string {
	r.Helper()
	return r.sh(`git rev-parse --git-dir > /dev/null 2>&1 || exit 0
		git fsck --no-dangling --no-progress --no-reflogs 2>&1 | grep -v '^notice' || true
		git for-each-ref refs/heads refs/tags refs/stash; git stash list --format='%H %gs'; git ls-files --stage -t; git status --long --no-ahead-behind`)
}

func (r *rig) wantGit(want string) {
	r.Helper()
	if got := r.gitState(); got != want {
		r.Fatalf("git shows\n%s\nwant\n%s", got, want)
	}
}

// roundTrip has a turn run a script, and undoes and redoes it in a new process.
func (r *rig) roundTrip(script string) {
	r.Helper()
	before, files := r.gitState(), r.tree()
	r.command(1, script)
	if changes := r.end(1); changes == nil || len(changes.Git) == 0 || len(changes.Uncovered) > 0 {
		r.Fatalf("the turn changed %+v", changes)
	}
	after, changed := r.gitState(), r.tree()
	r = r.process("one")
	if changes := r.undo(1); len(changes.Uncovered) > 0 {
		r.Errorf("undo says %q", changes.Uncovered)
	}
	r.wantGit(before)
	r.wantTree(files)
	r.redo(1)
	r.wantGit(after)
	r.wantTree(changed)
}

const prune = "; git reflog expire --expire=now HEAD $(git for-each-ref --format='%(refname)' refs/heads); git gc -q --prune=now"

func TestUndoAndRedoCoverGit(t *testing.T) {
	for name, c := range map[string]struct{ setup, script string }{
		"mv and rm":           {dirty, "git mv a moved; git rm -q b"},
		"add only":            {dirty, "git add -N untracked; git add c"},
		"commit":              {dirty, "git add -A; git commit -qm more"},
		"amend":               {"", "git commit -q --amend -m other"},
		"switch":              {"", "git switch -q idea"},
		"new branch":          {dirty, "git switch -qc feature/x; git commit -qm x"},
		"detach":              {"", "git switch -q --detach HEAD~1"},
		"rename to a folder":  {"", "git branch -m idea idea/old"},
		"stash":               {dirty, "git stash -qu"},
		"stash drop":          {"", "git stash drop -q stash@{1}" + prune},
		"stash clear":         {"", "git stash clear" + prune},
		"stashes expired":     {"", "git reflog expire --expire=now --all" + prune},
		"branch -D":           {"", "git branch -qD idea; git tag -d v1" + prune},
		"packed before":       {"git gc -q", "git branch -qD idea; git branch new" + prune},
		"reset --hard":        {dirty, "git tag -d v1; git stash clear; git reset -q --hard HEAD~3" + prune},
		"rm -rf .git":         {dirty, "rm -rf .git"},
		"rm of one ref":       {"", "rm .git/refs/heads/idea"},
		"rm -rf packed":       {"git gc -q;" + dirty, "rm -rf .git a"},
		"start over":          {"", "rm -rf .git; git init -q; git add .; git commit -qm new"},
		"merge half-way":      {"", "git merge idea || true"},
		"rebase half-way":     {"", "git rebase idea || true"},
		"cherry-pick":         {"", "git cherry-pick idea || true"},
		"merge aborted":       {"git merge idea || true", "git merge --abort"},
		"rebase aborted":      {"git rebase idea || true", "git rebase --abort"},
		"index of version 4":  {"git update-index --index-version 4", "git mv a moved"},
		"split index":         {"git update-index --split-index; git rm -q c; echo 1 > b; git add b", "git mv a moved"},
		"sparse index":        {"mkdir d e; touch d/f e/f; git add .; git commit -qm d; git sparse-checkout set --sparse-index d", "git mv a d/a"},
		"SHA-256":             {"rm -rf .git; INIT=--object-format=sha256;" + project, "git mv a moved; git branch -qD idea" + prune},
		"the first commit":    {"rm -rf .git; git init -q", "git add .; git commit -qm first"},
		"a new repository":    {"rm -rf .git", "git init -q; git add .; git commit -qm first"},
		"a nested repository": {"git clone -q . inner; git -C inner commit -q --allow-empty -m unpushed", "rm -rf inner"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newRig(t, project+c.setup).roundTrip(c.script)
		})
	}
}

func TestUndoCoversALinkedWorktreeAndSparesTheOthers(t *testing.T) {
	for name, script := range map[string]string{"commit": "git mv a moved; git commit -qm x", "rebase": "git rebase idea || true", "drop": "git branch -qD idea; git stash drop -q" + prune} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			main := newRig(t, project)
			r := newRig(t, "git -C "+main.dir+` worktree add -q -b own "$PWD"`)
			r.roundTrip(script)
			done := r.begin(2, "")
			main.sh("echo 4 > a; git commit -qam 4")
			done()
			if changes := r.end(2); changes != nil {
				t.Errorf("a commit in the main checkout is taken for the worktree's: %+v", changes)
			}
		})
	}
}

func TestUndoBringsBackASubmodulesHistory(t *testing.T) {
	t.Parallel()
	library := newRig(t, project)
	r := newRig(t, project+"git -c protocol.file.allow=always submodule -q add "+library.dir+" lib; git commit -qm lib; git -C lib commit -q --allow-empty -m unpushed")
	head := r.sh("git -C lib log -1")
	r.command(1, "git submodule -q deinit -f lib; rm -rf .git/modules")
	r.end(1)
	if r.undo(1); r.sh("git -C lib log -1; git -C lib status --short") != head {
		t.Errorf("the submodule is at %s", r.sh("git -C lib log -1; git -C lib status"))
	}
}

func TestLookingAndPackingChangeNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, project+`git clone -q --bare . .git/remote; git remote add origin "$PWD/.git/remote"`)
	r.command(1, "touch a; git status; git fetch -q; git gc -q; git update-index --index-version 4; git switch -q idea; git switch -q main")
	if changes := r.end(1); changes.Any() {
		t.Errorf("%+v", changes)
	}
}

func TestObjectsComeBackThatWerePrunedAfterTheTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t, project)
	before := r.gitState()
	r.command(1, "git branch -qD idea; git commit -q --allow-empty -m more")
	r.end(1)
	after := r.gitState()
	r.sh("true" + prune)
	r.undo(1)
	r.wantGit(before)
	r.sh("true" + prune)
	r.redo(1)
	r.wantGit(after)
}

func TestATruncatedPackComesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, project+"git gc -q")
	before := r.gitState()
	r.command(1, "chmod u+w .git/objects/pack/*.pack; truncate -s 0 .git/objects/pack/*.pack")
	r.end(1)
	r.undo(1)
	r.wantGit(before)
}

func TestUndoLeavesWhatWasPushedOrCommittedSince(t *testing.T) {
	const commit = "echo agent > b; git commit -qam agent"
	for name, c := range map[string]struct{ agent, person, said string }{
		"the agent pushed":     {commit + "; git push -q origin main", "", "main stays as it is: it was pushed"},
		"the person pushed":    {commit, "git push -q origin main", "main stays as it is: it was pushed"},
		"the person committed": {commit, "echo mine > c; git commit -qam mine", "main stays as it is: it has changed since"},
		"on the new branch":    {"git switch -qc other; " + commit, "git commit -q --allow-empty -m mine", "other stays"},
		"the merge was ended":  {"echo agent > b; git merge idea || true", "git commit -qam merged", "HEAD stays"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, project+`git clone -q --bare . .git/remote; git remote add origin "$PWD/.git/remote"; git fetch -q`)
			r.command(1, c.agent)
			r.end(1)
			const history = "git log --format=%H; git branch --show-current; git diff --cached --stat; git for-each-ref refs/remotes"
			want := r.sh(c.person + " > /dev/null\n" + history)
			r.wantSaid(r.undo(1), c.said)
			if r.wantFiles("b", "0"); r.sh(history) != want {
				t.Errorf("git shows\n%s\nwant\n%s", r.sh(history), want)
			}
		})
	}
}

func TestAPullIsUndone(t *testing.T) {
	t.Parallel()
	origin := newRig(t, project)
	r := newRig(t, "git clone -q "+origin.dir+" .")
	head := r.sh("git rev-parse HEAD")
	origin.sh("echo 4 > a; git commit -qam 4")
	r.command(1, "git pull -q")
	r.end(1)
	if r.undo(1); r.sh("git rev-parse HEAD; git status --short") != head {
		t.Error(r.sh("git status"))
	}
}

func TestDroppedCommitsGetABranchIfTheirOwnCannotGoBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, project)
	head := r.sh("git rev-parse HEAD")
	r.command(1, "git tag -d v1; git stash clear; git reset -q --hard HEAD~3"+prune)
	r.end(1)
	r.sh("git commit -q --allow-empty -m mine; echo third > b; git stash -q")
	r.wantSaid(r.undo(1), "on the branch restored/main-")
	if got := r.sh("git rev-parse restored/main-" + head[:7] + "; git log -1 --format=%s; git stash list | wc -l; git show stash:b"); got != head+"mine\n3\nthird\n" {
		t.Errorf("got %q", got)
	}
}

func TestWhatThePersonStagedSinceStays(t *testing.T) {
	t.Parallel()
	r := newRig(t, project)
	r.command(1, "git rm -q b")
	r.end(1)
	r.sh("echo mine > c; git add c; touch .git/index.lock")
	if _, err := r.Undo(t.Context(), r.request(Stop, 1)); !errors.Is(err, refusal.Conflict) || !strings.Contains(err.Error(), "index.lock") {
		t.Errorf("while git is at work: %v", err)
	}
	r.sh("rm .git/index.lock")
	if r.undo(1); r.sh("git status --short") != "M  c\n" {
		t.Error(r.sh("git status"))
	}
}

func TestARepositoryThatThePersonHasUsedIsNotRemoved(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > a")
	r.command(1, "git init -q")
	r.end(1)
	r.sh("git add a; git commit -qm mine")
	r.wantSaid(r.undo(1), "has been worked in since")
	r.sh("git fsck; git log")
}

func TestReleaseKeepsDroppedBranchesAndStashes(t *testing.T) {
	t.Parallel()
	r := newRig(t, project)
	dropped := strings.Fields(r.sh("git rev-parse idea stash"))
	r.command(1, "git branch -qD idea; git stash drop -q; git commit -q --allow-empty -m more"+prune)
	r.end(1)
	r.must(r.Release(t.Context(), r.request(Stop).About, []int{1}))
	r.must(r.Revive(t.Context(), []string{filepath.Join(r.dir, ".git/refs/heads")}))
	r.wantKept(".git/refs/heads/restored/idea-"+dropped[0][:7], dropped[0])
	if got := strings.Fields(r.sh("git fsck --no-dangling; git for-each-ref --format='%(objectname)' refs/heads/restored")); !slices.Equal(got, dropped) {
		t.Errorf("the branches are at %v, want %v", got, dropped)
	}
}

func TestAGitFileThatPointsElsewhereIsNotFollowed(t *testing.T) {
	t.Parallel()
	other := newRig(t, project)
	r := newRig(t, "mkdir d; echo 'gitdir: "+other.dir+"/.git' > d/.git")
	r.command(1, "git -C d branch made")
	if changes := r.end(1); changes != nil {
		t.Errorf("%+v", changes)
	}
}
