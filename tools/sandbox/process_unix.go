//go:build unix

package sandbox

import (
	"crypto/rand"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// grace is how long a command has between SIGTERM and SIGKILL, in which git takes its locks
// away. It is short, so that Stop ends any command within a second.
const grace = 500 * time.Millisecond

// prepareGroup is prepare in a session of its own, which has no terminal to read from or
// type into and can be ended as one. The mark is for terminate.
func (c *Cmd) prepareGroup(argv []string, mark string) {
	c.prepare(argv)
	p := c.process
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.Cancel = func() error {
		terminate(p.Process.Pid, mark)
		return nil
	}
}

// awaitGrace returns once gone reports true, or the grace is over.
func awaitGrace(gone func() bool) {
	for end := time.Now().Add(grace); !gone() && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (c *Cmd) startPlain() error { return c.startWatched(c.argv, slices.Clone) }

// startWatched starts a process whose children no namespace holds together.
func (c *Cmd) startWatched(argv []string, environ func([]string) []string) error {
	mark := "REASONIX_COMMAND=" + rand.Text()
	c.prepareGroup(argv, mark)
	c.process.Env = append(environ(c.process.Env), mark)
	err := c.startLeashed((*exec.Cmd).Start)
	if err == nil {
		dieFirst(c.process.Process.Pid)
	}
	return err
}

// startLeashed starts the process, and a watchdog that kills its group when the
// watchdog's input closes, which happens also when this process is killed.
func (c *Cmd) startLeashed(start func(*exec.Cmd) error) error {
	watchdog := exec.Command("/bin/sh", "-c", `read -r group || exit; read -r _; kill -s KILL -- "-$group"`)
	watchdog.Env, watchdog.Dir, watchdog.SysProcAttr = []string{}, "/", &syscall.SysProcAttr{Setsid: true}
	leash, err := watchdog.StdinPipe()
	if err != nil {
		return err
	}
	if err := watchdog.Start(); err != nil {
		return err
	}
	c.atEnd(func() {
		leash.Close()
		watchdog.Wait() // it fails when the group is already gone
	})
	if err := start(c.process); err != nil {
		return err
	}
	leash.Write([]byte(strconv.Itoa(c.process.Process.Pid) + "\n"))
	return nil
}
