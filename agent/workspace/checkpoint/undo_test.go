package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestUndoAndRedoAreExact(t *testing.T) {
	const setup = `mkdir -p d/e empty; printf 'a\r\n\0\377' > f; echo g > d/e/g; chmod 640 d/e/g; ln -s f link; touch -t 202001010000 f`
	for name, script := range map[string]string{
		"edit, delete, create":    `echo x > f; rm d/e/g; echo new > made; : > nothing`,
		"same size and mtime":     `printf 'b\r\n\0\377' > f; touch -t 202001010000 f`,
		"modes":                   `chmod 755 f; chmod 700 d`,
		"links":                   `rm link; ln -s /nowhere link; rm f; ln -s d f`,
		"link becomes file":       `rm link; echo x > link`,
		"empty folders":           `rmdir empty; mkdir -p n/e/w`,
		"folder becomes file":     `rm -r d; echo x > d`,
		"file becomes folder":     `rm f; mkdir -p f/sub; echo x > f/sub/y`,
		"folder becomes link":     `mv d moved; ln -s moved d`,
		"read-only folder":        `mkdir ro; echo x > ro/x; chmod 555 ro; chmod 444 f`,
		"everything removed":      `rm -r ./*`,
		"awkward names":           `echo 1 > "$(printf 'a\nb')"; echo 2 > '文 件"\'; echo 3 > ./-rf`,
		"a name that is not text": `echo 1 > "$(printf 'gbk\326\320')" || echo 1 > refused`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, setup)
			before := r.tree()
			r.command(1, script)
			after := r.tree()
			if changes := r.end(1); len(changes.Files) == 0 || len(changes.Uncovered) > 0 {
				t.Fatalf("%+v", changes)
			}
			r = r.process("one")
			r.undo(1)
			r.wantTree(before)
			r.redo(1)
			r.wantTree(after)
		})
	}
}

func TestAnyTurnsCanBeRewound(t *testing.T) {
	name := rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"})
	script := rapid.SampledFrom([]string{"echo $$ > X", "mkdir -p X", "rm -rf X", "ln -s nowhere X", "mv X Y", "cp -R X Y", "chmod 750 X"})
	rapid.Check(t, func(rt *rapid.T) {
		r := newRig(propertyT{t, rt}, "mkdir a; echo 0 > a/b")
		trees, turns := []map[string]string{r.tree()}, []int{}
		for turn := range rapid.IntRange(1, 3).Draw(rt, "turns") {
			var lines string
			for range rapid.IntRange(1, 3).Draw(rt, "commands") {
				lines += strings.NewReplacer("X", name.Draw(rt, "x"), "Y", name.Draw(rt, "y")).Replace(script.Draw(rt, "script")) + " || true\n"
			}
			r.command(turn, lines+"echo $$ > log")
			r.end(turn)
			trees, turns = append(trees, r.tree()), append(turns, turn)
		}
		from := rapid.IntRange(0, len(turns)-1).Draw(rt, "from")
		r.undo(turns[from:]...)
		r.wantTree(trees[from])
		r.redo(turns[from:]...)
		r.wantTree(trees[len(turns)])
	})
}

// propertyT reports failures to rapid, so that it can shrink them.
type propertyT struct {
	testing.TB
	rt *rapid.T
}

func (p propertyT) Fatal(args ...any)                 { p.rt.Fatal(args...) }
func (p propertyT) Fatalf(format string, args ...any) { p.rt.Fatalf(format, args...) }

func TestUndoSparesTheUser(t *testing.T) {
	r := newRig(t, "echo 0 > f; echo 0 > mine; echo 0 > both; echo 0 > gone")
	r.command(1, "echo 1 > f; mkdir made; echo 1 > made/x")
	r.sh("echo user > mine; echo user > both; rm gone; echo user > new")
	r.command(1, "echo 1 >> both")
	r.sh("echo late > late")
	r.wantListed(r.end(1), "modified both, modified f, added made/x")
	r.sh("echo user > made/y")
	r.wantSaid(r.undo(1), "hold other files: made")
	r.wantFiles("f", "0", "mine", "user", "both", "user", "gone", "-", "new", "user", "late", "late", "made/x", "-", "made/y", "user")
}

func TestConflicts(t *testing.T) {
	for name, c := range map[string]struct{ agent, user, path string }{
		"edited since":          {"echo 1 > f", "echo user > f", "f"},
		"deleted since":         {"echo 1 > f", "rm f", "f"},
		"made again":            {"rm f", "echo user > f", "f"},
		"new file edited":       {"echo 1 > n", "echo user > n", "n"},
		"folder in use":         {"rm f; mkdir -p f/sub", "echo user > f/sub/mine", "f"},
		"folder is now a link":  {"rm d/g", "rmdir d; mkdir elsewhere; ln -s elsewhere d", "d/g"},
		"folder is now a file":  {"rm d/g", "rmdir d; echo user > d", "d/g"},
		"a pipe has taken over": {"echo 1 > f", "rm f; mkfifo f", "f"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "echo 0 > f; echo 0 > other; mkdir d; echo 0 > d/g")
			r.command(1, c.agent+"; echo 1 > other")
			r.end(1)
			r.sh(c.user)
			r.wantConflict([]string{c.path}, 1)

			changes, err := r.Undo(t.Context(), r.request(Spare, 1))
			r.must(err)
			r.wantSaid(changes, "left alone: "+c.path)
			r.wantFiles("other", "0", "elsewhere/g", "-")
		})
	}
}

func TestAFileGoesBackAsFarAsThePersonsEdit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > f")
	r.write(1, "f", "1")
	r.sh("echo user >> f")
	r.command(1, "echo 2 >> f")
	r.end(1)
	r.wantSaid(r.undo(1), "as far as your own edit, which stays: f")
	r.wantFiles("f", "1user")
	r.redo(1)
	r.wantFiles("f", "1user\n2")

	r.sh("echo later > f")
	r.write(2, "f", "3")
	r.end(2)
	_, err := r.Revert(t.Context(), r.request(Stop, 1, 2), "f")
	r.must(err)
	r.wantFiles("f", "later")
	r.wantConflict([]string{"f"}, 1, 2)
	_, err = r.Revert(t.Context(), r.request(Overwrite, 1, 2), "f")
	r.must(err)
	r.wantFiles("f", "0")
	r.wantKept("f", "later")
	r.wantKept("f", "1user")
}

func TestAnUndoCanBeRestored(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"rm -r d", "echo 1 > d/f; mkdir -p n/e; echo 1 > n/e/w"} {
		r := newRig(t, "mkdir d; echo 0 > d/f")
		r.command(1, script)
		r.end(1)
		after := r.tree()
		r.undo(1)
		entries, _ := r.store.door.List()
		_, err := r.store.door.Restore(t.Context(), entries[0].ID)
		r.must(err)
		r.wantTree(after)
	}
}

func TestAnIgnoredFileThatAProgramKeepsWritingBlocksNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo '*.log' > .gitignore; echo 0 > f; echo 0 > a.log")
	r.command(1, "echo 1 > f; echo 1 >> a.log")
	r.end(1)
	r.sh("echo server > a.log")
	r.wantSaid(r.undo(1), "left alone: a.log")
	r.wantFiles("f", "0", "a.log", "server")
}

func TestAFileThatOutgrewItsCopyCanGoBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > f")
	r.command(1, "truncate -s 33M f")
	r.wantSaid(r.end(1), "32 MB")
	_, err := r.Undo(t.Context(), r.request(Overwrite, 1))
	r.must(err)
	r.wantFiles("f", "0")
}

func TestReleaseKeepsWhatOnlyTheTurnsHeld(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo first > f")
	r.write(1, "f", "agent")
	r.end(1)
	r.write(2, "f", "agent again")
	r.end(2)
	r.sh("echo second > f")
	r.command(3, "rm f")
	r.end(3)
	r.must(r.Release(t.Context(), r.request(Stop).About, []int{1, 2, 3}))
	if entries, _ := r.store.door.List(); len(entries) != 2 {
		t.Errorf("the agent's own drafts were kept: %+v", entries)
	}
	r.must(r.store.Forget("one"))
	r.wantKept("f", "second")
	r.wantKept("f", "first")
}

func TestUndoNeverWritesThroughALink(t *testing.T) {
	outside := t.TempDir()
	r := newRig(t, "mkdir d; echo 0 > d/f; echo 0 > g; echo theirs > "+outside+"/f")
	r.command(1, fmt.Sprintf("rm -r d g; ln -s %[1]s d; ln -s %[1]s/f g", outside))
	r.end(1)
	r.undo(1)
	r.wantFiles("d/f", "0", "g", "0")
	if data, _ := os.ReadFile(filepath.Join(outside, "f")); string(data) != "theirs\n" {
		t.Errorf("the file outside holds %q", data)
	}
}

func TestAFailedUndoChangesNothing(t *testing.T) {
	r := newRig(t, "echo old-a > a; echo old-z > z")
	r.command(1, "echo 1 > a; echo 1 > made; echo 1 > z")
	r.end(1)
	record, err := os.ReadFile(r.recordPath(1))
	r.must(errors.Join(err, os.WriteFile(r.recordPath(1), []byte(strings.Replace(string(record), "old-z", "OLD-Z", 1)), 0o600)))
	before := r.tree()
	if _, err := r.Undo(t.Context(), r.request(Stop, 1)); err == nil || !strings.Contains(err.Error(), "nothing was restored: z: its copy is damaged") {
		t.Errorf("got %v", err)
	}
	r.wantTree(before)
}

func TestReviewAndRevert(t *testing.T) {
	r := newRig(t, `printf 'a\nb\nc\n' > f; echo 0 > g`)
	r.write(1, "f", "a\nB\nc\n")
	r.write(1, "sub/bin", "\x00")
	r.end(1)
	r.command(2, "echo d >> f; echo 1 > g; head -c 3000000 /dev/zero > big")
	r.end(2)

	review, err := r.Review([]int{1, 2})
	r.must(err)
	r.wantListed(review.Changes(), "added big, modified f, modified g, added sub/bin")
	if f := review.Files[1]; string(f.Before) != "a\nb\nc\n" || string(f.After) != "a\nB\nc\nd\n" || f.Added != 2 || f.Removed != 1 {
		t.Errorf("%+v", f)
	}
	if !review.Files[0].Omitted || !review.Files[3].Binary {
		t.Errorf("%+v", review.Changes())
	}
	changes, err := r.Revert(t.Context(), r.request(Stop, 1, 2), "f")
	r.must(err)
	r.wantListed(changes, "modified f")
	r.wantFiles("f", "a\nb\nc", "g", "1")
	r.wantListed(r.undo(1, 2), "deleted big, modified g, deleted sub/bin")

	if _, err := r.Revert(t.Context(), r.request(Stop, 1), "../unknown"); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}
