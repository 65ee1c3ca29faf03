package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"reasonix/tools"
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
	t.Cleanup(f.session.Close)
	f.boundary = &sandbox.Boundary{Workspace: root + "/ws", Writable: []string{root + "/ws"}, Hidden: []string{root + "/home"}, Tmp: root + "/home/tmp"}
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
			{`printf '\033[31mred\033[0m \377 a\r\nb\0c\033]0;open\nnext'`, "red \uFFFD a\nb␀c\nnext"},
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

func TestOnlyRealDenialsGetAnID(t *testing.T) {
	f := setUp(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	f.bash("git init -q")
	for command, want := range map[string]bool{
		"touch " + f.outside + "/x":                      true,
		"echo > '" + f.outside + "/a b'; true":           true,
		"cd " + f.outside + " && mkdir x":                true,
		"python3 -c 'open(\"../outside/x\", \"w\")'":     true,
		"git config user.name x":                         true,
		"echo > .git/hooks/pre-commit":                   true,
		"false":                                          false,
		"echo 'Read-only file system'; false":            false,
		"echo 'touch: x: Read-only file system'; false":  false,
		"touch mine; chmod 0 mine; cat mine":             false,
		"touch ../home/x":                                false,
		"echo 'curl: (22) HTTP 403 Forbidden' >&2; exit": false,
		"echo > /dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1): true,
	} {
		if text := f.bash(command); strings.Contains(text, "\ndenial_id: ") != want || f.detail.Denied != want {
			t.Errorf("%s: got %q", command, text)
		}
	}
}

func TestDenialsAreReadAsEachLanguageWordsThem(t *testing.T) {
	f := setUp(t)
	for _, complaint := range []string{
		`Exception in thread "main" java.io.FileNotFoundException: %s (Read-only file system)`,
		"-e:1:in `write': Read-only file system @ rb_sysopen - %s (Errno::EROFS)",
		"error: failed to create directory `%s`\n\nCaused by:\n  Read-only file system (os error 30)",
	} {
		for name, want := range map[string]bool{f.outside + "/x": true, "x": false} {
			if text := f.bash("cat <<'END'\n" + fmt.Sprintf(complaint, name) + "\nEND"); f.detail.Denied != want {
				t.Errorf("got %q", text)
			}
		}
	}
}

func TestARetryNeedsItsOwnUnusedDenial(t *testing.T) {
	f := setUp(t)
	command := "touch " + f.outside + "/x"
	deny := func() string { return regexp.MustCompile(`denial_id: (\w+)`).FindStringSubmatch(f.bash(command))[1] }
	retry := func(command, preset, id, why string) error {
		f.asked = nil
		_, err := f.call("bash", args{"command": command, "sandbox_permissions": preset, "denial_id": id, "justification": why})
		return err
	}
	id := deny()
	if again := deny(); again != id {
		t.Errorf("a repeat got the id %s beside the unused %s", again, id)
	}
	for _, c := range [][4]string{
		{command, fullAccess, "madeup", "why"}, {command, fullAccess, "", "why"}, {command + "y", fullAccess, id, "why"},
		{command, fullAccess, id, " "}, {command, workspaceWrite, id, "why"}, {command, "root", id, "why"},
	} {
		if err := retry(c[0], c[1], c[2], c[3]); err == nil || f.asked != nil {
			t.Errorf("%q: got %v after asking %v", c, err, f.asked)
		}
	}
	f.refusal = errors.New("no")
	if err := retry(command, fullAccess, id, "why"); err != f.refusal {
		t.Errorf("got %v", err)
	}
	f.refusal = nil
	if err := retry(command, fullAccess, id, "why"); err == nil || f.asked != nil {
		t.Error("an id worked twice")
	}
	if made, _ := os.ReadDir(f.outside); len(made) > 0 {
		t.Fatal("a refused retry ran")
	}
	err := retry(command, fullAccess, deny(), "why")
	if a := f.asked[0]; err != nil || !a.Crosses || a.Escalation != fullAccess || a.Justification != "why" || !strings.Contains(a.Why, f.outside) {
		t.Errorf("got %v, %+v", err, a)
	}
	if made, _ := os.ReadDir(f.outside); len(made) != 1 {
		t.Error("the approved retry did not run")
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
