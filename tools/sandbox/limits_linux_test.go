package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"reasonix/tools/disk"
)

func TestCommandsAreKilledForMemoryBeforeTheServer(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.equal(s.run("sh -c 'cat /proc/self/oom_score_adj'"), "1000\n")
	s.Net = nil
	s.equal(s.run("cat /proc/self/oom_score_adj"), "1000\n")
}

func TestTooManyProcessesEndACommand(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.MaxTasks = 30
	for script, want := range map[string]int{
		"for i in $(seq 40); do sleep 600 & done; wait":                                                    30,
		"python3 -c 'import threading as t; [t.Thread(target=t.Event().wait).start() for _ in range(40)]'": 30,
		"for i in $(seq 40); do sleep 0.005; done":                                                         0,
	} {
		cmd, err := s.Command(t.Context(), "sh", "-c", script)
		s.must(err)
		if err := cmd.Run(); cmd.Overrun() != want || (err != nil) != (want > 0) || errors.Is(err, ErrUnavailable) {
			t.Errorf("%s: %v, past %d", script, err, cmd.Overrun())
		}
	}
	if limit := s.run("bash -c 'ulimit -Hu'"); limit == "unlimited\n" || len(limit) > len("8192\n") {
		t.Errorf("the kernel's limit is %s", limit)
	}
}

func TestStopLetsGitTakeItsLockAway(t *testing.T) {
	for _, way := range []string{"in a network", "alone", "unconfined"} {
		s := newSite(t, "/var/tmp")
		if s.Unconfined = way == "unconfined"; way == "alone" {
			s.Net = nil
		}
		s.host("git init -q; touch f; git add f")
		ctx, stop := context.WithCancel(t.Context())
		// The editor outlives SIGTERM, as does a process in a session of its own.
		cmd, err := s.Command(ctx, "sh", "-c", `setsid sh -c 'trap "" TERM; sleep 600' & GIT_EDITOR='trap "" TERM; ls .git/*.lock; sleep 600; :' git commit -a; echo on`)
		s.must(err)
		input, output, err := cmd.StartPiped()
		s.must(err)
		input.Close()
		lock, _ := bufio.NewReader(output).ReadString('\n')
		stop()
		if err := cmd.Wait(); !errors.Is(err, context.Canceled) || !strings.Contains(lock, "index.lock") || disk.Exists(s.Workspace+"/.git/index.lock") {
			t.Errorf("%s: %v after %q, leaving %s", way, err, lock, s.host("ls .git"))
		}
		io.Copy(io.Discard, output) // ends when no process holds the pipe
		output.Close()
	}
}
