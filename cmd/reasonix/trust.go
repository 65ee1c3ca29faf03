package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/workspace"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/prompt"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trust", Short: "Review and accept a project's settings, hooks and MCP servers"}
	flags := cmd.Flags()
	opts := &host.Options{}
	flags.StringVar(&opts.Dir, "dir", "", "the project's `folder` (default: the current one)")
	yes := flags.BoolP("yes", "y", false, "accept everything that is shown, without asking")
	list := flags.Bool("list", false, "only show what waits")
	asJSON := flags.Bool("json", false, "only show what waits, as JSON")
	cmd.RunE = withHost(opts, func(ctx context.Context, h *host.Host, args []string) error {
		switch {
		case len(args) > 0:
			return cmdline.Usagef("trust takes only flags, not %q; name the project with --dir", args[0])
		case *yes && (*list || *asJSON):
			return cmdline.Usagef("--list and --json accept nothing, so they do not go with --yes")
		}
		waiting, err := h.Workspace("").Untrusted(h.Catalog.Worktrees)
		switch {
		case err != nil:
			return err
		case *asJSON:
			printJSON(map[string][]workspace.Untrusted{"waiting": waiting})
		case len(waiting) == 0:
			fmt.Printf("Nothing waits for acceptance in %s.\n", literal(h.Dir))
		case *list:
			for _, item := range waiting {
				showUntrusted(item)
			}
		default:
			return reviewUntrusted(ctx, h, *yes)
		}
		return nil
	})
	return cmd
}

// reviewUntrusted asks about each thing once. It lists them afresh each time,
// since accepting a project uncovers what its files ask for.
func reviewUntrusted(ctx context.Context, h *host.Host, yes bool) error {
	asker, asked := prompt.New(os.Stdin, os.Stdout), map[string]bool{}
	for {
		waiting, err := h.Workspace("").Untrusted(h.Catalog.Worktrees)
		if err != nil {
			return err
		}
		next := slices.IndexFunc(waiting, func(item workspace.Untrusted) bool { return !asked[item.Fingerprint] })
		if next < 0 && len(waiting) > 0 {
			return fmt.Errorf("still waiting: %d; answer y to accept one, or pass --yes to accept all", len(waiting))
		}
		if next < 0 {
			return nil
		}
		item, accepted := waiting[next], yes
		asked[item.Fingerprint] = true
		if showUntrusted(item); !yes {
			if accepted, err = asker.Confirm(ctx, "Accept it?"); err != nil {
				return err
			}
		}
		if accepted {
			if err := h.Home.Accept(item.Fingerprint); err != nil {
				return err
			}
			fmt.Print("Accepted. It applies from the next turn.\n\n")
		}
	}
}

func showUntrusted(item workspace.Untrusted) {
	fmt.Printf("The %s %s in %s\n  What: %s\n", item.Kind, literal(item.Name), literal(item.File), literal(item.Description))
	if item.Kind == "setting" {
		fmt.Println("  Why:  a project's files may not loosen your settings without your word")
	} else if item.Confined {
		fmt.Println("  Why:  it is held to the sandbox with no secrets; once accepted, it runs as you")
	} else {
		fmt.Println("  Why:  it runs outside the sandbox, and it appeared or changed while the agent could write there")
	}
	for _, file := range item.Changed {
		fmt.Println("  Read first:", literal(file))
	}
}

// literal spells out line ends and invisible characters, so that what a person
// accepts cannot hide a part of itself or pose as another entry.
func literal(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
