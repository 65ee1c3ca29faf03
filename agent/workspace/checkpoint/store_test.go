package checkpoint

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/tools/disk"
)

func TestWhatHasNoRoomIsNamedBeforeACommand(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > small; head -c 900000 /dev/urandom > large; truncate -s 33M huge")
	r.store.room = 500_000
	done, warning := r.BeforeCommand(t.Context(), 1, Command{})
	if !strings.HasSuffix(warning.String(), ": huge, large") {
		t.Errorf("warned %q", warning)
	}
	r.sh("echo 1 > small; echo 1 >> large; echo 1 > new")
	done()
	changes := r.end(1)
	r.wantListed(changes, "added new, modified small")
	r.wantSaid(changes, "no room under the disk cap to copy: large")
}

func TestTheMirrorShedsOutdatedAndDamagedCopies(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo quince > f")
	r.store.room = 1 << 20
	for turn := range 12 {
		r.command(turn, "dd if=/dev/urandom of=g bs=1000 count=100")
		r.end(turn)
		r.store.background.Wait()
	}
	if size, _ := disk.Measure(r.mirror.Dir, t.Context().Err); size > 700_000 {
		t.Errorf("the mirror takes %d bytes", size)
	}
	r.command(20, "echo 1 > f")
	r.end(20)
	r.undo(20)
	r.wantFiles("f", "quince")

	r.sh("echo 0 > h")
	done := r.begin(21, "")
	r.sh("truncate -s 0 " + r.mirror.Dir + "/*.pack; echo 1 > f")
	done()
	r.wantSaid(r.end(21), "damaged: f")
	r.store.background.Wait()
	r.command(22, "echo 1 > h")
	r.end(22)
	r.undo(22)
	r.wantFiles("h", "0")
}

func TestCopyAndForget(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > f")
	r.write(1, "f", "1")
	r.end(1)
	r.must(errors.Join(r.store.Copy("one", "../fork"), r.store.Forget("one"), r.store.Forget("unknown")))
	if _, err := r.Undo(t.Context(), r.request(Stop, 1)); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
	r.process("../fork").undo(1)
	r.wantFiles("f", "0")
}

// The fixture holds turn 1, ended, and turn 2, cut short after a file tool's write.
func TestFormat1(t *testing.T) {
	t.Parallel()
	r := newRig(t, "printf two > f; printf new > made; chmod 644 f made")
	r.must(errors.Join(
		os.CopyFS(filepath.Dir(r.recordPath(1)), os.DirFS("testdata/format1/turns")),
		os.CopyFS(filepath.Join(r.store.dir, "workspaces", filepath.Base(r.mirror.Dir)), os.DirFS("testdata/format1/workspace")),
		os.WriteFile(filepath.Join(r.store.dir, "format"), []byte("1\n"), 0o600),
	))
	r.wantListed(r.end(2), "modified f")
	r.undo(1, 2)
	r.wantFiles("f", "zero", "made", "-")
}

var recording = flag.Bool("record", false, "write the fixture of the present format")

// The fixture holds turn 1, which committed and dropped a branch with its objects, and turn 2,
// cut short in a command. The folders that are named for a path are renamed.
func TestFormat2(t *testing.T) {
	t.Parallel()
	archive, _ := filepath.Abs("testdata/format2.tar.gz")
	if *recording {
		r := newRig(t, "INIT=--template=;"+project)
		r.must(os.WriteFile(r.home+"/before", []byte(r.gitState()), 0o644))
		r.command(1, "echo 4 > a; git commit -qam 4; git branch -qD idea"+prune)
		r.end(1)
		r.command(2, "echo 1 > b")
		r.begin(2, "")
		r.sh("echo 1 > c; cp -a . " + r.home + "/ws; cd " + r.home + `/checkpoints; rm */*.lock; mv mirrors/* mirror; mv objects/* vault
			rm -r mirror/git */source; tar -czf ` + archive + " --owner=0 --group=0 -C .. .")
	}
	r := newRig(t, "")
	r.sh(fmt.Sprintf(`tar -xpf %s --no-same-owner -C %s; cp -a %[2]s/ws/. .; cd %[2]s/checkpoints; mv mirror %s; mv vault objects/%s; touch mirrors/*/open/*`,
		archive, r.home, r.mirror.Dir, repos.Name(r.dir+"/.git")))
	r.wantListed(r.end(2), "modified b, modified c")
	r.undo(1, 2)
	r.wantGit(r.sh("cat " + r.home + "/before"))
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.must(disk.Replace(filepath.Join(r.store.dir, "format"), []byte("3\n"), 0o600))
	r.write(1, "f", "1")
	if _, err := r.End(1); err == nil || !strings.Contains(err.Error(), "checkpoint format 3") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(r.store.dir); len(entries) != 1 {
		t.Errorf("the store holds %v", entries)
	}
}

func TestATornManifestLosesNoFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, "mkdir a b; echo 0 > a/f; echo 0 > b/f")
	r.begin(1, "")
	r.crash()
	info, err := os.Stat(filepath.Join(r.mirror.Dir, "manifest"))
	r.must(errors.Join(err, os.Truncate(filepath.Join(r.mirror.Dir, "manifest"), info.Size()/2)))
	if changes := r.process("one").end(1); changes != nil {
		t.Errorf("files that were there all along are taken to be new: %+v", changes)
	}
	if source, _ := os.ReadFile(filepath.Join(r.mirror.Dir, mirror.Source)); string(source) != r.dir {
		t.Errorf("the mirror says that it is of %q", source)
	}
}
