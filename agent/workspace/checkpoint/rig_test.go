package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/providers/phrase"
)

// rig is one conversation on a workspace, with a real shell for its commands.
type rig struct {
	testing.TB
	*Tracker
	home, dir string
}

func newRig(t testing.TB, setup string) *rig {
	r := &rig{TB: t, home: t.TempDir()}
	r.dir, _ = filepath.EvalSymlinks(t.TempDir())
	t.Cleanup(func() { exec.Command("chmod", "-R", "u+rwx", r.dir).Run() })
	r.sh(setup)
	return r.process("one")
}

// process returns a conversation on the same folders that shares no memory with r.
func (r *rig) process(conversation string) *rig {
	store := Open(filepath.Join(r.home, "checkpoints"), 8<<30, &kept.Store{Dir: filepath.Join(r.home, "kept")})
	tracker := store.Tracker(conversation, r.dir, Hidden{Has: func(path string) bool { return strings.HasSuffix(path, "/secret") }})
	r.Cleanup(store.Close)
	return &rig{r.TB, tracker, r.home, r.dir}
}

// sh runs a script as the user, and returns its output.
func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// command runs a script as the agent.
func (r *rig) command(turn int, script string) {
	r.Helper()
	defer r.begin(turn, script)()
	r.sh(script)
}

// begin is a command that is under way. Without a text, nothing is known of it.
func (r *rig) begin(turn int, text string) (done func()) {
	done, _ = r.BeforeCommand(r.Context(), turn, Command{Text: text})
	return done
}

// crash leaves the running claims as the death of their process does.
func (r *rig) crash() {
	for _, name := range r.ledger.Names(ledger.ClaimExt) {
		r.must(os.Remove(r.ledger.Life(name).Path()))
	}
}

func (r *rig) request(on OnConflict, turns ...int) Request {
	return Request{About: kept.About{Kind: kept.Files, Why: phrase.Verbatim("Undid"), Workspace: r.dir}, Turns: turns, OnConflict: on}
}

func (r *rig) redo(turns ...int) *event.Changes {
	r.Helper()
	changes, err := r.Redo(r.Context(), r.request(Stop, turns...))
	r.must(err)
	return changes
}

// wantKept restores entries, the newest first, until a file holds a text, and returns that entry.
func (r *rig) wantKept(file, text string) kept.Entry {
	r.Helper()
	entries, _ := r.store.door.List()
	for _, entry := range entries {
		_, err := r.store.door.Restore(r.Context(), entry.ID)
		r.must(err)
		if data, _ := os.ReadFile(filepath.Join(r.dir, file)); strings.TrimSpace(string(data)) == text {
			return entry
		}
	}
	r.Fatalf("none of %d entries brings back %q in %s", len(entries), text, file)
	return kept.Entry{}
}

// write does what a file tool does.
func (r *rig) write(turn int, name, content string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	defer r.BeforeWrite(r.Context(), turn, path)()
	r.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) end(turn int) *event.Changes {
	r.Helper()
	changes, err := r.End(turn)
	r.must(err)
	return changes
}

func (r *rig) undo(turns ...int) *event.Changes {
	r.Helper()
	changes, err := r.Undo(r.Context(), r.request(Stop, turns...))
	r.must(err)
	return changes
}

func (r *rig) wantConflict(paths []string, turns ...int) {
	r.Helper()
	before := r.tree()
	_, err := r.Undo(r.Context(), r.request(Stop, turns...))
	if conflict, ok := errors.AsType[*ConflictError](err); !ok || !slices.Equal(conflict.Paths, paths) {
		r.Fatalf("got %v, want a conflict in %v", err, paths)
	}
	r.wantTree(before)
}

// tree maps each path to its mode and content.
func (r *rig) tree() map[string]string {
	tree := map[string]string{}
	r.must(filepath.Walk(r.dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == r.dir {
			return err
		} else if info.Name() == ".git" && info.IsDir() {
			return fs.SkipDir
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		tree[path[len(r.dir)+1:]] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return tree
}

func (r *rig) wantTree(want map[string]string) {
	r.Helper()
	if got := r.tree(); !maps.Equal(got, want) {
		r.Fatalf("the files are\n%q, want\n%q", got, want)
	}
}

// wantFiles checks contents, of which "-" means no file.
func (r *rig) wantFiles(pairs ...string) {
	r.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		data, err := os.ReadFile(filepath.Join(r.dir, pair[0]))
		if err != nil {
			data = []byte("-")
		}
		if got := strings.TrimSpace(string(data)); got != pair[1] {
			r.Errorf("%s holds %q, want %q", pair[0], got, pair[1])
		}
	}
}

func (r *rig) wantListed(changes *event.Changes, want string) {
	r.Helper()
	var got []string
	for _, file := range changes.Files {
		got = append(got, file.Status+" "+file.Path)
	}
	if strings.Join(got, ", ") != want {
		r.Errorf("listed %q, want %q", got, want)
	}
}

func (r *rig) wantSaid(changes *event.Changes, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if changes == nil || !strings.Contains(strings.Join(changes.Uncovered, "\n"), part) {
			r.Fatalf("%+v does not say %q", changes, part)
		}
	}
	for _, gap := range changes.Gaps() {
		if gap.Key == "" {
			r.Errorf("%q has lost its key", gap)
		}
	}
}
