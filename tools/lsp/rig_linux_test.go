package lsp

import (
	"context"
	"encoding/json"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

func TestMain(m *testing.M) {
	pinned, _ := filepath.Abs("testdata/npm/node_modules/.bin")
	os.Setenv("PATH", strings.Join([]string{pinned, os.Getenv("PATH"), filepath.Join(build.Default.GOPATH, "bin")}, ":"))
	os.Exit(m.Run())
}

// rig is a workspace in a real sandbox, with a turn's watch on it.
type rig struct {
	*testing.T
	Project
	servers  *Servers
	watch    *Watch
	failures []*Failure
}

// newRig takes pairs of a file's name and its text.
func newRig(t *testing.T, idle time.Duration, files ...string) *rig {
	t.Parallel()
	root, err := os.MkdirTemp("/var/tmp", "reasonix-test-") // The sandbox has a /tmp of its own.
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, servers: NewServers(idle)}
	r.Boundary = &sandbox.Boundary{Workspace: root + "/a ws", Writable: []string{root + "/a ws"}, Tmp: root + "/tmp", Cache: root + "/cache", Net: sandbox.NewNetwork()}
	// The sandbox has a /tmp of its own, and this project may lie in the machine's.
	pinned, _ := filepath.Abs("testdata/npm")
	r.Boundary.Readable = []string{pinned}
	r.Concealed = func(path string) bool { return strings.Contains(path, "concealed") }
	t.Cleanup(func() {
		r.servers.Close()
		r.Boundary.Net.Close()
		os.RemoveAll(root)
	})
	for i := 0; i < len(files); i += 2 {
		r.write(files[i], files[i+1])
	}
	r.watch = r.servers.Watch(t.Context(), r.project, func(f *Failure) { r.failures = append(r.failures, f) })
	return r
}

func (r *rig) project() Project        { return r.Project }
func (r *rig) path(name string) string { return filepath.Join(r.Boundary.Workspace, name) }

// need runs a program, since rustup has a stand-in for one that is not installed.
func need(t *testing.T, program string) {
	if exec.Command(program, "--version").Run() != nil {
		t.Skipf("%s is not installed", program)
	}
}

// write changes a file as a command would, unknown to the watch.
func (r *rig) write(name, text string) {
	os.MkdirAll(filepath.Dir(r.path(name)), 0o755)
	if err := os.WriteFile(r.path(name), []byte(text), 0o755); err != nil {
		r.Fatal(err)
	}
}

// edit changes or creates a file as the model would.
func (r *rig) edit(name, old, new string) {
	r.Helper()
	before, err := os.ReadFile(r.path(name))
	if !strings.Contains(string(before), old) {
		r.Fatalf("%s has no %q", name, old)
	}
	r.write(name, strings.Replace(string(before), old, new, 1))
	r.watch.Edited(tools.Edit{Path: r.path(name), Before: string(before), Created: err != nil})
}

// finish waits for the checks that run.
func (r *rig) finish() (pending bool) {
	for _, d := range r.watch.desks {
		if pending = pending || len(d.pending) > 0; d.check != nil {
			<-d.check.done
		}
	}
	return pending
}

// expect takes steps until all edits are reported on. Each error must hold one of want, in order.
func (r *rig) expect(want ...string) {
	r.Helper()
	news := r.watch.News(r.Context())
	for r.finish() {
		news += r.watch.News(r.Context())
	}
	for _, failure := range r.failures {
		r.Fatal(failure)
	}
	lines := strings.Split(news, "\n")[1:]
	for i, line := range lines {
		if len(lines) != len(want) || !strings.Contains(line, want[i]) {
			r.Fatalf("got\n%s\nwant %q", news, want)
		}
	}
	if len(lines) == 0 && len(want) > 0 {
		r.Fatalf("got nothing, want %q", want)
	}
}

func (r *rig) ask(args arguments) (string, error) {
	raw, _ := json.Marshal(args)
	call := &tools.Call{Boundary: r.Boundary, Authorize: func(context.Context, tools.Action) error { return nil }}
	for {
		if text, err := r.servers.Tool(r.project).Execute(r.Context(), call, raw); err != errLoading {
			return text, err
		}
	}
}

func (r *rig) finds(args arguments, want string) {
	r.Helper()
	if got, err := r.ask(args); err != nil || !strings.HasPrefix(got, want) {
		r.Fatalf("%+v: got %q, %v; want %q", args, got, err, want)
	}
}

func (r *rig) server(extension string) *server { return r.servers.slots[languageOf(extension)].server }
