package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/export"
	"reasonix/agent/log/search"
	"reasonix/agent/refusal"
	"reasonix/cmd/reasonix/internal/cmdline"
)

// sessions is the flags of session.
type sessions struct {
	options       host.Options
	format        string
	asJSON, force bool
}

func sessionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "session", Aliases: []string{"sessions"}, Short: "List, search, show, export and delete stored conversations",
		Args: cmdline.OnlyCommands,
	}
	s, flags := &sessions{}, cmd.PersistentFlags()
	flags.StringVar(&s.options.Dir, "dir", "", "list or search only the conversations of this `folder`")
	flags.BoolVar(&s.asJSON, "json", false, "print JSON")
	flags.StringVar(&s.format, "format", "markdown", "the `format` to export: markdown or json")
	flags.BoolVar(&s.force, "force", false, "delete a conversation together with its unmerged worktree")
	cmd.RunE = withHost(&s.options, s.list)
	cmd.AddCommand(
		verb("list", "List the conversations, the latest first (the default)", cobra.NoArgs, &s.options, s.list),
		verb("search WORDS", "Find the conversations that have all the words", cobra.MinimumNArgs(1), &s.options, s.search),
		verb("show ID", "Print a conversation", cobra.ExactArgs(1), &s.options, s.show),
		verb("export ID", "Print a conversation as Markdown or JSON", cobra.ExactArgs(1), &s.options, s.export),
		verb("delete ID...", "Delete conversations, without asking", cobra.MinimumNArgs(1), &s.options, s.delete),
	)
	return cmd
}

func (s *sessions) list(_ context.Context, h *host.Host, _ []string) error {
	list := slices.DeleteFunc(h.Catalog.List(), func(c catalog.Summary) bool { return s.options.Dir != "" && c.Workspace != h.Dir })
	if s.asJSON {
		printJSON(map[string][]catalog.Summary{"sessions": list})
		return nil
	}
	if len(list) == 0 {
		fmt.Fprintln(os.Stderr, "There are no conversations yet.")
		return nil
	}
	rows := [][]string{{"ID", "UPDATED", "MESSAGES", "COST", "WORKSPACE", "TITLE"}}
	for _, c := range list {
		if c.Archived {
			c.Title += " (archived)"
		}
		if c.Problem != "" {
			warn("%s", c.Problem)
			c.Title += " (cannot be opened)"
		}
		rows = append(rows, []string{c.ID, localTime(c.Updated), strconv.Itoa(c.Messages), costCell(c.Totals), c.Workspace, c.Title})
	}
	printTable("llrrll", rows)
	return nil
}

func (s *sessions) search(ctx context.Context, h *host.Host, words []string) error {
	query, workspace := strings.Join(words, " "), ""
	if s.options.Dir != "" {
		workspace = h.Dir
	}
	var told time.Time
	hits := h.Catalog.Search(ctx, workspace, query, func(p search.Progress) {
		if time.Since(told) > 2*time.Second {
			fmt.Fprintf(os.Stderr, "Building the search index: %d of %d conversations\n", p.Done, p.Total)
			told = time.Now()
		}
	})
	if s.asJSON {
		printJSON(map[string][]catalog.Hit{"sessions": hits})
		return nil
	}
	if len(hits) == 0 {
		return errors.New("no conversation has all of those words")
	}
	for _, hit := range hits {
		printTable("lll", [][]string{{hit.ID, localTime(hit.Updated), hit.Title}})
		if hit.Snippet != "" {
			fmt.Println("   ", printable(hit.Snippet))
		}
	}
	return nil
}

func (s *sessions) show(ctx context.Context, h *host.Host, args []string) error {
	if s.asJSON {
		return s.export(ctx, h, args)
	}
	c, events, err := h.Catalog.Read(args[0])
	if err != nil {
		return err
	}
	printTable("ll", [][]string{
		{"Conversation", c.ID}, {"Title", c.Title}, {"Workspace", c.Workspace},
		{"Started", localTime(c.Created)}, {"Updated", localTime(c.Updated)}, {"Usage", describeTotals(c.Totals)},
	})
	return player{}.play(ctx, events)
}

func (s *sessions) export(_ context.Context, h *host.Host, args []string) error {
	if s.asJSON {
		s.format = "json"
	}
	var text strings.Builder
	err := export.Write(&text, h.Catalog, args[0], strings.ToLower(s.format))
	if errors.Is(err, refusal.Invalid) {
		return cmdline.Usagef("%w", err)
	}
	if err != nil {
		return err
	}
	return printDocument(text.String())
}

// delete carries on past a conversation that cannot be deleted.
func (s *sessions) delete(ctx context.Context, h *host.Host, ids []string) error {
	var errs []error
	for _, id := range ids {
		if c, _, err := h.Catalog.Read(id); err == nil && c.Worktree != "" && !s.force {
			errs = append(errs, fmt.Errorf("conversation %s still has the worktree %s; merge it on the page, or delete it too with --force", id, c.Worktree))
		} else if err := h.Delete(ctx, id); err != nil {
			errs = append(errs, err)
		} else {
			fmt.Println("Deleted", printable(id))
		}
	}
	return errors.Join(errs...)
}
