package main

import (
	"github.com/spf13/cobra"

	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/mcpcli"
)

// commands is the whole command line.
func commands() *cobra.Command {
	root := chatCommand()
	root.AddCommand(
		acpCommand(),
		completionCommand(),
		diffCommand(),
		doctorCommand(),
		keeping(keptCommand()),
		keeping(mcpcli.Command(buildVersion())),
		remoteCommand(),
		replayCommand(),
		runCommand(),
		serveCommand(),
		keeping(sessionCommand()),
		keeping(setupCommand()),
		statsCommand(),
		keeping(subagentCommand()),
		trustCommand(),
		updateCommand(),
		versionCommand(),
	)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(cmdline.FlagError)
	// Opened from Windows Explorer, the program is a chat like any other.
	cobra.MousetrapHelpText = ""

	// Left alone, cobra takes a command that does not exist for the root.
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmdline.Unknown(cmd) == nil {
			help(cmd, args)
		}
	})
	root.InitDefaultHelpCmd()
	helpCommand, _, _ := root.Find([]string{"help"})
	helpCommand.Args = func(_ *cobra.Command, args []string) error {
		if found, _, _ := root.Find(args); found != root {
			return nil
		}
		return cmdline.OnlyCommands(root, args)
	}
	walk(root, func(cmd *cobra.Command) {
		cmd.Flags().SortFlags, cmd.PersistentFlags().SortFlags = false, false
		completeFlags(cmd)
	})
	return root
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
}
