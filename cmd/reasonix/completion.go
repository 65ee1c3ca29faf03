package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"reasonix/agent/workspace/permission"
	"reasonix/cmd/reasonix/internal/completion"
	"reasonix/providers"
)

func init() {
	register(subcommand{
		name: "completion", usage: strings.Join(completion.Shells, "|"), summary: "Print a shell's completion script", verbs: completion.Shells,
		define: func(*pflag.FlagSet) action {
			return func(_ context.Context, args []string) error {
				if len(args) != 1 || !slices.Contains(completion.Shells, strings.ToLower(args[0])) {
					return usagef("name one shell: %s", strings.Join(completion.Shells, ", "))
				}
				return printDocument(completion.Script(strings.ToLower(args[0]), commandLine()))
			}
		},
	})
}

// commandLine describes every subcommand, once under each of its names. The first
// is the one with no name, whose verbs are the others.
func commandLine() []completion.Command {
	all := []completion.Command{{}, {Name: "help", Summary: "Show a command's flags"}}
	for _, c := range subcommands {
		if c.name == "" {
			all[0].Flags = c.flags()
			continue
		}
		for _, name := range append([]string{c.name}, c.aliases...) {
			all = append(all, completion.Command{Name: name, Summary: c.summary, Verbs: c.verbs, Flags: c.flags()})
			all[1].Verbs = append(all[1].Verbs, name)
		}
	}
	all[0].Verbs = append([]string{"help"}, all[1].Verbs...)
	return all
}

func (c subcommand) flags() (flags []completion.Flag) {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	c.define(set)
	set.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			value, usage := pflag.UnquoteUsage(f)
			flags = append(flags, completion.Flag{Name: f.Name, Usage: usage, Value: value, Choices: flagChoices(f.Name)})
		}
	})
	return append(flags, completion.Flag{Name: "help", Usage: "show the flags"})
}

// flagChoices lists the values of the flags that take only a few.
func flagChoices(name string) (choices []string) {
	switch name {
	case "permission-mode":
		for _, preset := range permission.Presets() {
			choices = append(choices, string(preset))
		}
	case "effort":
		return append([]string{"auto"}, providers.Efforts...)
	case "provider":
		return append(vendorNames(), "other")
	case "period":
		return statsPeriods
	case "output-format":
		return []string{"text", "json", "stream-json"}
	case "auth":
		return []string{"token", "password", "none"}
	}
	return choices
}
