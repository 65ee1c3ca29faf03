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

	"reasonix/agent/log/event"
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
	return r.process("one", 0)
}

// process returns a conversation on the same folders that shares no memory with r.
func (r *rig) process(conversation string, capBytes int64) *rig {
	store := Open(r.home, capBytes)
	r.Cleanup(store.Close)
	return &rig{r.TB, store.Tracker(conversation, r.dir, func(path string) bool { return filepath.Base(path) == "secret" }), r.home, r.dir}
}

// sh runs a script as the user.
func (r *rig) sh(script string) {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com")
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// command runs a script as the agent.
func (r *rig) command(turn int, script string) {
	r.Helper()
	defer r.BeforeCommand(r.Context(), turn)()
	r.sh(script)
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
	changes, err := r.Undo(r.Context(), Stop, turns...)
	r.must(err)
	return changes
}

func (r *rig) wantConflict(paths []string, turns ...int) {
	r.Helper()
	before := r.tree()
	_, err := r.Undo(r.Context(), Stop, turns...)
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
