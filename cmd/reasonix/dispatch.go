package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// subcommand is one word after "reasonix". The one with no name runs without any.
type subcommand struct {
	name    string
	aliases []string
	// usage shows the arguments that are not flags.
	usage, summary string
	// verbs are the words that may follow the name, for shell completion.
	verbs []string
	// define declares the flags, and returns what runs once they are parsed.
	define func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, args []string) error

var subcommands []subcommand

// register adds a subcommand. Call it from init.
func register(c subcommand) { subcommands = append(subcommands, c) }

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported ends a subcommand that has itself said why it failed.
var errReported = errors.New("failed")

func dispatch(ctx context.Context, args []string) int {
	name := ""
	switch {
	case len(args) == 0:
	case args[0] == "help" && len(args) > 1:
		name, args = args[1], []string{"--help"}
	case args[0] == "help", args[0] == "--help", args[0] == "-h":
		printOverview()
		return 0
	case args[0] == "--version", args[0] == "-v":
		name, args = "version", nil
	case !strings.HasPrefix(args[0], "-"):
		name, args = args[0], args[1:]
	// Scripts and editors that were set up for the npm package use these two forms.
	case args[0] == "--acp":
		name, args = "acp", args[1:]
	case slices.Contains(args, "-p"), slices.Contains(args, "--print"):
		name = "run"
	}
	i := slices.IndexFunc(subcommands, func(c subcommand) bool { return c.name == name || slices.Contains(c.aliases, name) })
	if i < 0 {
		fmt.Fprintf(os.Stderr, "reasonix: there is no command %q; `reasonix help` lists them, and `reasonix run TASK` runs a task\n", name)
		return exitUsage
	}
	return subcommands[i].execute(ctx, args)
}

func (c subcommand) execute(ctx context.Context, args []string) int {
	call := strings.TrimSpace("reasonix " + c.name)
	flags := pflag.NewFlagSet(call, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	run := c.define(flags)
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Printf("%s.\n\nUsage: %s [flags] %s\n\n%s", c.summary, call, c.usage, flags.FlagUsages())
		return 0
	}
	if err != nil {
		err = usageError{err}
	} else if err = run(ctx, flags.Args()); err == nil {
		return 0
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(os.Stderr, "%s: %s\nSee `%s --help`.\n", call, printable(err.Error()), call)
		return exitUsage
	}
	if err != errReported {
		fmt.Fprintf(os.Stderr, "%s: %s\n", call, printable(err.Error()))
	}
	return exitFailed
}

func printOverview() {
	fmt.Print("Reasonix is a self-hosted coding agent.\n\nUsage: reasonix [command] [flags]\n\n")
	for _, c := range slices.SortedFunc(slices.Values(subcommands), func(a, b subcommand) int { return strings.Compare(a.name, b.name) }) {
		name := c.name
		if name == "" {
			name = "(none)"
		}
		fmt.Printf("  %-11s %s\n", name, c.summary)
	}
	fmt.Print("\n`reasonix help COMMAND` shows a command's flags.\n")
}
