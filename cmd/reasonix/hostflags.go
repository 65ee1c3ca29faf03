package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/permission"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/providers"
)

// hostFlags declares the flags that every way of running the agent shares, into
// the options that it returns.
func hostFlags(flags *pflag.FlagSet) *host.Options {
	opts := &host.Options{}
	flags.StringVar(&opts.Model, "model", "", "the `model`: a provider, a model's name, or provider/model")
	flags.StringVar(&opts.Effort, "effort", "", "how hard the model reasons, a `level`: auto, "+strings.Join(providers.Efforts, ", "))
	flags.Func("permission-mode", "the `preset`: read-only, workspace-write or danger-full-access; plan is read-only in Plan mode", func(name string) error {
		if name == "" {
			return nil
		}
		preset, mode, err := permission.ParseMode(name)
		opts.Preset, opts.Mode = string(preset), string(mode)
		return err
	})
	flags.StringVar(&opts.Dir, "dir", "", "the workspace `folder` (default: the current one)")
	flags.StringArrayVar(&opts.AddDirs, "add-dir", nil, "another writable `folder`; may be repeated")
	return opts
}

// openHost checks the shared flags and opens the host.
func openHost(opts *host.Options) (*host.Host, error) {
	if effort := strings.ToLower(opts.Effort); effort != "" && effort != "auto" && !slices.Contains(providers.Efforts, effort) {
		return nil, cmdline.Usagef("--effort: %q is unknown; use auto, %s", opts.Effort, strings.Join(providers.Efforts, ", "))
	}
	opts.Version = buildVersion()
	h, err := host.Open(*opts)
	if errors.Is(err, refusal.Invalid) {
		return nil, cmdline.Usagef("%w", err)
	}
	return h, err
}

// hostBody is what a command does with the host.
type hostBody func(ctx context.Context, h *host.Host, args []string) error

// withHost has the host open while a command runs.
func withHost(opts *host.Options, run hostBody) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		h, err := openHost(opts)
		if err != nil {
			return err
		}
		err = run(cmd.Context(), h, args)
		if closeErr := h.Close(); err == nil {
			return closeErr
		}
		return err
	}
}

// verb is a subcommand's subcommand.
func verb(use, short string, count cobra.PositionalArgs, opts *host.Options, run hostBody) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cmdline.Takes(count), RunE: withHost(opts, run)}
}

// resumeFlags choose between a new conversation and a stored one.
type resumeFlags struct {
	latest bool
	id     string
}

func (r *resumeFlags) define(flags *pflag.FlagSet) {
	flags.BoolVarP(&r.latest, "continue", "c", false, "carry on with this folder's latest conversation")
	flags.StringVarP(&r.id, "resume", "r", "", "carry on with the conversation that has this `id`")
}

// open returns the chosen conversation. Flags outrank what a stored one was set to.
func (r *resumeFlags) open(h *host.Host, opts *host.Options) (*conversation.Conversation, error) {
	if opts.Model != "" {
		cfg, err := h.Workspace("").Config()
		if err != nil {
			return nil, err
		}
		if _, err := cfg.ResolveModel(opts.Model); err != nil {
			return nil, cmdline.Usagef("--model: %w", err)
		}
	}
	id := r.id
	switch {
	case r.latest && id != "":
		return nil, cmdline.Usagef("give --continue or --resume, not both")
	case r.latest:
		var err error
		if id, err = h.Catalog.Latest(h.Dir); err != nil {
			return nil, err
		}
	case id == "":
		return h.Create(conversation.New{})
	}
	c, err := h.Get(id)
	if err != nil {
		return nil, err
	}
	given := func(value string) *string {
		if value == "" {
			return nil
		}
		return &value
	}
	if err := c.Configure(conversation.Change{Preset: given(opts.Preset), Mode: given(opts.Mode), Model: given(opts.Model), Effort: given(opts.Effort)}); err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}
