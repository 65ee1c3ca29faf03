package sturdy

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func newRig(t *testing.T, replies ...scripted.Reply) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.Script(replies...)
	return r
}

func bash(command string) scripted.Reply {
	return scripted.Call("bash", map[string]string{"command": command})
}

func write(path, content string) providers.ToolCall {
	return scripted.Use("write_file", map[string]string{"path": path, "content": content})
}

func calls(list ...providers.ToolCall) scripted.Reply { return scripted.Reply{Calls: list} }

// says fails the test unless the text has all the parts.
func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.1500s", part, text)
		}
	}
}

// fails checks that a command ended with exit code 1, and says why.
func fails(t *testing.T, got rig.Result, parts ...string) {
	t.Helper()
	if got.Code != 1 || strings.Contains(got.Stderr, "goroutine ") {
		t.Errorf("%+v, want exit code 1", got)
	}
	says(t, got.Stderr, parts...)
}

func succeeds(t *testing.T, got rig.Result) rig.Result {
	t.Helper()
	if got.Code != 0 {
		t.Fatalf("%+v", got)
	}
	return got
}

// post sends a message that may be refused.
func post(s *rig.Server, c *rig.Session, text string) rig.Response {
	return s.Do("POST", c.Path+"/messages", map[string]string{"text": text})
}

// turn sends a message and returns the end of its turn.
func turn(c *rig.Session, text string) event.TurnEnd {
	live := c.Events(c.State().Seq)
	defer live.Close()
	c.Send(text)
	for {
		// A turn that was left open is closed first.
		if events := live.Through(event.TurnEnd{}); slices.ContainsFunc(events, event.Is[event.User]) {
			c.Idle()
			return events[len(events)-1].Payload.(event.TurnEnd)
		}
	}
}

// finishes sends a message whose turn must end well.
func finishes(t *testing.T, c *rig.Session, text string) {
	t.Helper()
	if end := turn(c, text); end.Outcome != event.Done {
		t.Fatalf("the turn was %s: %s", end.Outcome, end.Text)
	}
}

// processesOf lists the processes that have the rig's environment.
func processesOf(r *rig.Rig) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if pid, err := strconv.Atoi(entry.Name()); err == nil && bytes.Contains(env, []byte("HOME="+r.UserHome+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// leavesNoProcess waits for the rig's processes to end.
func leavesNoProcess(t *testing.T, r *rig.Rig) {
	t.Helper()
	for _, pid := range processesOf(r) {
		fd, err := unix.PidfdOpen(pid, 0)
		if err != nil {
			continue
		}
		defer unix.Close(fd)
		ended := 0
		for err = unix.EINTR; err == unix.EINTR; {
			ended, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(rig.Patience.Milliseconds()))
		}
		if ended != 1 {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			t.Fatalf("process %d was left behind: %q", pid, line)
		}
	}
}

// filesIn lists everything under a folder.
func filesIn(dir string) (names []string) {
	fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		names = append(names, filepath.FromSlash(name))
		return nil
	})
	return names[1:]
}
