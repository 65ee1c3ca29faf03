// Package courier does the part of git's work that needs the user's credentials: transport
// and signing. It is the only place where git runs outside the sandbox, and so it never runs
// in a repository that the agent can write to. It works in a Satchel, which has the
// repository's objects, and neither its hooks nor the programs that its config names.
package courier

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/sandbox"
)

// Person runs programs as the user.
type Person struct {
	// Dir is a folder for the courier's own files, out of tools' reach.
	Dir string
	// Boundary is where the agent can write. No program is taken from there.
	Boundary *sandbox.Boundary
	// Ask puts a question to the user. It is nil if nobody can answer.
	Ask func(context.Context, Question) (string, error)
	// Progress, if set, gets what the programs report as they go.
	Progress io.Writer
}

// Run is one run of a program.
type Run struct {
	// Dir is the courier's own folder unless it is set.
	Dir, Input string
	Env        []string
	// Asks is set if the program may need a password. Loud sends its messages to Progress.
	Asks, Loud bool
}

// Has reports whether a program is installed.
func (p Person) Has(program string) bool { return find(p.path(), program) != "" }

// Output runs a program and returns what it printed, also if it fails.
func (p Person) Output(ctx context.Context, how Run, program string, args ...string) (string, error) {
	path := p.path()
	found := find(path, program)
	if found == "" {
		return "", phrase.Errorf("%s is not installed; install it to use this", program)
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return "", disk.Explain(err)
	}
	cmd, err := (&sandbox.Boundary{Unconfined: true, Workspace: p.Dir, SecretEnv: p.Boundary.SecretEnv}).Command(ctx, found, args...)
	if err != nil {
		return "", err
	}
	if how.Dir != "" {
		cmd.Dir = how.Dir
	}
	// The ceiling keeps git from a repository of dot files above the courier's folder.
	cmd.Env = append(slices.DeleteFunc(cmd.Env, Redirects), "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(p.Dir),
		"PATH="+strings.Join(path, string(filepath.ListSeparator)))
	if how.Asks && p.Ask != nil {
		env, stop, err := p.listen(ctx)
		if err != nil {
			return "", err
		}
		defer stop()
		cmd.Env = append(cmd.Env, env...)
	}
	var stdout bytes.Buffer
	var stderr Tail
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Env, how.Env...), strings.NewReader(how.Input), &stdout, &stderr
	if how.Loud && p.Progress != nil {
		cmd.Stderr = io.MultiWriter(&stderr, p.Progress)
	}
	err = cmd.Run()
	if _, failed := errors.AsType[*sandbox.ExitError](err); failed {
		err = fmt.Errorf("%s: %s (%w)", program, document.Clip(stderr.String(), 4000), err)
	}
	return stdout.String(), err
}

func (p Person) git(ctx context.Context, how Run, args ...string) (string, error) {
	fixed := []string{"--no-pager", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.ext.allow=never", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "color.ui=false"}
	return p.Output(ctx, how, "git", append(fixed, args...)...)
}

// path is the user's PATH, less the folders where a command could plant a program.
func (p Person) path() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || p.Boundary.Plantable(dir)
	})
}

func find(path []string, program string) string {
	for _, dir := range path {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return found
		}
	}
	return ""
}

// Redirects picks the variables that would aim git at another repository, as they
// do when Reasonix is started from a git hook.
func Redirects(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"}, name)
}

// Install keeps a script in a folder of the courier's, and returns its path.
func Install(dir, name, script string) (string, error) {
	file := filepath.Join(dir, name)
	if old, _ := os.ReadFile(file); string(old) == script {
		return file, nil
	}
	return file, disk.Replace(file, []byte(script), 0o700)
}
