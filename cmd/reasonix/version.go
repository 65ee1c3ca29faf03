package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"reasonix/cmd/reasonix/internal/notices"
)

// version is set by the Makefile, from git describe.
var version string

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version"}
	licences := cmd.Flags().Bool("licenses", false, "also print the licences of the software and data that Reasonix contains")
	cmd.Run = func(*cobra.Command, []string) {
		if printVersion(); *licences {
			fmt.Print("\n", notices.Text)
		}
	}
	return cmd
}

func printVersion() { fmt.Println("reasonix", buildVersion()) }

// buildVersion falls back on what go install records.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
