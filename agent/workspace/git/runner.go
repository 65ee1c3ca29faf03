package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

const (
	timeout   = 5 * time.Minute
	maxOutput = 64 << 20
)

// Runner runs git inside a boundary, in its workspace.
type Runner struct {
	Boundary *sandbox.Boundary
	// Lead and Env are options and variables for git itself.
	Lead, Env []string
	// Permit decides about the connections of hooks, where the boundary has a network.
	Permit egress.Permit
}

// Writing returns a runner with a boundary of its own, in which only some folders can be changed.
func (g Runner) Writing(dirs ...string) Runner {
	g.Boundary = derive(g.Boundary, g.Boundary.Workspace, dirs...)
	return g
}

// Line is Run for a short answer.
func (g Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Run(ctx, "", args...)
	return strings.TrimSpace(out), err
}

// Run runs git with input and returns its output, also if it fails. Settings may
// come first, each as "-c" and a value.
func (g Runner) Run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, stderr := &capped{room: maxOutput}, &capped{room: 1 << 20}
	err := g.Stream(ctx, input, stdout, stderr, args...)
	name := args[Subcommand(args)]
	if Failed(err) {
		said := strings.TrimSpace(cmp.Or(stderr.kept.String(), stdout.kept.String()))
		return stdout.kept.String(), fmt.Errorf("git %s: %s (%w)", name, document.Clip(said, 4000), err)
	} else if err != nil {
		return "", fmt.Errorf("git %s: %w", name, err)
	} else if stdout.room < 0 {
		return "", phrase.Errorf("git %s: over %d MB of output; add what is generated to .gitignore", name, maxOutput>>20)
	}
	return stdout.kept.String(), nil
}

// Stream runs git for as long as it takes.
func (g Runner) Stream(ctx context.Context, input string, stdout, stderr io.Writer, args ...string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return phrase.Errorf("git is not installed; install it to use this (%w)", err)
	}
	// In the sandbox other worktrees seem to be gone, and gc would forget them.
	argv := slices.Concat([]string{git}, g.Lead, []string{"--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "color.ui=false", "-c", "log.showSignature=false", "-c", "submodule.recurse=false"}, g.looking(), args)
	env := g.Env
	if env != nil && g.Boundary.ConfinesCommands() {
		// Some are a command's, and in Cmd.Env they would also steer what builds the sandbox.
		argv, env = slices.Concat([]string{"/usr/bin/env"}, env, argv), nil
	}
	cmd, err := g.Boundary.Command(ctx, argv[0], argv[1:]...)
	if err != nil {
		return err
	}
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Env, courier.Redirects), env, []string{"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true"})
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Permit = strings.NewReader(input), stdout, stderr, g.Permit
	return cmd.Run()
}

// looking gives Git LFS a scratch store where nothing is writable. It stores every file that git
// so much as compares, and git fails with it. On Linux each command has a /dev/shm of its own.
func (g Runner) looking() []string {
	if runtime.GOOS != "linux" || len(g.Boundary.Writable) > 0 || !g.Boundary.ConfinesCommands() {
		return nil
	}
	return []string{"-c", "lfs.storage=/dev/shm/lfs"}
}

// Failed reports whether an error is that of a program that ran.
func Failed(err error) bool {
	_, ok := errors.AsType[*sandbox.ExitError](err)
	return ok
}

// Subcommand returns the index of the first of git's arguments that is not for git itself.
func Subcommand(args []string) (at int) {
	for ; at < len(args) && strings.HasPrefix(args[at], "-"); at++ {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, args[at]) {
			at++
		}
	}
	return min(at, len(args))
}

// capped keeps output while there is room, which is negative afterwards.
type capped struct {
	kept bytes.Buffer
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room >= 0 {
		c.kept.Write(p)
	}
	return len(p), nil
}
