package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/tools/disk"
)

// many makes the tree a large one, which is watched and borrows from git.
const many = `mkdir many; seq 2100 | (cd many; xargs touch)
`

// settled commits everything, with an index that is newer than all the files.
const settled = `
git add -A 2> /dev/null; git commit -qm all; git gc -q; touch .git/last
until touch .git/index; [ -n "$(find .git/index -newer .git/last)" ]; do :; done
`

func (r *rig) copied() int64 {
	packs, _ := filepath.Glob(filepath.Join(r.mirror.Dir, "*.pack"))
	size, _ := disk.Measure(packs[0], r.Context().Err)
	return size
}

func TestALargeRepositoryLendsItsFiles(t *testing.T) {
	const files = `git init -q; seq 100000 > big; printf 'a\r\nb\r\n' > crlf; printf 'a\r\nb\nc\n' > mixed; echo secret words > x.rot; echo '$Id$' > x.id; ln -s big link
		truncate -s 33M huge; mkdir d; echo 0 > d/f; git init -q inner; seq 50000 > inner/f; (cd inner; git add f; git commit -qm f)
	`
	for name, c := range map[string]struct{ setup, later, script string }{
		"removed":         {"", "", "rm -rf big d link huge inner/f"},
		"with its .git":   {"", "", "rm -rf .git inner big d"},
		"edited unseen":   {"", `printf 9 | dd of=big conv=notrunc 2> /dev/null`, "rm big"},
		"text=auto":       {"echo '* text=auto' > .gitattributes", "", "rm big crlf mixed"},
		"autocrlf":        {"git config core.autocrlf input", "", "rm big crlf mixed"},
		"setting is gone": {"git config core.autocrlf input", "git config --unset core.autocrlf", "rm crlf"},
		"filters":         {`git config filter.rot.clean 'tr a-z n-za-m'; printf '*.rot filter=rot\n*.id ident\n' > .gitattributes; echo '$Id: 1 $' > x.id`, "", "rm x.rot x.id"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, many+files+c.setup+settled+c.later)
			const sums = "find . -name .git -prune -o -name many -prune -o -type l -print -o -type f -exec cksum {} + | sort"
			before := r.sh(sums)
			done := r.begin(1, "")
			if size := r.copied(); size > 300_000 != strings.Contains(c.later, "big") {
				t.Errorf("%d bytes were copied", size)
			}
			r.sh(c.script)
			done()
			r.end(1)
			if r.process("one").undo(1); r.sh(sums) != before {
				t.Errorf("the files are\n%s\nwant\n%s", r.sh(sums), before)
			}
		})
	}
}

func TestAFileIsCopiedWhenGitLetsGoOfIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, many+"git init -q; echo mine > f"+settled)
	r.begin(1, "")()
	r.sh("git rm -q --cached f; git commit -q --amend -m other" + prune)
	r.begin(1, "")()
	r.must(os.RemoveAll(r.store.vaults.Dir))
	r.command(1, "rm f")
	r.end(1)
	r.undo(1)
	r.wantFiles("f", "mine")
}

func TestAPackWithoutACopyIsKeptFromCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; head -c 600000 /dev/urandom > f"+settled+"rm f")
	r.store.room = 500_000
	done, warning := r.BeforeCommand(t.Context(), 1, Command{})
	done()
	if exposed := r.Exposed(); len(exposed) == 0 || !strings.HasSuffix(exposed[len(exposed)-1], ".pack") || !strings.Contains(warning.String(), ".pack") {
		t.Errorf("exposed %q, and warned %q", exposed, warning)
	}
}

func TestManyLooseObjectsHoldUpOnlyTheCommandsThatMayAddToThem(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; mkdir .git/objects/aa; seq -f %038g 10001 | (cd .git/objects/aa; xargs touch)")
	release := make(chan struct{})
	r.store.vaults.Spawn = func(work func(context.Context)) bool {
		return r.store.spawn(func(ctx context.Context) { <-release; work(ctx) })
	}
	for i, text := range []string{"make; git status", "git commit"} {
		done, _ := r.BeforeCommand(t.Context(), 1, Command{Text: text, Confined: true})
		if done(); len(r.Exposed()) != 1-i {
			t.Errorf("%s may not change %q", text, r.Exposed())
		}
		if i == 0 {
			close(release)
		}
	}
}

// The watcher is held to what undo must then restore, with another process looking in between.
func TestAWatchedTreeMissesNothing(t *testing.T) {
	t.Parallel()
	first := newRig(t, many)
	second := first.process("one")
	first.begin(0, "")()
	if first.mirror.Slow() {
		t.Skip("no watcher here")
	}
	name := rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "b/a", "a/a/a", "node_modules.x"})
	script := rapid.SampledFrom([]string{"echo $$ > X", "echo $$ >> X", "mkdir -p X", "rm -rf X", "ln -s nowhere X", "mv X Y", "cp -R X Y", "chmod 750 X", "rm -rf X; mkdir -p X; echo $$ > X/a"})
	const list = "find . -name many -prune -o -printf '%p %M %l\\n' -type f -exec cat {} \\;  | sort"
	turn := 0
	rapid.Check(t, func(rt *rapid.T) {
		draw := func() (lines string) {
			for range rapid.IntRange(1, 4).Draw(rt, "commands") {
				lines += "(" + strings.NewReplacer("X", name.Draw(rt, "x"), "Y", name.Draw(rt, "y")).Replace(script.Draw(rt, "script")) + ") 2> /dev/null || true\n"
			}
			return lines
		}
		r := rapid.SampledFrom([]*rig{first, second}).Draw(rt, "process")
		before := r.sh(draw() + list)
		turn++
		done := r.begin(turn, "")
		handled := r.mirror.Handled.Load()
		after := r.sh(draw() + "echo $$ > log\n" + list)
		done()
		if r.end(turn); r.mirror.Handled.Load()-handled > 2000 {
			rt.Fatal("the whole tree was listed")
		}
		if r.undo(turn); r.sh(list) != before {
			rt.Fatalf("undo leaves\n%s\nwant\n%s", r.sh(list), before)
		}
		if r.redo(turn); r.sh(list) != after {
			rt.Fatalf("redo leaves\n%s\nwant\n%s", r.sh(list), after)
		}
	})
}

func TestWhatAWatcherIsNotToldIsFoundAllTheSame(t *testing.T) {
	outside := t.TempDir()
	queued, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	for name, c := range map[string]struct{ setup, script string }{
		"the queue overflows": {"", fmt.Sprintf("i=0; while [ $i -lt 0%s ] && [ $i -lt 20000 ]; do : >> many/1; : >> many/2; i=$((i+1)); done; echo 1 > d/f", strings.TrimSpace(string(queued)))},
		"an older hard link":  {"ln d/f " + outside + "/f", "echo 1 > " + outside + "/f"},
		"a new hard link":     {"", "ln d/f other; echo 1 > other"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, many+"mkdir d; echo 0 > d/f;"+c.setup)
			r.command(1, c.script)
			r.end(1)
			r.undo(1)
			r.wantFiles("d/f", "0")
		})
	}
}

func TestATreeThatCannotBeWatchedIsJudgedByTime(t *testing.T) {
	t.Parallel()
	r := newRig(t, many+"echo 0 > f; echo 0 > gone; mkdir d; echo 0 > d/x")
	r.mirror.MaxWatches = 2
	r.command(1, "echo 1 > f; rm gone; mv d moved")
	handled := r.mirror.Handled.Load()
	r.command(1, "sed -i s/1/2/ f")
	if !r.mirror.Slow() || r.mirror.Handled.Load() > handled {
		t.Error("the tree is watched, or was listed between two commands")
	}
	ended := r.ledger.Claims("")[0].To
	// Files are stamped by a coarse clock, so write until it has moved on.
	for stamped := int64(0); stamped <= ended; {
		r.sh("echo user > mine")
		info, err := os.Stat(filepath.Join(r.dir, "mine"))
		r.must(err)
		stamped = info.ModTime().UnixNano()
	}
	changes := r.end(1)
	r.wantListed(changes, "deleted d/x, modified f, deleted gone, added moved/x")
	r.wantSaid(changes, "taken to be yours: mine")
	r.undo(1)
	r.wantFiles("f", "0", "gone", "0", "d/x", "0", "mine", "user")
}
