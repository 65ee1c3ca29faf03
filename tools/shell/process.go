package shell

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"reasonix/tools/sandbox"
)

// unattended keeps programs from waiting for a person, and their messages in English.
var unattended = []string{
	"TERM=dumb", "NO_COLOR=1", "LANGUAGE=en", "PYTHONUNBUFFERED=1",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	"DEBIAN_FRONTEND=noninteractive",
}

// maxArgument stays clear of the 128 KB that Linux allows one argument.
const maxArgument = 100_000

// fromStdin runs a script that arrives on standard input. The dot saves its last
// line ends from being trimmed.
const fromStdin = `_script=$(cat; echo .); exec </dev/null; eval "unset _script; ${_script%.}"`

func start(ctx context.Context, b *sandbox.Boundary, command string, way exits, out *output) (*sandbox.Cmd, error) {
	shell, err := sandbox.Shell()
	if err != nil {
		return nil, err
	}
	script := command
	// Windows has no argument list, only a line that each program splits its own way.
	if len(command) > maxArgument || runtime.GOOS == "windows" {
		script = fromStdin
	}
	cmd, err := b.Command(ctx, shell, "-c", "--", script)
	if err != nil {
		return nil, err
	}
	if script != command {
		cmd.Stdin = strings.NewReader(command)
	}
	cmd.Env = append(cmd.Env, unattended...)
	cmd.Stdout, cmd.Stderr, cmd.Lasting, cmd.Permit, cmd.Desk = out, out, out.job, way.permit, way.desk
	return cmd, cmd.Start()
}

// wait returns the exit code as a shell would give it, or -1 and an error.
func wait(cmd *sandbox.Cmd, out *output) (int, error) {
	defer out.close()
	err := cmd.Wait()
	for _, name := range cmd.Reverted {
		fmt.Fprintf(out, "\n[The sandbox undid a change to %s: git hooks and config are read-only.]\n", name)
	}
	if limit := cmd.Overrun(); limit > 0 {
		fmt.Fprintf(out, "\n[The sandbox ended the command: it had more than %d processes and threads.]\n", limit)
	}
	if path := cmd.Exposed(); path != "" {
		fmt.Fprintf(out, "\n[The sandbox ended the command: %s was replaced from outside, and could not be put out of its reach again. Run it anew.]\n", path)
	}
	if exit, ok := errors.AsType[*sandbox.ExitError](err); ok {
		if exit.Signaled() {
			return 128 + int(exit.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	if err != nil {
		return -1, err
	}
	return 0, nil
}
