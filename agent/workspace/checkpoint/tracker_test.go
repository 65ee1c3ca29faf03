package checkpoint

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "40")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestATurnWithoutChanges(t *testing.T) {
	r := newRig(t, "echo 0 > f")
	if changes := r.end(1); changes != nil || exists(filepath.Join(r.home, "format")) {
		t.Errorf("a turn without tools left a trace: %+v", changes)
	}
	r.Warm()
	r.command(2, "touch f; echo 1 > tmp; rm tmp")
	r.write(2, "f", "0\n")
	if changes := r.end(2); changes != nil {
		t.Errorf("%+v", changes)
	}
	if _, err := r.Undo(t.Context(), Stop, 2); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}

func TestFileToolsCoverOnlyTheirFiles(t *testing.T) {
	r := newRig(t, "printf '.rc\nout/\n' > .gitignore; echo 0 > .rc; mkdir out; echo 0 > out/f")
	r.command(1, "true")
	r.write(1, ".rc", "1")
	r.write(1, "out/f", "1")
	r.write(1, "out/deep/new", "1")
	r.sh("echo user > mine")
	r.command(1, "echo 2 > .rc; echo 2 > out/f")
	r.BeforeWrite(t.Context(), 1, filepath.Join(t.TempDir(), "far"))()
	changes := r.end(1)
	r.wantListed(changes, "modified .rc, added out/deep/new, modified out/f")
	r.wantSaid(changes, "Outside the workspace", "far")
	r.undo(1)
	r.wantFiles(".rc", "0", "out/f", "0", "out/deep/new", "-", "mine", "user")
}

func TestIgnoredSettingsSurviveGitClean(t *testing.T) {
	r := newRig(t, "git init -q; echo '*' > .git/info/exclude; echo 0 > .env.local; echo 0 > mine.yaml; echo 0 > a.o")
	r.command(1, "git clean -qfdx")
	r.wantSaid(r.end(1), "changed: a.o")
	r.undo(1)
	r.wantFiles(".env.local", "0", "mine.yaml", "0", "a.o", "-")
}

func TestWhatIsNotCoveredIsSaidAndKept(t *testing.T) {
	const setup = `git init -q; printf '*.log\nbuild/\n' > .gitignore; mkdir -p build/deep node_modules; echo 0 > build/deep/out; echo 0 > a.log; echo 0 > f`
	for name, c := range map[string]struct{ script, said, kept string }{
		"ignored file":        {"echo 1 >> a.log", "changed: a.log", "a.log"},
		"within ignored":      {"echo 1 >> build/deep/out", "changed: build", "build/deep/out"},
		"dependency":          {"echo 1 > node_modules/x", "changed: node_modules", "node_modules/x"},
		"commit":              {"git add .; git commit -qm x", "HEAD changed", ".git/HEAD"},
		"huge":                {"dd if=/dev/null of=big bs=1048576 seek=40", "32 MB are not copied, and these changed: big", "big"},
		"no longer ignored":   {"rm .gitignore", "build", "build/deep/out"},
		"file no longer":      {"rm .gitignore", "build", "a.log"},
		"ignored file moved":  {"mv a.log a.txt", "a.log", "a.txt"},
		"ignored tree moved":  {"mv build kept", "build", "kept/deep/out"},
		"tracked now ignored": {"echo f >> .gitignore; echo 1 > b.log", "b.log", "f"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup)
			r.command(1, c.script)
			r.wantSaid(r.end(1), c.said)
			r.wantSaid(r.undo(1), c.said)
			if !exists(filepath.Join(r.dir, c.kept)) {
				t.Errorf("%s is gone", c.kept)
			}
		})
	}
	r := newRig(t, setup+"; git add .; git commit -qm x")
	r.command(1, "touch f; git status; git log; cat build/deep/out")
	if changes := r.end(1); changes != nil {
		t.Errorf("looking changed something: %+v", changes)
	}
}

func TestHiddenFilesAreNeverCopied(t *testing.T) {
	r := newRig(t, "echo quince > secret; ln -s secret link")
	r.command(1, "echo quince2 > secret; ln -s secret other")
	r.wantListed(r.end(1), "added other")
	eachFile(r.home, func(path string, info os.FileInfo) {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "quince") || info.Mode()&0o077 != 0 {
			t.Errorf("%s (%v) holds %q", path, info.Mode(), data)
		}
	})
}

func TestConversationsKeepTheirChangesApart(t *testing.T) {
	a := newRig(t, "")
	b := a.process("two", 0)
	done := a.BeforeCommand(t.Context(), 1)
	a.sh("echo a > a1")
	b.write(1, "b1", "b")
	b.command(1, "echo b > b2")
	a.sh("echo a > a2")
	done()
	a.wantListed(a.end(1), "added a1, added a2")
	changes := b.end(1)
	b.wantListed(changes, "added b1, added b2")
	b.wantSaid(changes, "at the same time")

	done = a.BeforeCommand(t.Context(), 2)
	b.undo(1)
	done()
	if changes := a.end(2); changes != nil {
		t.Errorf("another's undo was taken for a command's work: %+v", changes)
	}
}

func TestManyWritersAtOnce(t *testing.T) {
	r := newRig(t, "")
	var all sync.WaitGroup
	for i := range 12 {
		own := []*rig{r, r.process(fmt.Sprint("c", i), 0)}[i%2]
		all.Go(func() {
			own.Warm()
			own.write(i, fmt.Sprint("f", i), "1")
			own.wantListed(own.end(i), fmt.Sprint("added f", i))
			own.undo(i)
		})
	}
	all.Wait()
	r.wantTree(map[string]string{})
}

func TestATurnCutByACrash(t *testing.T) {
	r := newRig(t, "echo 0 > a; echo 0 > b; echo 0 > c")
	r.command(1, "echo 1 > a")
	r.BeforeWrite(t.Context(), 1, filepath.Join(r.dir, "b"))
	r.sh("echo 1 > b")
	r.BeforeCommand(t.Context(), 1)
	r.sh("echo 1 > c")
	r.turns[1].stop()
	claim := r.ledger().file(r.turns[1].key, claimExt)
	r.must(os.Chtimes(claim, time.Now(), time.Now()))
	r.sh(fmt.Sprintf(`printf '\n{"step":{"pa' >> %s; printf 'torn record' >> %s/manifest`, r.ledger().file(r.turns[1].key, journalExt), r.ledger()))

	r = r.process("one", 0)
	r.wantListed(r.end(1), "modified a, modified b, modified c")
	r.wantListed(r.end(1), "modified a, modified b, modified c")
	r.undo(1)
	r.wantFiles("a", "0", "b", "0", "c", "0")
}

func TestEditsAfterACrashAreTheUsers(t *testing.T) {
	r := newRig(t, "echo 0 > f")
	r.BeforeCommand(t.Context(), 1)
	a, hourAgo := r.turns[1], time.Now().Add(-time.Hour)
	a.stop()
	r.must(r.ledger().stake(claim{a.key, []span{{hourAgo.UnixNano(), running}}}))
	r.must(os.Chtimes(r.ledger().file(a.key, claimExt), hourAgo, hourAgo))
	r.sh("echo user > f")

	changes := r.process("one", 0).end(1)
	r.wantListed(changes, "")
	r.wantSaid(changes, "taken to be yours: f")
}

func TestALargeTreeIsJudgedByTime(t *testing.T) {
	r := newRig(t, "echo 0 > f; echo 0 > gone; mkdir d; echo 0 > d/x")
	fill(t, r.dir, smallTree)
	r.command(1, "echo 1 > f; rm gone; mv d moved")
	ended := r.turns[1].last().To
	r.write(1, "f", "2")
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

func TestAJobThatOutlivesItsTurn(t *testing.T) {
	r := newRig(t, "")
	done := r.BeforeCommand(t.Context(), 1)
	r.command(1, "echo 1 > a")
	r.sh("echo job > b")
	r.wantListed(r.end(1), "added a, added b")
	r.sh("echo job > c")
	done()
	r.wantListed(r.undo(1), "deleted a, deleted b")
}

func TestABrokenStoreStopsNoTool(t *testing.T) {
	r := newRig(t, "")
	r.must(errors.Join(os.Remove(r.home), os.WriteFile(r.home, nil, 0o600)))
	r.command(1, "echo 1 > f")
	changes, err := r.End(1)
	if err == nil {
		t.Error("no error")
	}
	r.wantSaid(changes, "cannot be undone")
}

func fill(t testing.TB, dir string, files int) {
	for i := range files {
		folder := filepath.Join(dir, "src", fmt.Sprint(i/2500), fmt.Sprint(i/50))
		if i%50 == 0 {
			os.MkdirAll(folder, 0o755)
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".go")), []byte(strings.Repeat(fmt.Sprintln("line", i), 100)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// BenchmarkSnapshot measures what a turn's first command waits for in a tree of
// 50,000 files, if Warm has had no time.
func BenchmarkSnapshot(b *testing.B) {
	r := newRig(b, "")
	fill(b, r.dir, 50_000)
	r.command(0, "true")
	r.end(0)
	turn := 0
	measure := func(name string, next func(*testing.B) *rig) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				turn++
				own := next(b)
				done := own.BeforeCommand(b.Context(), turn)
				b.StopTimer()
				own.sh("echo $$ > changed")
				done()
				own.end(turn)
				b.StartTimer()
			}
		})
	}
	measure("first", func(b *testing.B) *rig { return (&rig{TB: b, home: b.TempDir(), dir: r.dir}).process("one", 0) })
	measure("later", func(*testing.B) *rig { return r })
	measure("later in a new process", func(*testing.B) *rig { return r.process("one", 0) })
}

// BenchmarkCommand measures what tracking adds to a command in a small workspace.
func BenchmarkCommand(b *testing.B) {
	r := newRig(b, "")
	fill(b, r.dir, 100)
	for b.Loop() {
		r.BeforeCommand(b.Context(), 1)()
	}
}
