// Package git runs the server's own git commands: the working tree's changes,
// commits, and the worktrees of conversations.
//
// The agent can make a repository whose config names programs, so each command
// runs in the sandbox, with no more reach than its job needs.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// Errors wrap these.
var (
	ErrNotRepository = refusal.Invalid.Errorf("the workspace is not in a git repository")
	errNothing       = refusal.Conflict.Errorf("there are no changes")
)

const (
	timeout   = 5 * time.Minute // long enough for a pre-commit hook
	maxOutput = 64 << 20
)

// Repo is the repository that a workspace lies in.
type Repo struct {
	boundary       *sandbox.Boundary
	workspace, top string
	// lead and env are options and variables for git itself.
	lead, env []string
	// permit decides about the connections of hooks, where the boundary has a network.
	permit egress.Permit
}

// Open finds the repository of a boundary's workspace, without running git. Of the
// boundary's limits, those on reading apply. What may be written depends on the
// method, since a person asks for it whatever the preset.
func Open(boundary *sandbox.Boundary) (*Repo, error) {
	workspace, err := filepath.EvalSymlinks(boundary.Workspace)
	if err != nil {
		return nil, err
	}
	top, ok := findTop(workspace)
	if !ok {
		return nil, ErrNotRepository
	}
	return &Repo{boundary: derive(boundary, workspace), workspace: workspace, top: top}, nil
}

// Plumb runs git, without hooks, on the repository whose own folder is the boundary's
// workspace. It can write only there.
func Plumb(ctx context.Context, b *sandbox.Boundary, input string, args ...string) (string, error) {
	r := &Repo{boundary: derive(b, b.Workspace, b.Workspace)}
	return r.run(ctx, input, append([]string{"--git-dir=.", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
}

// derive returns a boundary that reads and reaches what b does.
func derive(b *sandbox.Boundary, workspace string, writable ...string) *sandbox.Boundary {
	return &sandbox.Boundary{
		Unconfined: b.Unconfined, Workspace: workspace, Writable: writable, Hidden: b.Hidden,
		Readable: slices.Concat(b.Readable, b.Writable), Tmp: b.Tmp, Cache: b.Cache, SecretEnv: b.SecretEnv, Secrets: b.Secrets,
		Net: b.Net, Online: b.Online, Hosts: b.Hosts,
	}
}

// Roots returns the top of the working tree that a real path lies in, and of the
// main checkout, which differs in a linked worktree. Outside a repository both are
// dir.
func Roots(dir string) (top, main string) {
	top, ok := findTop(dir)
	if !ok {
		return dir, dir
	}
	// A .git file can name any folder, so that folder must name it in return.
	admin := pointee(filepath.Join(top, ".git"))
	if common := filepath.Dir(filepath.Dir(admin)); filepath.Base(common) == ".git" && pointee(filepath.Join(admin, "gitdir")) == filepath.Join(top, ".git") {
		return top, filepath.Dir(common)
	}
	return top, top
}

// findTop does not ask git, whose answer the repository's config decides.
func findTop(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if entry := filepath.Join(dir, ".git"); exists(filepath.Join(entry, "HEAD")) || pointee(entry) != "" {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// pointee returns the path held by one of the files that link a worktree, or "".
func pointee(file string) string {
	text, err := document.Opener(nil).Read(file)
	target := strings.TrimSpace(strings.TrimPrefix(text, "gitdir:"))
	switch {
	case err != nil || target == "":
		return ""
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Branch returns the current branch, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	return r.line(ctx, "branch", "--show-current")
}

// head returns the current commit, or "" before the first.
func (r *Repo) head(ctx context.Context) (string, error) {
	return r.line(ctx, "rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--")
}

// writing returns the repository with some folders writable.
func (r *Repo) writing(dirs ...string) *Repo {
	other := *r
	other.boundary = derive(r.boundary, r.workspace, dirs...)
	return &other
}

// reading returns the repository with a folder of Reasonix's own in sight.
func (r *Repo) reading(dir string) *Repo {
	other := r.writing(r.boundary.Writable...)
	other.boundary.Readable = append(other.boundary.Readable, dir)
	return other
}

func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, "", args...)
	return strings.TrimSpace(out), err
}

// run runs git with input and returns its output, also if it fails. Settings may
// come first, each as "-c" and a value.
func (r *Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, stderr := &capped{room: maxOutput}, &capped{room: 1 << 20}
	err := r.stream(ctx, input, stdout, stderr, args...)
	name := args[subcommand(args)]
	if failed(err) {
		said := strings.TrimSpace(cmp.Or(stderr.kept.String(), stdout.kept.String()))
		return stdout.kept.String(), fmt.Errorf("git %s: %s (%w)", name, document.Clip(said, 4000), err)
	} else if err != nil {
		return "", fmt.Errorf("git %s: %w", name, err)
	} else if stdout.room < 0 {
		return "", phrase.Errorf("git %s: over %d MB of output; add what is generated to .gitignore", name, maxOutput>>20)
	}
	return stdout.kept.String(), nil
}

// stream runs git for as long as it takes.
func (r *Repo) stream(ctx context.Context, input string, stdout, stderr io.Writer, args ...string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return phrase.Errorf("git is not installed; install it to use this (%w)", err)
	}
	// In the sandbox other worktrees seem to be gone, and gc would forget them.
	argv := slices.Concat([]string{git}, r.lead, []string{"--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "color.ui=false", "-c", "log.showSignature=false", "-c", "submodule.recurse=false"}, args)
	env := r.env
	if env != nil && r.boundary.ConfinesCommands() {
		// Some are a command's, and in Cmd.Env they would also steer what builds the sandbox.
		argv, env = slices.Concat([]string{"/usr/bin/env"}, env, argv), nil
	}
	cmd, err := r.boundary.Command(ctx, argv[0], argv[1:]...)
	if err != nil {
		return err
	}
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Env, courier.Redirects), env, []string{"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true"})
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Permit = strings.NewReader(input), stdout, stderr, r.permit
	return cmd.Run()
}

// failed reports whether an error is that of a program that ran.
func failed(err error) bool {
	_, ok := errors.AsType[*sandbox.ExitError](err)
	return ok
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
