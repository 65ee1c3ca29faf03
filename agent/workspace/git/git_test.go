package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/kept"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/sandbox"
)

// rig is a real repository, beside a Reasonix home that the real sandbox hides.
type rig struct {
	*testing.T
	*Repo
	base, dir, home string
}

const committed = `mkdir sub private; echo 0 > f; echo 0 > sub/g; echo key > .env; echo key > private/k; git add .; git commit -qm First; `

func newRig(t *testing.T, workspace, setup string) *rig {
	if status := sandbox.Probe(); status.Enforcement != sandbox.Full {
		t.Skip(status.Problem)
	}
	base, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(base, "none"))
	r := &rig{T: t, base: base, dir: filepath.Join(base, "repo"), home: filepath.Join(base, "home")}
	r.must(errors.Join(os.Mkdir(r.dir, 0o755), os.Mkdir(r.home, 0o700)))
	r.sh("git init -qb main; git config user.name Tester; git config user.email t@example.com; " + setup)
	var err error
	r.Repo, err = Open(&sandbox.Boundary{
		Workspace: filepath.Join(r.dir, workspace), Tmp: filepath.Join(r.home, "tmp"),
		Hidden: []string{r.home, filepath.Join(r.dir, ".env"), filepath.Join(r.dir, "private")},
	})
	r.must(err)
	return r
}

func (r *rig) door() *kept.Store {
	return &kept.Store{Dir: filepath.Join(r.home, "kept"), Git: func(ctx context.Context, dir, input string, args ...string) (string, error) {
		return Plumb(ctx, &sandbox.Boundary{Workspace: dir}, input, args...)
	}}
}

func (r *rig) revert(path string) error { return r.Revert(r.Context(), r.door(), kept.About{}, path) }

func (r *rig) merge(tree Worktree, message string) (commit Commit, err error) {
	err = r.Merge(r.Context(), r.door(), kept.About{}, tree, message, func(m Merged) error { commit = m.Commit; return nil })
	return commit, err
}

func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) want(script, output string) {
	r.Helper()
	if got := r.sh(script); got != output {
		r.Errorf("%s:\n%s\nwant\n%s", script, got, output)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) wantReview(want ...string) {
	r.Helper()
	review, err := r.Review(r.Context())
	r.must(err)
	got := phrase.English(review.Uncovered)
	for _, f := range review.Files {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %q %q %s", f.Status, f.Path, f.Before, f.After, f.From)))
	}
	if !slices.Equal(got, want) {
		r.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (r *rig) worktree(name string) Worktree {
	r.Helper()
	tree, err := r.AddWorktree(r.Context(), filepath.Join(r.home, "worktrees", name), "reasonix/"+name)
	r.must(err)
	return tree
}

const everyChange = committed + `echo gone > gone; echo moving > old; echo u > uncached; git add .; git commit -qm Second
	echo 1 > f; git add f; echo 2 > f; rm gone; git mv old new; git rm -q --cached uncached; echo v > uncached
	printf '\0' > bin; echo star > '*'; echo dash > './-x 文'; ln -s .env link; echo s > staged; echo b > brief; git add staged brief; rm brief
	echo changed > .env; echo new > private/n`

func TestReview(t *testing.T) {
	r := newRig(t, "", everyChange)
	r.wantReview(`added * "" "star\n"`, `added -x 文 "" "dash\n"`, `added bin "" "\x00"`, `modified f "0\n" "2\n"`, `deleted gone "gone\n" ""`,
		`added link "" ".env"`, `modified new "moving\n" "moving\n" old`, `added staged "" "s\n"`, `modified uncached "u\n" "v\n"`)
	text, err := r.Describe(t.Context(), 4000, whole)
	if err != nil || !strings.Contains(text, "Second") || !strings.Contains(text, "+star") || strings.Contains(text, "key") {
		t.Errorf("%v\n%s", err, text)
	}
	if branch, err := r.Branch(t.Context()); branch != "main" {
		t.Errorf("%q, %v", branch, err)
	}
}

func TestRevertEachKind(t *testing.T) {
	r := newRig(t, "", everyChange)
	r.must(r.revert("*"))
	r.want("cat bin | wc -c | tr -d ' '", "1")
	for _, path := range []string{"-x 文", "bin", "f", "gone", "link", "new", "staged", "brief", "uncached"} {
		r.must(r.revert(path))
	}
	r.want("git status --short", "M .env\n?? private/n")
	for _, path := range []string{".env", "../x", "f", ""} {
		if err := r.revert(path); !errors.Is(err, errNothing) {
			t.Errorf("%s: %v", path, err)
		}
	}
	r.sh("rm f; mkdir f; echo mine > f/x")
	if err := r.revert("f"); err == nil {
		t.Error("a folder was overwritten")
	}
}

func TestCommitLeavesHiddenFilesAlone(t *testing.T) {
	r := newRig(t, "", everyChange)
	commit, err := r.Commit(t.Context(), "-- $(x) 修复\n\n#1 Body")
	if err != nil || commit.Subject != "-- $(x) 修复" || commit.Author != "Tester <t@example.com>" {
		t.Fatalf("%+v, %v", commit, err)
	}
	r.want("git log -1 --format=%b; git show HEAD:.env HEAD:private/k HEAD:f", "#1 Body\n\nkey\nkey\n2")
	r.wantReview()
	if _, err := r.Commit(t.Context(), "Again"); !errors.Is(err, errNothing) {
		t.Errorf("got %v", err)
	}
}

func TestBeforeTheFirstCommit(t *testing.T) {
	r := newRig(t, "", "git config --remove-section user; git config user.useConfigOnly true; echo 1 > a; echo 2 > b; git add b")
	r.wantReview(`added a "" "1\n"`, `added b "" "2\n"`)
	if _, err := r.AddWorktree(t.Context(), filepath.Join(r.home, "w"), "w"); err == nil || !strings.Contains(err.Error(), "commit first") {
		t.Errorf("got %v", err)
	}
	_, err := r.Describe(t.Context(), 1000, whole)
	r.must(errors.Join(err, r.revert("b")))
	_, err = r.Commit(t.Context(), "Start")
	r.must(err)
	r.want("git log --format=%an; git ls-files", "Reasonix\na")
}

func TestAWorkspaceInASubfolder(t *testing.T) {
	r := newRig(t, "sub", committed+"echo 1 > f; git add f; echo 1 > sub/g; echo 1 > sub/n")
	r.wantReview(`modified g "0\n" "1\n"`, `added n "" "1\n"`)
	r.must(r.revert("g"))
	_, err := r.Commit(t.Context(), "Only here")
	r.must(err)
	r.want("git status --short; git commit -qm Rest", "M  f")

	tree := r.worktree("a")
	r.sh("echo 2 > " + tree.Workspace + "/g")
	_, err = r.merge(tree, "Work")
	r.must(errors.Join(err, r.Abandon(t.Context(), tree)))
	r.want("cat sub/g", "2")
}

func TestTheRepositorysProgramsStayInTheSandbox(t *testing.T) {
	r := newRig(t, "", committed+`printf '#!/bin/sh\ntouch %s/escaped 2>/dev/null\ncat\n' "$(dirname "$PWD")/home" > .git/trap; chmod +x .git/trap
		for key in core.fsmonitor diff.external diff.x.textconv filter.x.clean core.pager; do git config $key "$PWD/.git/trap"; done
		echo '* filter=x diff=x' > .gitattributes; echo 1 > f
		(cat .git/trap; echo 'echo not today >&2; exit 1') > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	_, err := r.Describe(t.Context(), 1000, whole)
	r.must(err)
	if _, err := r.Commit(t.Context(), "Try"); err == nil || !strings.Contains(err.Error(), "not today") {
		t.Errorf("got %v", err)
	}
	if disk.Exists(filepath.Join(r.home, "escaped")) {
		t.Error("a program ran outside the sandbox")
	}
	r.want("git -c core.fsmonitor=false ls-files .gitattributes", "")
}

func TestMerge(t *testing.T) {
	r := newRig(t, "", committed)
	tree, other := r.worktree("a"), r.worktree("b")
	if top, main := Roots(filepath.Join(tree.Dir, "sub")); top != tree.Dir || main != r.dir {
		t.Errorf("the roots are %s and %s", top, main)
	}
	if _, err := r.merge(tree, "Nothing"); !errors.Is(err, errNothing) {
		t.Errorf("got %v", err)
	}
	r.sh("echo main > sub/g; git commit -qam Main; echo mine > untracked; cd " + tree.Dir + "; echo side > f; echo new > n")
	commit, err := r.merge(tree, "Side")
	if err != nil || commit.Subject != "Merge branch 'reasonix/a'" {
		t.Fatalf("%+v, %v", commit, err)
	}
	r.want("cat f n sub/g .env private/k; git status --short", "side\nnew\nmain\nkey\nkey\n?? untracked")

	r.must(errors.Join(r.Abandon(t.Context(), tree), r.Abandon(t.Context(), tree)))
	r.want("git branch --format='%(refname:short)'; ls .git/worktrees ../home/worktrees | grep -c '^[ab]$'; git -C "+other.Dir+" status --short", "main\nreasonix/b\n2")
	if err := r.Abandon(t.Context(), Worktree{Dir: r.home, Branch: "main"}); err == nil || !disk.Exists(r.home) {
		t.Errorf("discarding another folder gave %v", err)
	}
	if _, err := r.AddWorktree(t.Context(), filepath.Join(r.home, "c"), other.Branch); err == nil {
		t.Error("a branch was taken twice")
	}
}

func TestARefusedMergeChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ main, said string }{
		"conflict":  {"echo main > f; git commit -qam Main", "resolve the conflicts (f)"},
		"dirty":     {"echo main > sub/g", "stash them first (sub/g)"},
		"untracked": {"echo mine > n", "would be overwritten"},
		"detached":  {"git checkout -q --detach", "no branch"},
		"hidden":    {"echo side > ../home/worktrees/a/private/k", "yourself (private/k)"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", committed)
			tree := r.worktree("a")
			r.sh(c.main + "; cd " + tree.Dir + "; echo side > f; echo new > n")
			const state = "git rev-parse HEAD; git status; grep -r '' . --exclude-dir=.git | sort"
			before := r.sh(state)
			_, err := r.merge(tree, "Side")
			if _, ok := errors.AsType[*MergeError](err); !ok || !strings.Contains(err.Error(), c.said) {
				t.Errorf("got %v", err)
			}
			r.want(state, before)
		})
	}
}

func TestOutsideARepository(t *testing.T) {
	if _, err := Open(&sandbox.Boundary{Workspace: t.TempDir()}); !errors.Is(err, ErrNotRepository) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseStatus(f *testing.F) {
	f.Add("1 .M N... 100644 100644 100644 a b f\x002 R. N... 100644 100644 100644 a b R100 new\x00old\x00? a b\x00")
	f.Add("u UU N... 100644 100644 100644 100644 a b c f\x002 cut")
	f.Fuzz(func(t *testing.T, out string) {
		for _, c := range parseStatus(out) {
			if !strings.Contains(out, c.path) || strings.Contains(c.path+c.from, "\x00") {
				t.Errorf("%+v", c)
			}
		}
	})
}

func whole(d checkpoint.Diff) (before, after string) { return string(d.Before), string(d.After) }

func TestASwitchLeavesNoCommitBehind(t *testing.T) {
	r := newRig(t, ".", "echo a > a")
	r.sh("git commit -q --allow-empty -m base; git branch other; git switch -q --detach; git commit -q --allow-empty -m lone")
	if _, err := r.Switch(r.Context(), "other", ""); err == nil || !strings.Contains(err.Error(), "on no branch (1)") {
		t.Fatalf("got %v", err)
	}
	for _, to := range [][2]string{{"rescued", "HEAD"}, {"other", ""}} {
		m, err := r.Switch(r.Context(), to[0], to[1])
		r.must(err)
		r.must(m.Do(r.Context()))
	}
}

func TestACommitHoldsWhatWasShownAndNothingElse(t *testing.T) {
	r := newRig(t, "", committed+`echo draft > local; echo moving > old; git add .; git commit -qm Second
		git rm -q --cached local; echo local > .gitignore; echo password > local
		git mv old new; echo unticked > old; echo staged > f; git add f`)
	r.wantReview(`added .gitignore "" "local\n"`, `modified f "0\n" "staged\n"`, `deleted local "draft\n" ""`, `modified new "moving\n" "moving\n" old`, `added old "" "unticked\n"`)
	_, err := r.Commit(t.Context(), "Stop tracking it", ".gitignore", "local", "new")
	r.must(err)
	r.want("git show --format= --name-status --no-renames; git status --short; cat local; ls .git | grep index", "A\t.gitignore\nD\tlocal\nA\tnew\nD\told\nM  f\n?? old\npassword\nindex")
}

func TestACommitWaitsForACherryPick(t *testing.T) {
	r := newRig(t, "", committed+"git switch -qc side; echo 1 > f; git commit -qam Side; git switch -q main; echo 2 > f; git commit -qam Main; git cherry-pick side || git add f; echo n > n")
	if _, err := r.Commit(t.Context(), "Part", "n"); err == nil || !strings.Contains(err.Error(), "cherry-pick") {
		t.Errorf("got %v", err)
	}
}

func TestAConflictInAHiddenFileIsLeftToTheTerminal(t *testing.T) {
	r := newRig(t, "", committed+"git switch -qc side; echo theirs > private/k; git commit -qam Side; git switch -q main; echo ours > private/k; git commit -qam Main; git merge side || echo both > private/k")
	if _, err := r.FinishMerge(t.Context()); err == nil || !strings.Contains(err.Error(), "hidden from tools (private/k)") {
		t.Errorf("finishing gave %v", err)
	}
	m, err := r.AbortMerge(t.Context(), r.door(), kept.About{})
	if err == nil {
		err = m.Do(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), "hidden from tools (private/k)") {
		t.Errorf("aborting gave %v", err)
	}
	r.want("git show HEAD:private/k; git status --short; cat private/k", "ours\nUU private/k\nboth")
}

func TestAFirstMergeSparesIgnoredFiles(t *testing.T) {
	r := newRig(t, "", "git switch -qc theirs; echo theirs > local; git add .; git commit -qm First; git switch -q --orphan main; echo local > .git/info/exclude; echo mine > local")
	m, err := r.Join(t.Context(), "refs/heads/theirs", ByMerge)
	if err == nil {
		err = m.Do(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), "ignored files of yours (local)") {
		t.Errorf("got %v", err)
	}
	r.want("cat local", "mine")
}

func TestAWorktreeTakesChangesButNoSubmodule(t *testing.T) {
	r := newRig(t, "", committed+"git -c protocol.file.allow=always submodule -q add $PWD lib; git commit -qm Lib; git -C lib -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m On; echo 1 > f")
	tree := r.worktree("a")
	r.must(r.CopyChanges(t.Context(), r.door(), tree))
	r.want("git -C "+tree.Dir+" status --short", "M f")
}

func TestCommitInCheckoutsOfEveryShape(t *testing.T) {
	for name, c := range map[string]struct{ setup, want string }{
		"sparse":              {"git sparse-checkout set --sparse-index private; echo 1 > f", "M\tf"},
		"split index":         {"git update-index --split-index; echo 1 > f", "M\tf"},
		"file and folder":     {"rm -r f sub; mkdir f; echo 1 > f/x; echo 2 > sub", "D\tf\nA\tf/x\nA\tsub\nD\tsub/g"},
		"intended and forced": {"echo 1 > n; git add -N n; echo 2 > o; echo o > .git/info/exclude; git add -f o; chmod +x f", "M\tf\nA\tn\nA\to"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", committed+c.setup)
			_, err := r.Commit(t.Context(), "Work")
			r.must(err)
			r.want("git show --format= --name-status --no-renames; git status --short", c.want)
		})
	}
}

// stopper is the progress of an act that is stopped at its first word.
type stopper func()

func (stop stopper) Write(p []byte) (int, error) {
	stop()
	return len(p), nil
}

func TestACommitThatIsStoppedTooLateIsWhole(t *testing.T) {
	r := newRig(t, "", committed+`echo 1 > f; printf '#!/bin/sh\necho made; exec tail -f /dev/null\n' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit`)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if _, err := r.With(Hands{Progress: stopper(stop)}).Commit(ctx, "Work"); err != nil {
		t.Error(err)
	}
	r.want("git log -1 --format=%s; git status --short", "Work")
}

func TestALookFinishesACommitThatWasKilled(t *testing.T) {
	const work = `cd sub; echo 1 > g; echo 1 > new; echo 1 > restaged; echo 1 > reverted; rm gone; echo staged > ../f; git add ../f`
	const first = committed + `cd sub; for f in gone restaged reverted; do echo 0 > $f; done; git add .; git commit -qm Second; cd ..; `
	for name, c := range map[string]struct{ workspace, setup, hook, since, want string }{
		"after it": {"sub", first + work, "post-commit",
			"echo mine > sub/restaged; git add sub/restaged; echo later > sub/restaged; git checkout -q HEAD~ sub/reverted", "M  f\nMM sub/restaged\nM  sub/reverted"},
		"before it":       {"", committed + "echo 1 > f; git add f; echo 2 > f", "pre-commit", "", "MM f"},
		"after the first": {"", "echo 1 > f; echo 2 > g; git add -N g", "post-commit", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.workspace, c.setup)
			// The hook keeps what a kill at that moment would leave.
			r.sh(`printf '#!/bin/sh\nmkdir .git/left; cp -p .git/index* .git/left; exit 1\n' > .git/hooks/` + c.hook + `; chmod +x .git/hooks/` + c.hook)
			r.Commit(t.Context(), "Work")
			r.sh("mv .git/left/* .git; " + c.since)
			_, err := r.Dirty(t.Context())
			r.must(err)
			r.want("git status --short", c.want)
			r.want("ls .git | grep index", "index")
		})
	}
}

func TestALookLeavesACommitThatIsUnderWayAlone(t *testing.T) {
	r := newRig(t, "", committed+`echo 1 > f; printf '#!/bin/sh\necho checking; until test -e .git/looked; do sleep 0.02; done\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	_, err := r.With(Hands{Progress: stopper(func() {
		r.Dirty(t.Context())
		os.WriteFile(filepath.Join(r.dir, ".git/looked"), nil, 0o600)
	})}).Commit(t.Context(), "Work")
	r.must(err)
	r.want("git show --format= --name-status; git status --short", "M\tf")
}
