package kept

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

const sample = `mkdir -p d/empty d/locked; echo one > d/a; echo two > d/locked/b; chmod 555 d/locked; echo run > x; chmod 751 x
ln -s nowhere d/link; echo odd > "$(printf 'd/\377 name')"; echo same > same; mkdir swap; echo in > swap/in; echo flat > flat; `

func TestRestoreBringsBackWhatChangedAndKeepsWhatItReplaces(t *testing.T) {
	r := newRig(t, sample)
	before := r.tree()
	entry := r.run(r.action("d", "x", "same", "new", "swap", "flat"),
		"chmod -R u+w d; rm -r d swap flat; echo changed > x; chmod 600 x; mkdir -p new/deep flat; echo n > new/deep/n; echo f > flat/f; ln -s x swap")
	after := r.tree()
	r.equal(fmt.Sprint(entry.Paths, entry.Conversation), "[d flat new swap x]c1")

	replaced := r.back(entry)
	r.equal(r.tree(), before)
	if again := r.back(entry); again.ID != "" {
		t.Errorf("restoring twice kept %v", again)
	}
	r.back(replaced)
	r.equal(r.tree(), after)
	if list, problems := r.List(); len(list) != 3 || list[2].ID != entry.ID || problems != nil {
		t.Errorf("the list is %v, with %v", list, problems)
	}
}

func TestRestoreLeavesWhatTheActionDidNotChange(t *testing.T) {
	r := newRig(t, "mkdir d; echo a > d/a; echo b > d/b")
	entry := r.run(r.action("d", "new"), "echo A > d/a; mkdir new; echo n > new/n")
	r.sh("echo B > d/b; echo c > d/c; echo mine > new/mine")
	r.back(entry)
	r.equal(r.sh("cat d/* new/*"), "a\nB\nc\nmine\n")
}

func TestAnActionThatDestroysNothingLeavesNoEntry(t *testing.T) {
	r := newRig(t, "echo untouched > a")
	if entry := r.run(r.action("a", "new"), "echo n > new"); entry.ID != "" || r.stores("untouched") {
		t.Errorf("kept %v", entry)
	}
}

func TestACopyIsNotAHardLink(t *testing.T) {
	r := newRig(t, "echo first > a; ln a other")
	entry, err := r.Remove(t.Context(), r.action("a"))
	r.must(err)
	r.sh(": > other")
	r.back(entry)
	r.sh(": > a")
	r.back(entry)
	r.equal(r.sh("cat a"), "first\n")
}

func TestNoLinkIsFollowed(t *testing.T) {
	r := newRig(t, "mkdir d e ../outside; echo mine > d/a; echo mine > e/a; echo mine > f; echo theirs > ../outside/a")
	inner, outer := r.run(r.action("d/a"), "rm d/a"), r.run(r.action("e", "f"), "rm -r e f")
	r.sh("rmdir d; ln -s ../outside d; ln -s ../outside e; ln -s ../outside/a f")
	if _, err := r.Restore(t.Context(), inner.ID); err == nil || !strings.Contains(err.Error(), r.work+"/d is now a link") {
		t.Errorf("restoring below a link: %v", err)
	}
	r.back(outer)
	if entry, err := r.Remove(t.Context(), r.action("d/a")); entry.ID != "" || err != nil {
		t.Errorf("removing below a link: %v, %v", entry, err)
	}
	r.equal(r.sh("cat e/a f ../outside/*; find e f -type l"), "mine\nmine\ntheirs\n")
}

func TestRestoreIsTheAgentsWrite(t *testing.T) {
	r := newRig(t, "echo hook > a")
	entry := r.run(r.action("a"), "echo other > a")
	var seen []string
	r.AsAgent = func(folders []string) (func(), error) {
		seen = append(folders, r.sh("cat a"))
		return func() { seen = append(seen, r.sh("cat a")) }, nil
	}
	r.back(entry)
	r.equal(fmt.Sprint(seen), fmt.Sprint([]string{r.work, "other\n", "hook\n"}))
}

func TestAChangeThatFailsIsTakenBack(t *testing.T) {
	r := newRig(t, sample)
	before, broken := r.tree(), errors.New("broken")
	_, err := r.Do(t.Context(), r.action("d", "x", "new"), func() error { r.sh("rm d/a; echo half > x; echo n > new"); return broken })
	if !errors.Is(err, broken) {
		t.Fatal(err)
	}
	r.equal(r.tree(), before)
	if list, _ := r.List(); len(list) != 1 || list[0].Why.String() != "Left half done: Tried" {
		t.Errorf("the list is %v", list)
	}
}

// die runs a script through the door in a process that is then killed.
func (r *rig) die(script string) {
	cmd := exec.Command(os.Args[0], "-test.run=^TestAKilledActionIsTakenBack$")
	cmd.Env = append(os.Environ(), "KEPT_BASE="+r.base, "KEPT_SCRIPT="+script+"; kill -9 $PPID")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		r.Fatalf("%v: %s", err, out)
	}
}

func TestAKilledActionIsTakenBack(t *testing.T) {
	if base := os.Getenv("KEPT_BASE"); base != "" {
		r := openRig(t, base)
		r.run(r.action("d", "x", "new"), os.Getenv("KEPT_SCRIPT"))
	}
	r := newRig(t, sample)
	before := r.tree()
	r.die("rm d/a d/link; echo half > x; mkdir new; echo n > new/n")
	for _, want := range []int{1, 0} {
		if cut, err := r.Recover(t.Context()); err != nil || len(cut) != want {
			t.Errorf("recovered %v, %v", cut, err)
		}
		r.equal(r.tree(), before)
	}
}

func TestAKilledActionIsLeftIfSomeoneCarriedOn(t *testing.T) {
	r := newRig(t, sample)
	before := r.tree()
	r.die("rm d/a; echo half > x")
	r.sh("echo mine > x")
	later := time.Now().Add(time.Hour)
	r.must(os.Chtimes(filepath.Join(r.work, "x"), later, later))
	left := r.tree()
	cut, err := r.Recover(t.Context())
	if err != nil || len(cut) != 1 || !cut[0].Cut {
		t.Fatalf("recovered %v, %v", cut, err)
	}
	r.equal(r.tree(), left)
	r.back(cut[0])
	r.equal(r.tree(), before)
}

func TestAnActionUnderWayIsNotTakenForKilled(t *testing.T) {
	r := newRig(t, "echo old > a")
	_, err := r.Do(t.Context(), r.action("a"), func() error {
		r.sh("echo new > a")
		_, err := openRig(t, r.base).Recover(t.Context())
		return err
	})
	r.must(err)
	r.equal(r.sh("cat a"), "new\n")
}

func TestWhatIsTooLargeGoesOnlyOnceThatListIsConfirmed(t *testing.T) {
	r := newRig(t, "mkdir d; echo small > d/small; truncate -s 2G d/big")
	_, err := r.Remove(t.Context(), r.action("d"))
	unkept, ok := errors.AsType[*UnkeptError](err)
	if !ok || len(unkept.Lost) != 1 || !strings.Contains(err.Error(), "d/big is over 1 GB") {
		t.Fatal(err)
	}
	confirmed := Confirmed(t.Context(), unkept.Token())
	r.sh("truncate -s 2G d/second")
	if _, err := r.Remove(confirmed, r.action("d")); err == nil {
		t.Fatal("a longer list went through")
	}
	r.sh("rm d/second; test -e d/big")
	entry, err := r.Remove(confirmed, r.action("d"))
	r.must(err)
	r.back(entry)
	r.equal(r.sh("ls d"), "small\n")
}

func TestWhatIsSkippedIsNeitherKeptNorTouched(t *testing.T) {
	r := newRig(t, "mkdir -p d/cache; echo bulky > d/cache/c; echo a > d/a")
	a := r.action("d")
	a.Skip = func(path string) bool { return filepath.Base(path) == "cache" }
	r.back(r.run(a, "rm d/a; echo fresh > d/cache/c"))
	if r.equal(r.sh("cat d/a d/cache/c"), "a\nfresh\n"); r.stores("bulky") {
		t.Error("it was copied")
	}
}

func TestAVersionThatIsNotOnDiskCanBeHeld(t *testing.T) {
	r := newRig(t, "echo later > a")
	entry, err := r.Hold(t.Context(), r.action().About, Version{filepath.Join(r.work, "a"), 0o644, []byte("by hand\n")})
	r.must(err)
	r.back(entry)
	r.equal(r.sh("cat a"), "by hand\n")
}

func TestErasingRemovesTheBytesThatNoOtherEntryNeeds(t *testing.T) {
	r := newRig(t, "echo top-secret > a; echo in-both > b; cp b c")
	first, second := r.run(r.action("a", "b"), "rm a b"), r.run(r.action("c"), "rm c")
	r.must(r.Erase(t.Context(), first.ID))
	if _, err := r.Restore(t.Context(), first.ID); r.stores("top-secret") || !errors.Is(err, ErrNotFound) {
		t.Errorf("it is still there: %v", err)
	}
	r.must(r.Expire(t.Context(), second.At.Add(Lifetime)))
	r.back(second)
	r.equal(r.sh("cat c"), "in-both\n")
	if r.must(r.Expire(t.Context(), second.At.Add(Lifetime+time.Second))); r.stores("in-both") {
		t.Error("it has not expired")
	}
	if err := r.Erase(t.Context(), "../lock"); !errors.Is(err, ErrNotFound) {
		t.Errorf("erasing a path: %v", err)
	}
}

func TestErasingTakesNothingFromAnActionBesideIt(t *testing.T) {
	r := newRig(t, "")
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			other, path := openRig(t, r.base), filepath.Join(r.work, fmt.Sprint(i))
			os.WriteFile(path, []byte("the same in all"), 0o644)
			for range 5 {
				entry, err := other.Remove(t.Context(), r.action(fmt.Sprint(i)))
				if err == nil {
					_, err = other.Restore(t.Context(), entry.ID)
				}
				if err = errors.Join(err, other.Erase(t.Context(), entry.ID)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	r := newRig(t, "echo old > a")
	entry := r.run(r.action("a"), "echo new > a")
	r.sh("for f in ../kept/objects/*; do echo rot > $f; done")
	if _, err := r.Restore(t.Context(), entry.ID); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Error(err)
	}
	r.equal(r.sh("cat a"), "new\n")
}

func TestRefsAndStashesComeBackWithTheirObjects(t *testing.T) {
	const look = "git for-each-ref; git stash list --format='%H %gs'; git show idea:b 'stash@{1}:a'; git fsck --no-dangling"
	for name, later := range map[string]string{"pruned": "git reflog expire --expire=now --all; git gc -q --prune=now", "gone": "rm -rf .git"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `git init -qb main; echo 0 > a; git add a; git commit -qm first; git switch -qc idea; echo idea > b; git add b; git commit -qm idea
				git switch -q main; git pack-refs --all; echo 1 > a; git stash -qm one; echo 2 > a; git stash -qm two`)
			before, a := r.sh(look), r.action()
			a.Repos = []Repo{{filepath.Join(r.work, ".git"), []string{"refs/heads/main", "refs/heads/idea", "refs/heads/new", Stash}}}
			entry := r.run(a, "git branch -D idea; git branch new; git stash drop 'stash@{1}'")
			if !slices.Equal(entry.Refs, []string{"refs/heads/idea", "refs/heads/new", Stash}) {
				t.Errorf("kept %v", entry.Refs)
			}
			r.sh(later)
			r.back(entry)
			r.equal(r.sh(look), before)
		})
	}
}

func TestFormat1(t *testing.T) {
	r := newRig(t, "echo made > new")
	r.must(os.CopyFS(r.Dir, os.DirFS("testdata/v1")))
	r.sh(`sed -i.old "s#/WORK#$PWD#g" ../kept/entries/*; rm ../kept/entries/*.old`)
	list, problems := r.List()
	if len(list) != 1 || problems != nil || list[0].Why.String() != "Tried" || list[0].Kind != Files {
		t.Fatalf("the list is %v, with %v", list, problems)
	}
	r.back(list[0])
	r.equal(r.sh("ls . d; cat d/link; git log --format=%s idea"), ".:\nd\n\nd:\na\nempty\nlink\none\nfirst\n")
}

func TestANewerFormatIsRefusedAndLeftWhole(t *testing.T) {
	r := newRig(t, "echo theirs > a; echo b > b")
	newer, other := r.run(r.action("a"), "rm a"), r.run(r.action("b"), "rm b")
	r.sh(`sed -i.old 's/"format":1/"format":2/' ../kept/entries/` + newer.ID)
	_, err := r.Restore(t.Context(), newer.ID)
	list, problems := r.List()
	if err == nil || !strings.Contains(err.Error(), "update Reasonix") || len(list) != 1 || len(problems) != 1 {
		t.Errorf("%v; the list is %v, with %v", err, list, problems)
	}
	if err := r.Erase(t.Context(), other.ID); err == nil || !r.stores("theirs") {
		t.Errorf("erasing another: %v", err)
	}
}

func TestByLineLeavesLaterEditsWhereItCan(t *testing.T) {
	for name, c := range map[string]struct{ later, want string }{
		"other lines":   {`printf 'a=1\nb=new\nc=3\nd=4\n'`, "a=1\nb=old\nc=3\nd=4\n"},
		"the same line": {`printf 'a=1\nb=newer\nc=3\nd=4\n'`, "a=1\nb=old\nc=3\n"},
		"unsound":       {`printf 'a=1\nb=new\nc=3\nclash\n'`, "a=1\nb=old\nc=3\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `printf 'a=1\nb=old\nc=3\n' > f`)
			r.Sound = func(_, text string) bool { return !strings.Contains(text, "clash") }
			a := r.action("f")
			a.ByLine = true
			entry := r.run(a, `printf 'a=1\nb=new\nc=3\n' > f`)
			r.sh(c.later + " > f; chmod 600 f")
			r.back(entry)
			r.equal(r.sh("cat f; find f -perm 600"), c.want+"f\n")
		})
	}
}

// BenchmarkRemove keeps and removes a tree of 5,000 files of 2 KB that the store has not seen.
func BenchmarkRemove(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		dir, _ := filepath.EvalSymlinks(b.TempDir())
		tree := fstest.MapFS{}
		for i := range 5000 {
			tree[fmt.Sprintf("work/%d/%d", i%100, i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "%2048d", i)}
		}
		os.CopyFS(dir, tree)
		b.StartTimer()
		if _, err := (&Store{Dir: filepath.Join(dir, "kept")}).Remove(b.Context(), Action{Paths: []string{filepath.Join(dir, "work")}}); err != nil {
			b.Fatal(err)
		}
	}
}
