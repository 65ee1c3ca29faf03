// Package cmdline tells a wrong command line from a command that failed, and words
// what is wrong with it.
package cmdline

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/tools/spelling"
)

// ErrUsage matches every mistake on the command line.
var ErrUsage = errors.New("the command line is wrong")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

// Usagef describes a mistake on the command line.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Takes refuses the arguments that count does, by showing the command's form. They
// are not repeated, for one may be a key.
func Takes(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) != nil {
			return Usagef("the form is: %s", cmd.UseLine())
		}
		return nil
	}
}

// OnlyCommands is for a command that takes no argument but one of its subcommands.
// Those are gone by the time that it looks.
func OnlyCommands(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case args[0] == "help":
		return pflag.ErrHelp
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(append(names, sub.Name()), sub.Aliases...)
	}
	hint := suggest(args[0], names)
	if hint == "" && !cmd.HasParent() {
		hint = "; `reasonix run TASK` runs a task"
	}
	return Usagef("there is no command %q%s", args[0], hint)
}

// FlagError is for flags that cannot be parsed.
func FlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return Usagef("%w", err)
	}
	// The flag may be a good one of a misspelt command.
	if err := Unknown(cmd); err != nil {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = letters
	}
	return Usagef("%w%s", err, suggest("--"+typed, names))
}

// Unknown refuses a subcommand that cmd does not have, among the words parsed so far.
func Unknown(cmd *cobra.Command) error {
	if err := cmd.ValidateArgs(cmd.Flags().Args()); cmd.HasSubCommands() && errors.Is(err, ErrUsage) {
		return err
	}
	return nil
}

func suggest(typed string, names []string) string {
	if nearest := spelling.Nearest(typed, names); nearest != "" {
		return fmt.Sprintf("; did you mean %s?", nearest)
	}
	return ""
}
