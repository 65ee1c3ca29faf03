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

	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "40")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestATurnWithoutChanges(t *testing.T) {
	r := newRig(t, "echo 0 > f")
	if changes := r.end(1); changes != nil || disk.Exists(r.store.dir) {
		t.Errorf("a turn without tools left a trace: %+v", changes)
	}
	r.Warm()
	r.command(2, "touch f; echo 1 > tmp; rm tmp")
	r.write(2, "f", "0\n")
	if changes := r.end(2); changes != nil {
		t.Errorf("%+v", changes)
	}
	if _, err := r.Undo(t.Context(), r.request(Stop, 2)); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}

func TestFileToolsCoverOnlyTheirFiles(t *testing.T) {
	r := newRig(t, "printf '.rc\nout/\n' > .gitignore; echo 0 > .rc; mkdir out; echo 0 > out/f")
	r.begin(1, "")()
	r.write(1, ".rc", "1")
	r.write(1, "out/f", "1")
	r.write(1, "out/deep/new", "1")
	r.sh("echo user > mine")
	r.command(1, "sed -i s/1/2/ .rc out/f")
	r.BeforeWrite(t.Context(), 1, filepath.Join(t.TempDir(), "far"))()
	changes := r.end(1)
	r.wantListed(changes, "modified .rc, added out/deep/new, modified out/f")
	r.wantSaid(changes, "Outside the workspace", "far")
	r.undo(1)
	r.wantFiles(".rc", "0", "out/f", "0", "out/deep/new", "-", "mine", "user")
}

func TestIgnoredFilesSurviveGitClean(t *testing.T) {
	t.Parallel()
	r := newRig(t, `git init -q; echo '*' > .git/info/exclude; mkdir data dist node_modules
		for f in .env dev.sqlite data/rows dist/app.js node_modules/x; do echo 0 > $f; done`)
	r.command(1, "git clean -qfdx")
	r.wantSaid(r.end(1), "moved or removed: dist, node_modules")
	r.undo(1)
	r.wantFiles(".env", "0", "dev.sqlite", "0", "data/rows", "0", "dist/app.js", "-")
}

func TestOnlyDependencyAndBuildFoldersAreExempt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; echo /build > .gitignore; touch go.mod; mkdir -p vendor build src/build; for d in vendor build src/build; do echo 0 > $d/f; done")
	r.command(1, "echo src/build >> .gitignore; for d in vendor build src/build; do echo 1 > $d/f; done")
	r.wantListed(r.end(1), "modified .gitignore, modified src/build/f, modified vendor/f")
}

func TestWhatHasNoCopyIsNotRemovedByUndo(t *testing.T) {
	const setup = `git init -q; echo build/ > .gitignore; mkdir -p build/deep; echo 0 > build/deep/out; truncate -s 40M big`
	for name, c := range map[string]struct{ script, said, kept string }{
		"made":              {"truncate -s 40M other", "32 MB are not copied, and these changed: other", "other"},
		"moved":             {"mv big other", "big, other", "other"},
		"no longer ignored": {"rm .gitignore", "", "build/deep/out"},
		"folder moved":      {"mv build kept", "build", "kept/deep/out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, setup)
			r.command(1, c.script)
			r.wantSaid(r.end(1), c.said)
			r.wantSaid(r.undo(1), c.said)
			if !disk.Exists(filepath.Join(r.dir, c.kept)) {
				t.Errorf("%s is gone", c.kept)
			}
		})
	}
}

func TestHiddenFilesAreNeverCopied(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo quince > secret; ln -s secret link")
	r.command(1, "echo quince2 > secret; ln -s secret other")
	r.wantListed(r.end(1), "added other")
	r.wantListed(r.undo(1), "deleted other")
	if found := r.sh("cd " + r.home + "; grep -rl quince . || true; find checkpoints -perm /077"); found != "" {
		t.Errorf("these hold the secret, or can be read by others: %s", found)
	}
}

func TestAnEditDuringACommandStaysIfItCannotBeTheCommands(t *testing.T) {
	for command, stays := range map[string]bool{
		"sleep 3": true, "touch began; until [ -e go ]; do sleep 1; done": true, "mkdir -p d && echo x >> d/log; rm -rf old": true, "rm notes; sleep 3": true,
		"make": false, "echo x > notes": false, "rm *": false, "rm $F": false, "cd d; touch x": false, "PATH=.; sleep 3": false,
		"echo x > link": false, "echo $(make)": false, "rm -r .": false, "./sleep": false, "touch ../x": false, "cat x | tee -a notes": false,
		"echo x > notes; sleep 3": false,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "echo old > notes; ln -s notes link")
			r.write(1, "own", "1")
			done := r.begin(1, command)
			r.sh("echo typed > notes")
			done()
			r.end(1)
			if r.undo(1); stays {
				r.wantFiles("notes", "typed")
				return
			}
			r.wantFiles("notes", "old")
			said := r.wantKept("notes", "typed").Why.String()
			if strings.Contains(said, "saved to notes while a command ran") == strings.HasSuffix(command, "notes") {
				t.Errorf("the notice says %q", said)
			}
		})
	}
}

func TestAnEditDuringACommandOutlastsTheTurnsNextChange(t *testing.T) {
	for name, c := range map[string]struct{ command, file, next string }{
		"overwritten":          {"make", "notes", "agent"},
		"changed back":         {"make", "notes", "old\n"},
		"ignored":              {"make", "dev.sqlite", "agent"},
		"named by the command": {"touch notes; sleep 3", "notes", "agent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "echo '*.sqlite' > .gitignore; echo old > "+c.file)
			done := r.begin(1, c.command)
			r.sh("echo typed > " + c.file)
			done()
			r.write(1, c.file, c.next)
			if r.end(1).Any() {
				r.undo(1)
			}
			r.wantFiles(c.file, "old")
			r.wantKept(c.file, "typed")
		})
	}
}

func TestADeclaredWriteIsThePersons(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; echo 0 > notes")
	done := r.begin(1, "make")
	saved := r.process("").Declare(t.Context(), filepath.Join(r.dir, "notes"))
	r.sh("echo typed > notes; git add notes; git commit -qm mine; echo 1 > built")
	saved()
	done()
	if changes := r.end(1); len(changes.Git) > 0 {
		t.Errorf("the person's commit is listed: %v", changes.Git)
	}
	r.wantListed(r.undo(1), "deleted built")
	r.wantFiles("notes", "typed")
}

func TestConversationsKeepTheirChangesApart(t *testing.T) {
	t.Parallel()
	a := newRig(t, "")
	b := a.process("two")
	done := a.begin(1, "python a.py --out a3")
	a.sh("echo a > a1")
	b.write(1, "b1", "b")
	other := b.begin(1, "echo b > b2")
	a.sh("echo b > b2; echo a > a2")
	other()
	other = b.begin(1, "make")
	a.sh("echo a > a3; echo b > b3")
	other()
	a.sh("echo a > a4")
	done()
	a.wantListed(a.end(1), "added a1, added a2, added a3, added a4")
	changes := b.end(1)
	b.wantListed(changes, "added b1, added b2, added b3")
	b.wantSaid(changes, "at the same time")

	done = a.begin(2, "")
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
		own := []*rig{r, r.process(fmt.Sprint("c", i))}[i%2]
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
	t.Parallel()
	r := newRig(t, "echo 0 > a; echo 0 > b; echo 0 > c")
	r.command(1, "echo 1 > a")
	r.BeforeWrite(t.Context(), 1, filepath.Join(r.dir, "b"))
	r.sh("echo 1 > b")
	r.begin(1, "")
	r.sh("echo 1 > c")
	r.crash()
	r.sh(fmt.Sprintf(`printf '\n{"step":{"pa' >> %s; printf 'torn record' >> %s/manifest`, r.ledger.File(ledger.Key("one", 1), ledger.JournalExt), r.mirror.Dir))

	r = r.process("one")
	r.wantListed(r.end(1), "modified a, modified b, modified c")
	r.wantListed(r.end(1), "modified a, modified b, modified c")
	r.undo(1)
	r.wantFiles("a", "0", "b", "0", "c", "0")
}

func TestEditsAfterACrashAreTheUsers(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo 0 > f")
	r.begin(1, "")()
	c, hourAgo := &ledger.Claim{Key: ledger.Key("one", 1), To: ledger.Running}, time.Now().Add(-time.Hour)
	r.must(errors.Join(r.ledger.Stake(c), os.Chtimes(r.ledger.File(c.Name, ledger.ClaimExt), hourAgo, hourAgo)))
	r.sh("echo user > f")

	changes := r.process("one").end(1)
	r.wantListed(changes, "")
	r.wantSaid(changes, "taken to be yours: f")
}

func TestAJobsChangesJoinItsTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; echo 0 > mine")
	done := r.begin(1, "serve > out")
	r.sh("echo job > early")
	r.wantListed(r.end(1), "added early")
	r.sh("echo job > out; echo typed > mine; git add mine; git commit -qm mine")
	r.command(2, "echo 2 > second")
	r.wantListed(r.end(2), "added second")
	done()
	grown, err := r.Collect(3)
	r.must(err)
	r.wantListed(grown[1], "added early, modified mine, added out")
	r.wantSaid(grown[1], "only Revert takes these back: mine")
	if changes := r.undo(1); len(changes.Git) > 0 {
		t.Errorf("the person's commit was undone: %v", changes.Git)
	}
	r.wantFiles("early", "-", "out", "-", "mine", "typed")
	_, err = r.Revert(t.Context(), r.request(Stop, 1), "mine")
	r.must(err)
	r.wantFiles("mine", "0")
}

func TestALongWaitIsExplained(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	said, busy := make(chan string, 100), make(chan struct{})
	r.Waiting = func(p phrase.Phrase) { said <- p.String() }
	go r.quietly(t.Context(), func(*work) error {
		close(busy)
		said <- <-said
		return nil
	})
	<-busy
	r.begin(1, "")()
	if first := <-said; !strings.Contains(first, "for undo") {
		t.Errorf("said %q", first)
	}
}

func TestABrokenStoreStopsNoTool(t *testing.T) {
	r := newRig(t, "")
	r.must(os.WriteFile(r.store.dir, nil, 0o600))
	r.command(1, "echo 1 > f")
	changes, err := r.End(1)
	if err == nil {
		t.Error("no error")
	}
	r.wantSaid(changes, "cannot be undone")
}
