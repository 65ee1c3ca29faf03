package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/i18n"
	"reasonix/agent/kept"
	"reasonix/agent/salvage"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/tools/disk/document"
)

// keptWork is the flags of kept.
type keptWork struct {
	options host.Options
	asJSON  bool
}

func keptCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kept", Short: "List, show, restore and erase what was overwritten or removed", Args: cmdline.OnlyCommands}
	k, flags := &keptWork{}, cmd.PersistentFlags()
	flags.StringVar(&k.options.Dir, "dir", "", "list only what was kept in this `folder`")
	flags.BoolVar(&k.asJSON, "json", false, "print JSON")
	cmd.RunE = withHost(&k.options, k.list)
	cmd.AddCommand(
		verb("list", "List what is kept, the latest first (the default)", cobra.NoArgs, &k.options, k.list),
		verb("show ID", "Print what restoring an entry would change", cobra.ExactArgs(1), &k.options, k.show),
		verb("restore ID", "Put an entry back, and keep what that replaces", cobra.ExactArgs(1), &k.options, k.restore),
		verb("erase ID...", "Erase entries for good, without asking", cobra.MinimumNArgs(1), &k.options, k.erase),
	)
	return cmd
}

// keeping makes a command say how to bring back what it overwrites or removes, and how to
// confirm the loss of what cannot be kept.
func keeping(cmd *cobra.Command) *cobra.Command {
	lose := cmd.PersistentFlags().String("lose", "", "go on although this `list` cannot be kept; the refusal gives its name")
	before := cmd.PersistentPreRunE
	cmd.PersistentPreRunE = func(run *cobra.Command, args []string) error {
		run.SetContext(kept.Observed(kept.Confirmed(run.Context(), *lose), func(e kept.Entry) {
			fmt.Fprintln(os.Stderr, printable(e.Remedy().String()))
		}))
		if before == nil {
			return nil
		}
		return before(run, args)
	}
	return cmd
}

// withRemedy adds the flag that confirms a loss to its refusal.
func withRemedy(cmd *cobra.Command, err error) error {
	if refused, ok := errors.AsType[*kept.UnkeptError](err); ok && cmd.Flag("lose") != nil {
		return fmt.Errorf("%w\nTo go on all the same, add --lose %s", err, refused.Token())
	}
	return err
}

func (k *keptWork) list(_ context.Context, h *host.Host, _ []string) error {
	entries, problems := h.Home.Kept.List()
	for _, problem := range problems {
		warn("%v", problem)
	}
	entries = slices.DeleteFunc(entries, func(e kept.Entry) bool { return k.options.Dir != "" && e.Workspace != h.Dir })
	switch {
	case k.asJSON:
		printJSON(map[string][]salvage.Summary{"kept": salvage.Summaries(entries...)})
	case len(entries) == 0:
		fmt.Fprintln(os.Stderr, "Nothing is kept.")
	default:
		rows := [][]string{{"ID", "WHEN", "SIZE", "WHY", "WHAT"}}
		for _, e := range entries {
			what := strings.Join(slices.Concat(e.Refs, e.Paths), ", ")
			rows = append(rows, []string{e.ID, localTime(e.At.UnixMilli()), i18n.Size(e.Size), document.OneLine(e.Why.String()), document.Clip(document.OneLine(what), 80)})
		}
		printTable("llrll", rows)
	}
	return nil
}

func (k *keptWork) show(ctx context.Context, h *host.Host, args []string) error {
	shown, err := salvage.Show(ctx, h.Shared, args[0])
	if err != nil {
		return err
	}
	d := shown.Detail()
	if k.asJSON {
		printJSON(d)
		return nil
	}
	facts := [][]string{{"Why", d.Reason}, {"When", localTime(d.At)}, {"Until", localTime(d.Expires)}, {"Workspace", d.Workspace}, {"Conversation", d.Conversation}, {"Refs", strings.Join(d.Refs, ", ")}}
	printTable("ll", slices.DeleteFunc(facts, func(row []string) bool { return row[1] == "" }))
	text := "\n" + shown.Promise().String() + "\n"
	for _, f := range d.Files {
		text += fmt.Sprintf("\n%s\n%s", strings.TrimSpace(fmt.Sprintf("%s (%s) %s", literal(f.Path), f.Effect, f.Remark)), f.Diff)
	}
	if d.Unlisted > 0 {
		text += fmt.Sprintf("\nFiles kept and not listed: %d.\n", d.Unlisted)
	}
	return printDocument(text)
}

func (k *keptWork) restore(ctx context.Context, h *host.Host, args []string) error {
	done, err := salvage.Restore(ctx, h.Shared, args[0])
	switch {
	case err != nil:
		return err
	case k.asJSON:
		printJSON(done.Outcome())
	case done.Folder != "":
		fmt.Printf("%s\nThe files are in %s.\n", printable(salvage.Brought(done.Entry).String()), literal(done.Folder))
	default:
		fmt.Println(printable(salvage.Brought(done.Entry).String()))
	}
	return nil
}

func (k *keptWork) erase(ctx context.Context, h *host.Host, ids []string) error {
	err := h.Home.Kept.Erase(ctx, ids...)
	if err == nil {
		fmt.Println("Erased", printable(strings.Join(ids, ", ")))
	}
	return err
}
