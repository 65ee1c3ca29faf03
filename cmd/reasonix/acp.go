package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/server/acp"
)

func acpCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "acp", Short: "Serve an editor with the Agent Client Protocol on standard input and output"}
	opts := hostFlags(cmd.Flags())
	opts.Interactive = true
	setup := cmd.Flags().Bool(acp.SetupFlag, false, "run setup instead, as an editor does to add a key")
	cmd.RunE = withHost(opts, func(ctx context.Context, h *host.Host, args []string) error {
		if len(args) > 0 {
			return cmdline.Usagef("there are no arguments, but got %q; the editor names each session's folder", args[0])
		}
		if *setup {
			return (&firstRun{}).start(ctx, h)
		}
		return acp.Serve(ctx, h, opts.Version, os.Stdin, os.Stdout)
	})
	return cmd
}
