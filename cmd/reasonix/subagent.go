package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/settings"
	"reasonix/agent/workspace/skills"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk"
)

// profiles is the flags of subagent.
type profiles struct {
	options *host.Options
	flags   *pflag.FlagSet
	out     report
	// given holds the fields of a profile that flags set.
	given      skills.Skill
	promptFile string
	yes        bool
}

func subagentCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "subagent", Short: "Manage subagent profiles, and run one on a task", Args: cmdline.OnlyCommands}
	flags := cmd.PersistentFlags()
	s := &profiles{options: hostFlags(flags), flags: flags}
	flags.StringVar(&s.given.Description, "description", "", "when to use the profile, as `text`")
	flags.StringVar(&s.given.Body, "prompt", "", "the profile's instructions, as `text`")
	flags.StringVar(&s.promptFile, "prompt-file", "", "read the instructions from this `file`, or with - from standard input")
	flags.StringVar((*string)(&s.given.Scope), "scope", string(skills.Project), "`where` to create it: project or global")
	flags.StringSliceVar(&s.given.Tools, "tools", nil, "the only `tools` that it gets, with commas between")
	flags.BoolVar(&s.given.ReadOnly, "read-only", false, "let it change nothing")
	flags.StringVar(&s.given.Color, "color", "", "a colour's `name`, kept for other programs")
	flags.BoolVar(&s.yes, "yes", false, "confirm a deletion")
	flags.IntVar(&s.options.MaxSteps, "max-steps", 0, "stop after this `number` of requests")
	s.out.define(flags)
	cmd.RunE = withHost(s.options, s.list)
	cmd.AddCommand(
		verb("list", "List the profiles (the default)", cobra.NoArgs, s.options, s.list),
		verb("create NAME", "Write a new profile", cobra.ExactArgs(1), s.options, s.create),
		verb("edit NAME", "Change the fields that flags give", cobra.ExactArgs(1), s.options, s.edit),
		verb("delete NAME", "Delete a profile, with --yes", cobra.ExactArgs(1), s.options, s.delete),
		verb("try NAME TASK", "Give a profile a task, read-only", cobra.MinimumNArgs(1), s.options, s.run(true)),
		verb("run NAME TASK", "Give a profile a task", cobra.MinimumNArgs(1), s.options, s.run(false)),
	)
	return cmd
}

func (s *profiles) list(_ context.Context, h *host.Host, _ []string) error {
	setup, err := h.Workspace("").Setup()
	if err != nil {
		return err
	}
	catalog := setup.Skills()
	for _, problem := range catalog.Problems {
		warn("%s", problem)
	}
	rows := [][]string{{"NAME", "SCOPE", "ACCESS", "DESCRIPTION"}}
	for _, profile := range catalog.Profiles() {
		access := "as its parent"
		if profile.ReadOnly {
			access = "read-only"
		}
		rows = append(rows, []string{profile.Name, string(profile.Scope), access, profile.Description})
	}
	printTable("llll", rows)
	return nil
}

func (s *profiles) create(_ context.Context, h *host.Host, args []string) error {
	if err := s.readPrompt(); err != nil {
		return err
	}
	profile := skills.Skill{Name: args[0], Scope: s.given.Scope}
	s.apply(&profile)
	path, err := settings.CreateProfile(h.Workspace(""), profile)
	if err == nil {
		fmt.Println("Created", printable(path))
	}
	return err
}

func (s *profiles) edit(ctx context.Context, h *host.Host, args []string) error {
	if err := s.readPrompt(); err != nil {
		return err
	}
	return settings.EditProfile(ctx, h.Workspace(""), args[0], s.apply)
}

func (s *profiles) delete(ctx context.Context, h *host.Host, args []string) error {
	if !s.yes {
		return cmdline.Usagef("add --yes to delete %s", args[0])
	}
	return settings.DeleteProfile(ctx, h.Workspace(""), args[0])
}

func (s *profiles) readPrompt() (err error) {
	switch {
	case s.promptFile != "" && s.given.Body != "":
		return cmdline.Usagef("give --prompt or --prompt-file, not both")
	case s.promptFile == "-":
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, conversation.MaxMessage))
		s.given.Body = string(piped)
	case s.promptFile != "":
		s.given.Body, err = disk.ReadText(s.promptFile)
	}
	return err
}

// apply sets the fields whose flags were given, and leaves the rest.
func (s *profiles) apply(profile *skills.Skill) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		switch flag.Name {
		case "description":
			profile.Description = s.given.Description
		case "prompt", "prompt-file":
			profile.Body = s.given.Body
		case "model":
			profile.Model = s.options.Model
		case "effort":
			profile.Effort = s.options.Effort
		case "tools":
			profile.Tools = s.given.Tools
		case "read-only":
			profile.ReadOnly = s.given.ReadOnly
		case "color":
			profile.Color = s.given.Color
		}
	})
}

func (s *profiles) run(readOnly bool) hostBody {
	return func(ctx context.Context, h *host.Host, args []string) error {
		if err := s.out.check(); err != nil {
			return err
		}
		task, err := readTask(args[1:])
		if err != nil {
			return err
		}
		c, err := h.Create(conversation.New{})
		if err != nil {
			return err
		}
		defer c.Release()
		return s.out.finish(s.out.follow(ctx, c, func() (conversation.Receipt, error) { return c.Delegate(ctx, args[0], task, readOnly) }))
	}
}
