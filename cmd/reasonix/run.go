package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/agent/slash"
	"reasonix/agent/workspace/permission"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/providers/phrase"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run [TASK]", Short: "Run one task unattended; it may come on standard input"}
	flags := cmd.Flags()
	var (
		resume  resumeFlags
		out     report
		allowed []string
	)
	opts := hostFlags(flags)
	resume.define(flags)
	out.define(flags)
	flags.IntVar(&opts.MaxSteps, "max-steps", 0, "stop after this `number` of requests")
	flags.StringArrayVar(&allowed, "allowed-tools", nil, "allow `rules` for this run, such as \"Edit(docs/**),WebFetch\"")
	flags.BoolVar(&out.passing, "no-session", false, "store no conversation; files that it overwrites are still kept")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(); err != nil {
			return err
		}
		if opts.MaxSteps < 0 {
			return cmdline.Usagef("--max-steps cannot be negative")
		}
		if out.passing && resume != (resumeFlags{}) {
			return cmdline.Usagef("--no-session starts afresh, and cannot go with --continue or --resume")
		}
		task, err := readTask(args)
		if err != nil {
			return err
		}
		opts.AllowedTools = splitRules(allowed)
		if _, err := permission.NewPolicy("", opts.AllowedTools, nil, nil, ""); err != nil {
			return cmdline.Usagef("--allowed-tools: %w", err)
		}
		return withHost(opts, func(ctx context.Context, h *host.Host, _ []string) error {
			c, err := resume.open(h, opts)
			if err != nil {
				return out.finish(err)
			}
			err = out.follow(ctx, c, func() (conversation.Receipt, error) { return slash.Send(ctx, c, conversation.Input{Text: task}) })
			if c.Release(); out.passing {
				for _, id := range append(out.begun, c.ID()) {
					err = errors.Join(err, forget(context.WithoutCancel(ctx), h, id))
				}
				out.SessionID = ""
			}
			return out.finish(err)
		})(cmd, nil)
	}
	return cmd
}

// forget erases the conversation of a run. Its checkpoints may hold the only copy of the
// person's files, and so those are kept first.
func forget(ctx context.Context, h *host.Host, id string) error {
	c, err := h.Get(id)
	if err != nil {
		return err
	}
	before := len(c.Events())
	err = review.Abandon(ctx, c, phrase.New("A run with no session changed files"))
	for _, notice := range event.All[event.Notice](c.Events()[before:]) {
		warn("%s", notice.Text)
	}
	if c.Release(); err != nil {
		return fmt.Errorf("the conversation %s stays, since what it overwrote could not be kept: %w", id, err)
	}
	var entry kept.Entry
	if err := h.Delete(kept.Observed(ctx, func(e kept.Entry) { entry = e }), id); err != nil || entry.ID == "" {
		return err
	}
	return h.Home.Kept.Erase(ctx, entry.ID)
}

// readTask takes the task from the arguments, or else from standard input. A last
// argument of - asks for both; unasked, an open pipe would hang a script.
func readTask(args []string) (string, error) {
	dash := len(args) > 0 && args[len(args)-1] == "-"
	if dash {
		args = args[:len(args)-1]
	}
	task := strings.Join(args, " ")
	if dash || task == "" && !term.IsTerminal(int(os.Stdin.Fd())) {
		piped, err := io.ReadAll(io.LimitReader(os.Stdin, conversation.MaxMessage+1))
		if err != nil {
			return "", err
		}
		if len(piped) > conversation.MaxMessage {
			return "", cmdline.Usagef("the task is over 2 MB; save it in the workspace and refer to it with @")
		}
		task = strings.TrimSpace(task + "\n\n" + strings.TrimPrefix(string(piped), "\uFEFF"))
	}
	if strings.TrimSpace(task) == "" {
		return "", cmdline.Usagef("there is no task; give it as an argument or on standard input")
	}
	return task, nil
}

// splitRules divides lists of rules at the commas and spaces outside parentheses.
func splitRules(lists []string) []string {
	var rules []string
	for _, list := range lists {
		depth, start := 0, 0
		for i, r := range list + "," {
			switch {
			case r == '(':
				depth++
			case r == ')':
				depth--
			case (r == ',' || r == ' ') && depth <= 0 || i == len(list):
				if i > start {
					rules = append(rules, list[start:i])
				}
				start = i + 1
			}
		}
	}
	return rules
}

// follow starts work in a conversation and reports on it until its turn ends.
func (r *report) follow(ctx context.Context, c *conversation.Conversation, start func() (conversation.Receipt, error)) error {
	r.SessionID = c.ID()
	before := len(c.Events())
	events := c.Subscribe(before)
	defer events.Close()
	receipt, err := start()
	switch {
	case err != nil:
		return err
	case receipt.Blocked:
		return errors.New(receipt.Text)
	case receipt.StartedThere:
		if c, err = c.Host.Get(receipt.Open); err != nil {
			return err
		}
		defer c.Release()
		r.begun = append(r.begun, c.ID())
		r.SessionID, events = c.ID(), c.Subscribe(c.Log.Header.Inherited)
		defer events.Close()
	case receipt.Open != "":
		r.SessionID, r.Result = receipt.Open, receipt.Open
		return nil
	case !receipt.Started:
		r.Result = receipt.Text
		for _, e := range c.Events()[before:] {
			if notice, ok := e.Payload.(event.Notice); ok && notice.Kept != "" {
				r.take(c, e)
			}
		}
		return nil
	}
	defer context.AfterFunc(ctx, c.Cancel)()
	for {
		// An interrupt stops the turn, whose end is still worth waiting for.
		batch, err := events.Next(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		for _, e := range batch {
			r.take(c, e)
			if end, ok := e.Payload.(event.TurnEnd); ok {
				return r.ended(c, end)
			}
		}
	}
}
