package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the settings, key, sandbox and proxies, and name each fix"}
	flags := cmd.Flags()
	opts := &host.Options{}
	flags.StringVar(&opts.Dir, "dir", "", "the project's `folder` (default: the current one)")
	flags.StringVar(&opts.Model, "model", "", "check this `model` in place of the default one")
	offline := flags.Bool("offline", false, "do not try the key at the provider")
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = withHost(opts, func(ctx context.Context, h *host.Host, args []string) error {
		if len(args) > 0 {
			return cmdline.Usagef("doctor takes only flags, not %q", args[0])
		}
		checks := doctor.Examine(ctx, h, doctor.Options{Model: opts.Model, Offline: *offline})
		ok := !slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Failed })
		if *asJSON {
			printJSON(struct {
				Version string         `json:"version"`
				OK      bool           `json:"ok"`
				Checks  []doctor.Check `json:"checks"`
			}{buildVersion(), ok, checks})
		} else {
			printChecks(checks)
		}
		if !ok {
			return errReported
		}
		return nil
	})
	return cmd
}

func printChecks(checks []doctor.Check) {
	printVersion()
	for _, c := range checks {
		if c.Fix != "" {
			c.Detail += "\nFix: " + c.Fix
		}
		fmt.Printf("%-8s %-14s %s\n", c.Status, c.Name, strings.ReplaceAll(printable(c.Detail), "\n", "\n"+strings.Repeat(" ", 24)))
	}
}
