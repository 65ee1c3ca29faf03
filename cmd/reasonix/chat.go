package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/tui"
)

// pickFromList is the value of a --resume that names no conversation.
const pickFromList = "pick"

// chatCommand is the root: it runs when no other is named.
func chatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reasonix", Short: "Chat in this terminal",
		Long: "Reasonix is a self-hosted coding agent. Without a command, it chats in this terminal.",
	}
	var resume resumeFlags
	flags := cmd.Flags()
	opts := hostFlags(flags)
	resume.define(flags)
	// A flag whose value is optional takes none after a space, so that id is an argument.
	flags.Lookup("resume").NoOptDefVal = pickFromList
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if resume.id == pickFromList && len(args) == 1 {
			return nil
		}
		return cmdline.OnlyCommands(cmd, args)
	}
	opts.Interactive = true
	chat := withHost(opts, func(ctx context.Context, h *host.Host, args []string) error {
		resume := resume // Args reads the flag again.
		if len(args) > 0 {
			resume.id = args[0]
		}
		pick := resume.id == pickFromList
		if pick {
			resume.id = ""
		}
		if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" {
			return cmdline.Usagef("the chat needs a terminal; use `reasonix run TASK` in a script or a pipe, or `reasonix serve` for the web page")
		}
		// A closed window ends the turn in order, as a signal does.
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
		if err := needModel(ctx, h, opts, resume); err != nil {
			return err
		}
		id, err := tui.Run(ctx, h, pick, func() (*conversation.Conversation, error) { return resume.open(h, opts) })
		if id != "" {
			fmt.Printf("Carry on with: reasonix --resume %s\n", id)
		}
		return err
	})
	version := flags.BoolP("version", "v", false, "print the version")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *version {
			printVersion()
			return nil
		}
		return chat(cmd, args)
	}
	return cmd
}

// needModel starts set-up on a first run. A model that was named, or that a stored
// conversation has, speaks for itself in its first turn.
func needModel(ctx context.Context, h *host.Host, opts *host.Options, resume resumeFlags) error {
	cfg, err := h.Workspace("").Config()
	if err != nil || cfg.Ready() || opts.Model != "" || resume != (resumeFlags{}) {
		return err
	}
	model, err := cfg.ResolveModel("")
	if err != nil {
		return err
	}
	warn("%v", cfg.CheckKey(model))
	fmt.Fprintln(os.Stderr, "Choose a provider to set one up now.")
	return (&firstRun{}).start(ctx, h)
}
