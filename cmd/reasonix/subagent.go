package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"reasonix/agent/host"
	"reasonix/agent/workspace/skills"
	"reasonix/tools/disk"
)

func init() {
	register(subcommand{
		name: "subagent", summary: "Manage subagent profiles, and run one on a task",
		usage: "list | create NAME | edit NAME | delete NAME | try NAME TASK | run NAME TASK",
		verbs: []string{"list", "create", "edit", "delete", "try", "run"}, define: defineSubagent,
	})
}

// subagentCommand is the flags of subagent, and the host that it works on.
type subagentCommand struct {
	host    *host.Host
	options *host.Options
	flags   *pflag.FlagSet
	out     report
	// given holds the fields of a profile that flags set.
	given      skills.Skill
	promptFile string
	yes        bool
}

func defineSubagent(flags *pflag.FlagSet) action {
	s := &subagentCommand{options: hostFlags(flags), flags: flags}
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
	return withHost(s.options, func(ctx context.Context, h *host.Host, args []string) error {
		s.host = h
		if len(args) == 0 {
			return s.list()
		}
		switch verb, args := args[0], args[1:]; {
		case verb == "list" && len(args) == 0:
			return s.list()
		case verb == "create" && len(args) == 1:
			return s.create(args[0])
		case verb == "edit" && len(args) == 1:
			return s.edit(args[0])
		case verb == "delete" && len(args) == 1 && !s.yes:
			return usagef("add --yes to delete %s", args[0])
		case verb == "delete" && len(args) == 1:
			return h.DeleteProfile("", args[0])
		case (verb == "try" || verb == "run") && len(args) > 0:
			return s.run(ctx, args[0], args[1:], verb == "try")
		}
		return usagef("give list, create NAME, edit NAME, delete NAME, try NAME TASK or run NAME TASK")
	})
}

func (s *subagentCommand) list() error {
	catalog, err := s.host.Skills("")
	if err != nil {
		return err
	}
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

func (s *subagentCommand) create(name string) error {
	if err := s.readPrompt(); err != nil {
		return err
	}
	profile := skills.Skill{Name: name, Scope: s.given.Scope}
	s.apply(&profile)
	path, err := s.host.CreateProfile("", profile)
	if err == nil {
		fmt.Println("Created", printable(path))
	}
	return err
}

func (s *subagentCommand) edit(name string) error {
	if err := s.readPrompt(); err != nil {
		return err
	}
	return s.host.EditProfile("", name, s.apply)
}

func (s *subagentCommand) readPrompt() (err error) {
	switch {
	case s.promptFile != "" && s.given.Body != "":
		return usagef("give --prompt or --prompt-file, not both")
	case s.promptFile == "-":
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, host.MaxMessage))
		s.given.Body = string(piped)
	case s.promptFile != "":
		s.given.Body, err = disk.ReadText(s.promptFile)
	}
	return err
}

// apply sets the fields whose flags were given, and leaves the rest.
func (s *subagentCommand) apply(profile *skills.Skill) {
	s.flags.Visit(func(flag *pflag.Flag) {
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

func (s *subagentCommand) run(ctx context.Context, name string, words []string, readOnly bool) error {
	if err := s.out.check(); err != nil {
		return err
	}
	task, err := readTask(words)
	if err != nil {
		return err
	}
	c, err := s.host.Create(host.New{})
	if err != nil {
		return err
	}
	defer c.Release()
	return s.out.finish(s.out.follow(ctx, c, func() (host.Receipt, error) { return c.Delegate(ctx, name, task, readOnly) }))
}
