package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const backend = "bubblewrap"

const (
	installRemedy   = "Install the bubblewrap package (apt install bubblewrap, dnf install bubblewrap or pacman -S bubblewrap)."
	apparmorRemedy  = "On Ubuntu 24.04 and later, AppArmor keeps bwrap from making user namespaces: give it a profile with `userns,` in /etc/apparmor.d/bwrap, as docs/install.md shows."
	containerRemedy = "In a container, allow namespaces: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, as a user other than root."
	sysctlRemedy    = "Elsewhere, check that the sysctl user.max_user_namespaces is above 0 and kernel.unprivileged_userns_clone is not 0."
)

func (c *Cmd) startConfined() error {
	bwrap := c.layout.findProgram("bwrap")
	if bwrap == "" {
		return &startError{phrase.New("%s was not found on PATH, outside the folders that commands may write to", "bwrap"), phrase.New(installRemedy)}
	}
	c.layout.hideListeners()
	k := &covers{protected: map[string]bool{}}
	mounts, err := c.mounts(k)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer statusEnd.Close()
	c.atEnd(func() { status.Close() })
	flagsEnd, send, err := os.Pipe()
	if err != nil {
		return err
	}
	defer send.Close()
	defer flagsEnd.Close()
	c.prepareGroup(append([]string{bwrap, "--args", "4", "--"}, c.argv...), "")
	c.process.ExtraFiles = []*os.File{statusEnd, flagsEnd}
	c.watchFixtures()
	// --die-with-parent holds only once the sandbox stands. So bubblewrap waits for its flags
	// until it is on a leash and has its limits; without them it has no files, and runs nothing.
	var pid int
	var network []string
	if n := c.layout.of.Net; n != nil {
		if pid, network, err = c.startInNetwork(n, k); err != nil {
			return err
		}
		capTasks(pid, c.layout.of.maxTasks())
	} else {
		if err := c.startLeashed(parentThread().start); err != nil {
			return cmp.Or(c.ctx.Err(), error(&startError{phrase.Of(err), phrase.New(installRemedy)}))
		}
		pid, network = c.process.Process.Pid, []string{"--unshare-net"}
	}
	dieFirst(pid)
	flagsEnd.Close()
	c.followStatus(status, k)
	// The new session comes from prepareGroup. With --new-session, a kill could
	// miss a sandbox that is still being set up.
	flags := []string{"--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--json-status-fd", "3", "--chdir", c.Dir}
	send.WriteString(strings.Join(slices.Concat(flags, mounts, network), "\x00") + "\x00") // Wait reports a bwrap that is gone
	return nil
}

// followStatus reads bubblewrap's reports. By them its own failure is told from the
// command's: it gives an exit code only for a command that it started.
func (c *Cmd) followStatus(status io.Reader, k *covers) {
	started, done := false, make(chan struct{})
	go func() {
		defer close(done)
		var report struct {
			First int  `json:"child-pid"`
			Code  *int `json:"exit-code"`
		}
		for reports := json.NewDecoder(status); reports.Decode(&report) == nil; report.First = 0 {
			if started = report.Code != nil; report.First != 0 {
				go c.watchTasks(report.First, done)
				go c.keepCovers(k, report.First, done)
			}
		}
	}()
	c.verify = func(result error) error {
		if exit, ok := errors.AsType[*ExitError](result); ok && exit.Signaled() || c.Overrun() > 0 || c.Bloated() || c.Exposed() != "" {
			return nil
		}
		if <-done; started {
			return nil
		}
		said := strings.TrimRight(string(c.stderr.head), ".\n")
		if said == "" {
			return &startError{phrase.New("bwrap ended without a message"), remedyFor(said)}
		}
		return &startError{phrase.Verbatim(said), remedyFor(said)}
	}
}

// parentThread starts bubblewrap from a thread kept for that. The signal behind
// --die-with-parent comes when the parent thread ends, and Go ends ordinary threads
// when it likes.
var parentThread = sync.OnceValue(func() thread {
	t := make(thread)
	go func() {
		runtime.LockOSThread()
		for run := range t {
			run()
		}
	}()
	return t
})

type thread chan func()

func (t thread) start(process *exec.Cmd) error {
	started := make(chan error)
	t <- func() { started <- process.Start() }
	return <-started
}

func remedyFor(problem string) phrase.Phrase {
	switch {
	case containsAny(problem, "Unknown option"):
		return phrase.New("Upgrade the bubblewrap package to 0.5 or later.")
	case containsAny(problem, "uid map", "gid map", "namespace", "loopback", "mount proc", "pivot_root", "make / slave", "capset", "nsenter"):
		return phrase.Join(" ", phrase.New(apparmorRemedy), phrase.New(containerRemedy), phrase.New(sysctlRemedy))
	}
	return phrase.New("Check that the workspace and the paths under [sandbox] exist and can be entered; `reasonix doctor` tests the sandbox itself.")
}

// findProgram searches PATH, less the folders where a command could plant a program:
// this conversation's, and any other project's. It returns "" if there is none.
func (l *layout) findProgram(name string) string {
	plantable := func(path string) bool {
		return l.ruleFor(path).access == writable || within(path, l.workspace) && l.workspace != "/" || inProject(path)
	}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin") {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil || !filepath.IsAbs(dir) || plantable(dir) || plantable(realPath(dir)) || plantable(realPath(path)) {
			continue
		}
		return filepath.Join(realPath(dir), name) // BusyBox goes by the name
	}
	return ""
}

func inProject(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if filepath.Base(path) == "node_modules" || disk.Exists(filepath.Join(path, ".git")) || disk.Exists(filepath.Join(path, "pyvenv.cfg")) {
			return true
		}
	}
	return false
}

// hideListeners hides the machine's sockets, for a kernel on which connections cannot be
// followed. Those in writable folders stay, since a mount would pin them.
func (l *layout) hideListeners() {
	for _, path := range machineSockets() {
		if !filepath.IsAbs(path) || l.ruleFor(path).access == hidden {
			continue
		}
		if real := realPath(path); l.ruleFor(real).access != writable && isSocket(real) {
			l.hide(real)
		}
	}
}

// machineSockets lists the names that sockets are bound to in this process's network.
func machineSockets() (paths []string) {
	const columns = 7
	table, _ := os.ReadFile("/proc/self/net/unix")
	_, rows, _ := strings.Cut(string(table), "\n")
	for row := range strings.Lines(rows) {
		for range columns {
			_, row, _ = strings.Cut(strings.TrimLeft(row, " "), " ")
		}
		if path := strings.TrimSuffix(row, "\n"); path != "" && path[0] != '@' {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
