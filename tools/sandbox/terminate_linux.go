package sandbox

import (
	"bytes"
	"maps"
	"os"
	"strconv"
	"syscall"
)

// terminate ends a command with SIGTERM and, after the grace, SIGKILL. A command outside a
// namespace has a mark in its environment. Without one the leader is bubblewrap, which is
// left stopped meanwhile: it would take the sandbox down as soon as the shell had gone.
func terminate(leader int, mark string) {
	f := family{leader: leader, mark: mark, members: map[int]*os.Process{}}
	f.gather()
	waited := maps.Clone(f.members)
	if mark == "" {
		delete(waited, leader)
	}
	// With only bubblewrap's first process, the command has not begun or has ended.
	if mark != "" || len(waited) > 1 {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGCONT} {
			for _, process := range waited {
				process.Signal(signal)
			}
		}
		awaitGrace(func() bool {
			maps.DeleteFunc(waited, func(pid int, _ *os.Process) bool { return !statusOf(pid).alive })
			return len(waited) == 0
		})
	}
	if mark != "" {
		f.gather()
	}
	syscall.Kill(-leader, syscall.SIGKILL)
	for _, process := range f.members {
		process.Kill()
		process.Release()
	}
}

// family is the processes of a command, which may have left its group: the descendants of
// its leader, its session, and whatever inherited its mark.
type family struct {
	leader  int
	mark    string
	members map[int]*os.Process
}

// gather stops each member as it is found, so that it can neither fork nor orphan a child.
func (f *family) gather() {
	syscall.Kill(-f.leader, syscall.SIGSTOP)
	for found := true; found; {
		found = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || f.members[pid] != nil {
				continue
			}
			if s := statusOf(pid); f.members[s.parent] != nil || s.session == f.leader || f.mark != "" && inherited(pid, f.mark) {
				f.members[pid], _ = os.FindProcess(pid)
				f.members[pid].Signal(syscall.SIGSTOP)
				found = true
			}
		}
	}
}

type processStatus struct {
	alive           bool
	parent, session int
}

func statusOf(pid int) (s processStatus) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// After the name come state, parent, group and session.
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 3 {
		s.alive = fields[0][0] != 'Z'
		s.parent, _ = strconv.Atoi(string(fields[1]))
		s.session, _ = strconv.Atoi(string(fields[3]))
	}
	return s
}

func inherited(pid int, mark string) bool {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return bytes.Contains(env, []byte(mark))
}
