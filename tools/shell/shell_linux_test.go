package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

type fixture struct {
	*testing.T
	ctx      context.Context
	session  *Session
	boundary *sandbox.Boundary
	outside  string
	progress func(string)
	refusal  error
	permit   egress.Permit
	asked    []tools.Action
	detail   tools.Detail
}

type args map[string]any

func setUp(t *testing.T) *fixture {
	root, err := os.MkdirTemp("/var/tmp", "shell-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	f := &fixture{T: t, ctx: t.Context(), session: NewSession(Options{}), outside: root + "/outside", progress: func(string) {}}
	f.permit = func(context.Context, egress.Endpoint, bool) error { return errors.New("no") }
	t.Cleanup(f.session.Close)
	f.boundary = &sandbox.Boundary{Workspace: root + "/ws", Writable: []string{root + "/ws"}, Hidden: []string{root + "/home"}, Tmp: root + "/home/tmp", Online: true, Net: sandbox.NewNetwork()}
	t.Cleanup(f.boundary.Net.Close)
	f.boundary.Widen = func(preset string) *sandbox.Boundary {
		return &sandbox.Boundary{Unconfined: preset == fullAccess, Workspace: root + "/ws", Writable: []string{root + "/ws"}, Tmp: f.boundary.Tmp}
	}
	for _, dir := range []string{f.boundary.Workspace, f.boundary.Tmp, f.outside} {
		os.MkdirAll(dir, 0o777)
	}
	return f
}

func confinedAndNot(t *testing.T, test func(f *fixture)) {
	for name, unconfined := range map[string]bool{"confined": false, "full access": true} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.boundary.Unconfined = unconfined
			test(f)
		})
	}
}

func (f *fixture) call(name string, a args) (string, error) {
	var registry tools.Registry
	for _, tool := range Tools(f.session) {
		if err := registry.Add(tool); err != nil {
			f.Fatal(err)
		}
	}
	call := &tools.Call{Boundary: f.boundary, Progress: f.progress, Authorize: func(_ context.Context, action tools.Action) error {
		f.asked = append(f.asked, action)
		return f.refusal
	}}
	call.Extend, call.Passage = func([]tools.Action) {}, func(string, bool) egress.Permit {
		return func(ctx context.Context, to egress.Endpoint, listed bool) error { return f.permit(ctx, to, listed) }
	}
	raw, _ := json.Marshal(a)
	tool, _ := registry.Get(name)
	raw, err := tools.Prepare(tool, f.boundary, raw)
	if err != nil {
		return "", err
	}
	text, err := tool.Execute(f.ctx, call, raw)
	f.detail = call.Detail
	return text, err
}

func (f *fixture) must(name string, a args) string {
	f.Helper()
	text, err := f.call(name, a)
	if err != nil {
		f.Fatalf("%s: %v", text, err)
	}
	return text
}

func (f *fixture) bash(command string) string {
	f.Helper()
	return f.must("bash", args{"command": command})
}

// lifeline makes a FIFO named "line" and returns a wait for the end of every
// process that opens it.
func (f *fixture) lifeline() (opened, closed chan struct{}) {
	path := filepath.Join(f.boundary.Workspace, "line")
	syscall.Mkfifo(path, 0o600)
	opened, closed = make(chan struct{}), make(chan struct{})
	go func() {
		line, _ := os.Open(path)
		close(opened)
		io.Copy(io.Discard, line)
		line.Close()
		close(closed)
	}()
	return opened, closed
}

func TestResults(t *testing.T) {
	big := strings.Repeat("汉 $x `y` \\ '\"\n", 20_000)
	confinedAndNot(t, func(f *fixture) {
		for _, c := range [][2]string{
			{"true", "[no output]"},
			{"echo a; echo b >&2; printf c; exit 37", "a\nb\nc\n[exit code 37]"},
			{"cat; echo read", "read\n"},
			{"sleep 600 & echo left", "left\n"},
			{"kill -9 $$", "[exit code 137]"},
			{"-x 2>/dev/null", "[exit code 127]"},
			{`printf '\033[31mred\033[0m caf\351 a\r\nb\0c\033]0;open\nnext'`, "red café a\nb␀c\nnext\n[Not UTF-8; read as windows-1252, which is a guess. For another, pipe through iconv -f.]\n"},
			{"git init -q && git commit --allow-empty >/dev/null 2>&1 || echo no editor", "no editor\n"},
			{"cat > big <<'END'\n" + big + "END\ncat; echo done", "done\n"},
		} {
			if got := f.bash(c[0]); got != c[1] {
				f.Errorf("%.60s: got %q, want %q", c[0], got, c[1])
			}
		}
		if got, _ := os.ReadFile(f.boundary.Workspace + "/big"); string(got) != big {
			f.Error("a long command did not arrive byte for byte")
		}
	})
}

func TestStopKeepsOutputAndEndsEveryChild(t *testing.T) {
	confinedAndNot(t, func(f *fixture) {
		_, closed := f.lifeline()
		ctx, stop := context.WithCancel(f.ctx)
		f.ctx, f.progress = ctx, func(string) { stop() }
		text, err := f.call("bash", args{"command": "exec 3>line; (setsid sleep 600 &); env -i setsid sleep 600 & echo so far; sleep 600"})
		if text != "so far\n" || !errors.Is(err, context.Canceled) {
			f.Errorf("got %q, %v", text, err)
		}
		<-closed
	})
}

func TestTimeout(t *testing.T) {
	confinedAndNot(t, func(f *fixture) {
		f.session.options.Timeout = 20 * time.Millisecond
		if _, err := f.call("bash", args{"command": "sleep 600"}); err == nil || !f.detail.TimedOut || f.detail.ExitCode != nil {
			f.Errorf("got %v, %+v", err, f.detail)
		}
		if result, err := f.session.Run(f.ctx, f.boundary, "sleep 600"); err != nil || !result.TimedOut || result.ExitCode != -1 {
			f.Errorf("got %+v, %v", result, err)
		}
	})
}

func TestHugeOutputCostsNoMemory(t *testing.T) {
	f := setUp(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := f.bash("echo top; yes 汉字汉字汉字 | head -n 10000000; echo end")
	runtime.ReadMemStats(&after)
	if utf8.RuneCountInString(text) > tools.MaxResult || strings.ContainsRune(text, utf8.RuneError) || !strings.HasPrefix(text, "top\n") || !strings.HasSuffix(text, "\nend\n") {
		t.Errorf("bad cut: %.40q…", text)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 30<<20 {
		t.Errorf("allocated %d bytes", used)
	}
	whole := "/tmp/" + f.detail.Whole
	if got := f.bash("head -1 " + whole + "; wc -c < " + whole); !strings.Contains(text, whole) || got != fmt.Sprintf("top\n%d\n", tools.MaxKept) {
		t.Errorf("the copy holds %q", got)
	}
}

func TestAJobOutlivesItsCall(t *testing.T) {
	confinedAndNot(t, func(f *fixture) {
		f.bash("mkfifo go")
		ctx, endCall := context.WithCancel(f.ctx)
		f.ctx = ctx
		f.must("bash", args{"command": "echo one; cat go; exit 3", "background": true})
		endCall()
		f.ctx = f.Context()
		f.bash("echo two > go")
		for _, want := range []string{"one\ntwo\n[job1 ended with exit code 3]", "[job1 ended with exit code 3]"} {
			if got := f.must("job_output", args{"id": "job1", "wait": 600}); got != want {
				f.Errorf("got %q, want %q", got, want)
			}
		}
		if text, _ := f.session.Output("job1"); text != "one\ntwo\n" {
			f.Errorf("the user sees %q", text)
		}
		if _, err := f.call("job_stop", args{"id": "job9"}); !errors.Is(err, ErrNoJob) {
			f.Errorf("got %v", err)
		}
	})
}

func TestJobsEndOnStopAndClose(t *testing.T) {
	confinedAndNot(t, func(f *fixture) {
		for i, end := range []func(){func() { f.must("job_stop", args{"id": "job1"}) }, f.session.Close} {
			opened, closed := f.lifeline()
			f.must("bash", args{"command": "sleep 600 > line & wait", "background": true})
			<-opened
			end()
			<-closed
			if job := f.session.Jobs()[i]; job.Running || !job.Stopped {
				f.Errorf("got %+v", job)
			}
		}
	})
}
