package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/release"
)

func updateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "update", Aliases: []string{"upgrade"}, Short: "Replace this program with the release at update.url"}
	flags := cmd.Flags()
	address := flags.String("url", "", "the release `address`, in place of update.url")
	check := flags.Bool("check", false, "say whether there is a newer release, and install nothing")
	force := flags.Bool("force", false, "install the release even if it is not newer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return cmdline.Usagef("update takes only flags, not %q", args[0])
		}
		latest, err := latestRelease(cmd.Context(), *address)
		if err != nil {
			return err
		}
		current, install := buildVersion(), *force && !*check
		switch order, ordered := release.Compare(latest.Version, current); {
		case install:
		case latest.Version == current || ordered && order == 0:
			fmt.Printf("Reasonix %s is up to date.\n", current)
		case ordered && order < 0:
			fmt.Printf("The release %s is older than this %s, and is installed only with --force.\n", latest.Version, current)
		case *check:
			fmt.Printf("Reasonix %s is available; this is %s.\n", latest.Version, current)
		case !ordered:
			return fmt.Errorf("whether the release %s is newer than this %s cannot be told from the versions; --force installs it", latest.Version, current)
		default:
			install = true
		}
		if !install {
			return nil
		}
		return installRelease(cmd.Context(), latest)
	}
	return cmd
}

// latestRelease takes the address and the key from the user's file alone, never from a project's.
func latestRelease(ctx context.Context, address string) (*release.Release, error) {
	user, err := config.Load(config.Options{})
	if err != nil && address == "" {
		return nil, err
	} else if err != nil {
		user = &config.Config{} // The update may be what mends it.
	}
	if address = cmp.Or(address, user.Update.URL); address == "" {
		return nil, fmt.Errorf("no release address is set, and none is built in; set url under [update] in %s, or pass --url", filepath.Join(user.Home, config.UserFile))
	}
	return release.Latest(ctx, address, cmp.Or(strings.TrimSpace(user.Update.PublicKey), release.PublicKey), release.Target{OS: runtime.GOOS, Arch: runtime.GOARCH})
}

func installRelease(ctx context.Context, latest *release.Release) error {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	if strings.Contains(program, "/Cellar/reasonix/") {
		return errors.New("this copy belongs to Homebrew; run `brew upgrade reasonix`")
	}
	if err := latest.Install(ctx, program); err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	fmt.Printf("Updated %s from %s to %s. A running server keeps the old version until it is restarted.\n", program, buildVersion(), latest.Version)
	return nil
}
