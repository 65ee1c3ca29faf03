package kept

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/providers/phrase"
)

// rig is a store beside a workspace.
type rig struct {
	*testing.T
	*Store
	base, work string
}

func newRig(t *testing.T, script string) *rig {
	t.Parallel()
	base, _ := filepath.EvalSymlinks(t.TempDir())
	r := openRig(t, base)
	r.must(os.Mkdir(r.work, 0o755))
	t.Cleanup(func() { RemoveAll(r.work) })
	r.sh(script)
	return r
}

func openRig(t *testing.T, base string) *rig {
	store := &Store{Dir: filepath.Join(base, "kept"), Git: func(ctx context.Context, dir, input string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir", dir}, args...)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
		out, err := cmd.Output()
		return string(out), err
	}}
	return &rig{t, store, base, filepath.Join(base, "work")}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.work
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=T", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=T", "GIT_COMMITTER_EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (r *rig) action(names ...string) Action {
	a := Action{About: About{Kind: Files, Why: phrase.Verbatim("Tried"), Workspace: r.work, Conversation: "c1"}}
	for _, name := range names {
		a.Paths = append(a.Paths, filepath.Join(r.work, name))
	}
	return a
}

// run puts a script through the door.
func (r *rig) run(a Action, script string) Entry {
	r.Helper()
	entry, err := r.Do(r.Context(), a, func() error { r.sh(script); return nil })
	r.must(err)
	return entry
}

func (r *rig) back(e Entry) Entry {
	r.Helper()
	replaced, err := r.Restore(r.Context(), e.ID)
	r.must(err)
	return replaced
}

// tree describes the workspace.
func (r *rig) tree() string {
	var text strings.Builder
	r.must(filepath.Walk(r.work, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, err := os.Readlink(path)
		if err != nil {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		fmt.Fprintf(&text, "%q %v %q\n", strings.TrimPrefix(path, r.work), info.Mode(), content)
		return nil
	}))
	return text.String()
}

func (r *rig) equal(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// stores reports whether any file of the store holds a text.
func (r *rig) stores(text string) (found bool) {
	filepath.WalkDir(r.Dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return nil
	})
	return found
}
