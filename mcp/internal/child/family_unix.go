//go:build unix

package child

import (
	"os/exec"
	"sync"
	"syscall"

	"reasonix/providers/phrase"
)

// watchScript blocks on a pipe that only Reasonix holds, and ends its process group
// when that closes. A parent-death signal would not do: it exists only on Linux,
// and reaches npx but not the server that npx starts.
const watchScript = `trap '' TERM; read line; kill -s TERM 0; sleep 1; kill -s KILL 0`

// family is a process group, led by a shell that runs watchScript.
type family struct {
	mu     sync.Mutex
	leader *exec.Cmd // nil once reaped, when its id may be someone else's
	first  *exec.Cmd
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	leader := exec.Command("/bin/sh", "-c", watchScript)
	leader.Env, leader.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := leader.StdinPipe() // leader holds it open until it is reaped
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		// Not wrapped: it must not be taken for the command's own absence.
		return nil, phrase.Errorf("start a watcher for the server: %v", err)
	}
	f := &family{leader: leader}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		f.kill()
		return nil, err
	}
	f.first = cmd
	return f, nil
}

func (f *family) terminate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.leader != nil {
		syscall.Kill(-f.leader.Process.Pid, syscall.SIGTERM)
	}
}

func (f *family) kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.first != nil {
		f.first.Process.Kill() // it may have left the group
	}
	if f.leader != nil {
		syscall.Kill(-f.leader.Process.Pid, syscall.SIGKILL)
		f.leader.Wait()
		f.leader = nil
	}
}
