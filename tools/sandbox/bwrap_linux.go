package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"reasonix/providers/phrase"
)

const backend = "bubblewrap"

const (
	installRemedy   = "Install the bubblewrap package (apt install bubblewrap, dnf install bubblewrap or pacman -S bubblewrap)."
	apparmorRemedy  = "On Ubuntu 24.04 and later, AppArmor keeps bwrap from making user namespaces: give it a profile with `userns,` in /etc/apparmor.d/bwrap, as docs/sandbox.md shows."
	containerRemedy = "In a container, allow namespaces: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, as a user other than root."
	sysctlRemedy    = "Elsewhere, check that the sysctl user.max_user_namespaces is above 0 and kernel.unprivileged_userns_clone is not 0."
)

func (c *Cmd) startConfined() error {
	bwrap, err := c.layout.findBwrap()
	if err != nil {
		return err
	}
	c.layout.hideListeners()
	mounts, err := c.mounts()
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
	// The new session comes from prepareGroup. With --new-session, a kill could
	// miss a sandbox that is still being set up.
	flags := []string{"--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--json-status-fd", "3", "--chdir", c.Dir}
	if !c.layout.of.Network {
		flags = append(flags, "--unshare-net")
	}
	c.prepareGroup(append([]string{bwrap, "--args", "4", "--"}, c.argv...))
	c.process.ExtraFiles = []*os.File{statusEnd, flagsEnd}
	c.verify = func() error { return c.bwrapFailure(status) }
	c.watchFixtures()
	// --die-with-parent holds only once the sandbox stands. So bubblewrap waits for its
	// flags until it is on the leash; without them it has no files, and runs nothing.
	err = c.startLeashed(spawn)
	flagsEnd.Close()
	if err != nil {
		return cmp.Or(c.ctx.Err(), error(&startError{phrase.Of(err), phrase.New(installRemedy)}))
	}
	send.WriteString(strings.Join(append(flags, mounts...), "\x00") + "\x00") // Wait reports a bwrap that is gone
	return nil
}

// bwrapFailure tells bubblewrap's own failure from the command's: it reports an
// exit code only for a command that it started.
func (c *Cmd) bwrapFailure(status io.Reader) error {
	if !c.process.ProcessState.Exited() {
		return nil
	}
	if report, _ := io.ReadAll(status); bytes.Contains(report, []byte(`"exit-code"`)) {
		return nil
	}
	said := strings.TrimRight(string(c.stderr.head), ".\n")
	if said == "" {
		return &startError{phrase.New("bwrap ended without a message"), remedyFor(said)}
	}
	return &startError{phrase.Verbatim(said), remedyFor(said)}
}

func remedyFor(problem string) phrase.Phrase {
	switch {
	case containsAny(problem, "Unknown option"):
		return phrase.New("Upgrade the bubblewrap package to 0.5 or later.")
	case containsAny(problem, "uid map", "gid map", "namespace", "loopback", "mount proc", "pivot_root", "make / slave", "capset"):
		return phrase.Join(" ", phrase.New(apparmorRemedy), phrase.New(containerRemedy), phrase.New(sysctlRemedy))
	}
	return phrase.New("Check that the workspace and the paths under [sandbox] exist and can be entered; `reasonix doctor` tests the sandbox itself.")
}

// findBwrap searches PATH, less the folders where a command could plant a bwrap:
// this conversation's, and any other project's.
func (l *layout) findBwrap() (string, error) {
	plantable := func(path string) bool {
		return l.ruleFor(path).access == writable || within(path, l.workspace) && l.workspace != "/" || inProject(path)
	}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin") {
		path, err := exec.LookPath(filepath.Join(dir, "bwrap"))
		if err != nil || !filepath.IsAbs(dir) || plantable(dir) || plantable(realPath(dir)) || plantable(realPath(path)) {
			continue
		}
		return realPath(path), nil
	}
	return "", &startError{phrase.New("bwrap was not found on PATH, outside the folders that commands may write to"), phrase.New(installRemedy)}
}

func inProject(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if filepath.Base(path) == "node_modules" || exists(filepath.Join(path, ".git")) || exists(filepath.Join(path, "pyvenv.cfg")) {
			return true
		}
	}
	return false
}

// hideListeners hides the sockets that the host listens on, wherever they are.
// Those in writable folders are taken to be the project's own.
func (l *layout) hideListeners() {
	table, _ := os.ReadFile("/proc/self/net/unix")
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		_, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if path = "/" + path; !ok || seen[path] || l.ruleFor(path).access == hidden {
			continue
		}
		seen[path] = true
		if real := realPath(path); l.ruleFor(real).access != writable && isSocket(real) {
			l.hide(real)
		}
	}
}
