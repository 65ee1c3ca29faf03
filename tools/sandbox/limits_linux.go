package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// countInterval is how often a command's processes are counted.
const countInterval = 100 * time.Millisecond

func (b *Boundary) maxTasks() int { return cmp.Or(b.MaxTasks, max(4096, 128*runtime.NumCPU())) }

// dieFirst makes a process and its later children the kernel's first choice when memory runs out.
func dieFirst(pid int) {
	os.WriteFile("/proc/"+strconv.Itoa(pid)+"/oom_score_adj", []byte("1000"), 0)
}

// capTasks is the wall behind watchTasks, for a fork bomb that outruns it. The kernel counts
// all the commands of one network together, and exempts root.
func capTasks(pid, tasks int) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_NPROC, nil, &limit) == nil {
		wall := uint64(max(2*tasks, 8192))
		unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: min(limit.Cur, wall), Max: min(limit.Max, wall)}, nil)
	}
}

// watchTasks ends a sandbox, given by its first process, once that has too many processes
// and threads, or too much memory. It returns then, or when done is closed.
func (c *Cmd) watchTasks(first int, done <-chan struct{}) {
	process, _ := os.FindProcess(first)
	defer process.Release()
	ticker := time.NewTicker(countInterval)
	defer ticker.Stop()
	for limit := c.layout.of.maxTasks(); ; {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		switch all := processesIn("/proc/" + strconv.Itoa(first) + "/root/proc/"); {
		case countTasks(all) > limit:
			c.overrun.Store(int64(limit))
		case c.MaxMemory > 0 && ownMemory(all) > c.MaxMemory:
			c.bloated.Store(true)
		default:
			continue
		}
		process.Kill()
		return
	}
}

// processesIn returns the folder of each process in a sandbox's table.
func processesIn(proc string) (folders []string) {
	// Until the sandbox stands, this is the machine's own table, which has this process.
	if _, err := os.Readlink(proc + "self"); err == nil {
		return nil
	}
	entries, _ := os.ReadDir(proc)
	for _, entry := range entries {
		if name := entry.Name(); name[0] <= '9' {
			folders = append(folders, proc+name)
		}
	}
	return folders
}

func countTasks(processes []string) (tasks int) {
	for _, folder := range processes {
		// A folder of threads has a link for each, and two of its own.
		var stat syscall.Stat_t
		if syscall.Stat(folder+"/task", &stat) == nil {
			tasks += max(int(stat.Nlink)-2, 1)
		}
	}
	return tasks
}

// ownMemory leaves out the pages that files back, which processes share and the kernel can drop.
func ownMemory(processes []string) (bytes int64) {
	for _, folder := range processes {
		var size, resident, shared int64
		statm, _ := os.ReadFile(folder + "/statm")
		fmt.Sscan(string(statm), &size, &resident, &shared) // one that has just ended counts nothing
		bytes += (resident - shared) * int64(os.Getpagesize())
	}
	return bytes
}
