// Reasonix is a self-hosted coding agent. Each subcommand has a file of its own
// here and a row in commands.go; this is the only package that prints or exits.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"reasonix/agent/workspace/npm"
	"reasonix/cmd/reasonix/internal/cmdline"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported ends a subcommand that has itself said why it failed.
var errReported = errors.New("failed")

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal ends the work in order too, unless nohup says otherwise.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal asks for an orderly end, and a second one is fatal.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, npm.Arguments(os.Args[1:])))
}

func execute(ctx context.Context, args []string) int {
	root := commands()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		// Cobra answers --help without a look at the words before it.
		err = cmdline.Unknown(cmd)
	}
	switch call := cmd.CommandPath(); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, cmdline.ErrUsage):
		fmt.Fprintf(os.Stderr, "%s: %s\nSee `%[1]s --help`.\n", call, printable(err.Error()))
		return exitUsage
	case err != errReported:
		fmt.Fprintf(os.Stderr, "%s: %s\n", call, printable(withRemedy(cmd, err).Error()))
	}
	return exitFailed
}
