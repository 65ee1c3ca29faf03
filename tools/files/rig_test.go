package files

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

type args = map[string]any

// rig plays the host: it calls the registered tools and remembers what was seen.
type rig struct {
	testing.TB
	ws, outside string
	boundary    *sandbox.Boundary
	seen        map[string]string
	authorize   func(tools.Action) error

	// These describe the last call.
	actions []tools.Action
	call    *tools.Call
}

func newRig(t testing.TB, files map[string]string) *rig {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &rig{TB: t, ws: filepath.Join(root, "ws"), outside: filepath.Join(root, "outside"), seen: map[string]string{}}
	must(t, errors.Join(os.Mkdir(r.ws, 0o755), os.Mkdir(r.outside, 0o755)))
	r.boundary = &sandbox.Boundary{Workspace: r.ws, Writable: []string{r.ws}, Readable: []string{r.outside}, Hidden: []string{r.path("hidden")}}
	for name, content := range files {
		r.put(name, content)
	}
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.ws, name) }

func (r *rig) put(name, content string) {
	must(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	must(r, os.WriteFile(r.path(name), []byte(content), 0o644))
}

func (r *rig) holds(name, want string) {
	r.Helper()
	if got, err := os.ReadFile(r.path(name)); err != nil || string(got) != want {
		r.Errorf("%s holds %.200q (%v), want %.200q", name, got, err, want)
	}
}

func (r *rig) run(name string, a args) (string, error) {
	r.Helper()
	r.actions = nil
	r.call = &tools.Call{
		Authorize: func(_ context.Context, action tools.Action) error {
			if r.actions = append(r.actions, action); r.authorize != nil {
				return r.authorize(action)
			}
			return nil
		},
		Concealed: func(path string) bool { return strings.HasSuffix(path, ".secret") },
		Seen:      func(path string) string { return r.seen[path] },
	}
	var registry tools.Registry
	for _, tool := range tools.Builtins() {
		must(r, registry.Add(tool))
	}
	tool, _ := registry.Get(name)
	raw, _ := json.Marshal(a)
	r.call.Boundary = r.boundary
	raw, err := tools.Prepare(tool, r.boundary, raw)
	if err != nil {
		return "", err
	}
	out, err := tool.Execute(r.Context(), r.call, raw)
	if saw := r.call.Detail.Saw; saw != nil {
		r.seen[saw.Path] = saw.Hash
	}
	if len(r.actions) > 1 || !utf8.ValidString(out) || utf8.RuneCountInString(out) > tools.MaxResult {
		r.Errorf("%s asked %d times and gave %d characters, or broken ones", name, len(r.actions), utf8.RuneCountInString(out))
	}
	return out, err
}

func (r *rig) ok(name string, a args) string {
	r.Helper()
	out, err := r.run(name, a)
	must(r, err)
	return out
}

func (r *rig) gives(name string, a args, want string) {
	r.Helper()
	if got := r.ok(name, a); got != want {
		r.Errorf("%s %v:\ngot  %.600q\nwant %.600q", name, a, got, want)
	}
}

func (r *rig) fails(name string, a args, parts ...string) string {
	r.Helper()
	out, err := r.run(name, a)
	if err == nil {
		r.Fatalf("%s %.200v succeeded: %.200q", name, a, out)
	}
	contains(r, err.Error(), parts...)
	return err.Error()
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.600q", part, text)
		}
	}
}
