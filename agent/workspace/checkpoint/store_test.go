package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheCapEvictsTheOldestTurns(t *testing.T) {
	const capBytes = 1 << 20
	r := newRig(t, "").process("one", capBytes)
	var said string
	for turn := range 20 {
		r.command(turn, "head -c 100000 /dev/urandom > f")
		said += strings.Join(r.end(turn).Uncovered, "\n")
		var size int64
		eachFile(r.home, func(_ string, info fs.FileInfo) { size += info.Size() })
		if size > capBytes+10_000 {
			t.Fatalf("the store takes %d bytes after turn %d", size, turn)
		}
	}
	if !strings.Contains(said, "can no longer be undone") {
		t.Errorf("said %q", said)
	}
	if _, err := r.Undo(t.Context(), Stop, 0, 19); !errors.Is(err, ErrEvicted) {
		t.Errorf("got %v", err)
	}
	r.wantListed(r.undo(19), "modified f")
}

func TestAWorkspaceLargerThanTheCap(t *testing.T) {
	r := newRig(t, "echo 0 > small; head -c 900000 /dev/urandom > large").process("one", 1<<20)
	r.command(1, "echo 1 > small; echo 1 >> large")
	changes := r.end(1)
	r.wantListed(changes, "modified small")
	r.wantSaid(changes, "no room under the disk cap, or no time, to copy: large")
}

func TestCopyAndForget(t *testing.T) {
	r := newRig(t, "echo 0 > f")
	r.write(1, "f", "1")
	r.end(1)
	r.must(errors.Join(r.store.Copy("one", "../fork"), r.store.Forget("one"), r.store.Forget("unknown")))
	if _, err := r.Undo(t.Context(), Stop, 1); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
	r.process("../fork", 0).undo(1)
	r.wantFiles("f", "0")
}

// The fixture holds turn 1, ended, and turn 2, cut short after a file tool's write.
func TestFormat1(t *testing.T) {
	r := newRig(t, "printf two > f; printf new > made; chmod 644 f made")
	r.must(errors.Join(
		os.CopyFS(filepath.Dir(r.recordPath(1)), os.DirFS("testdata/format1/turns")),
		os.CopyFS(string(r.ledger()), os.DirFS("testdata/format1/workspace")),
	))
	r.wantListed(r.end(2), "modified f")
	r.undo(1, 2)
	r.wantFiles("f", "zero", "made", "-")
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	r := newRig(t, "")
	r.must(os.WriteFile(filepath.Join(r.home, "format"), []byte("2\n"), 0o600))
	r.write(1, "f", "1")
	if _, err := r.End(1); err == nil || !strings.Contains(err.Error(), "checkpoint format 2") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(r.home); len(entries) != 1 {
		t.Errorf("the store holds %v", entries)
	}
}
