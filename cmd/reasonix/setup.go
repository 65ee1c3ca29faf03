package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"reasonix/agent/host"
	"reasonix/agent/settings"
	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/prompt"
	"reasonix/providers"
	"reasonix/providers/catalogue"
	"reasonix/tools/disk/document"
	"reasonix/tools/spelling"
)

// firstRun asks for whatever its flags have not said.
type firstRun struct {
	provider, address, kind, model string
	noTest                         bool

	host *host.Host
	user *config.Config
	ask  *prompt.Asker
}

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "setup", Short: "Choose a model and store its key"}
	flags := cmd.Flags()
	f := &firstRun{}
	flags.StringVar(&f.provider, "provider", "", "the provider's `name`: "+strings.Join(vendorNames(), ", ")+" or other")
	flags.StringVar(&f.address, "base-url", "", "the API's `address`, for another server")
	flags.StringVar(&f.kind, "kind", "", "the `kind` of API at that address: openai, responses or anthropic")
	flags.StringVar(&f.model, "model", "", "the default `model`")
	flags.BoolVar(&f.noTest, "no-test", false, "save without trying the address and the key")
	cmd.RunE = withHost(&host.Options{}, func(ctx context.Context, h *host.Host, args []string) error {
		if len(args) > 0 {
			return cmdline.Usagef("setup takes only flags; it reads the key from standard input, which keeps it out of the shell's history")
		}
		err := f.start(ctx, h)
		if err == nil {
			fmt.Println("Next: `reasonix serve` for the page, or `reasonix run TASK`.")
		}
		return err
	})
	return cmd
}

func (f *firstRun) start(ctx context.Context, h *host.Host) (err error) {
	f.host, f.ask = h, prompt.New(os.Stdin, os.Stderr)
	if f.user, err = config.Load(config.Options{Home: h.Home.Dir}); err != nil {
		return err
	}
	vendor, err := f.chooseVendor(ctx)
	if err != nil {
		return err
	}
	p, err := f.locate(ctx, vendor)
	if err != nil {
		return err
	}
	key, err := f.readKey(ctx, vendor, p)
	if err != nil {
		return err
	}
	listed, err := f.test(ctx, p, key)
	if err != nil {
		return err
	}
	if err := f.chooseModel(ctx, &p, listed); err != nil {
		return err
	}
	if !f.noTest {
		if err := settings.CheckNewKey(ctx, f.host.Workspace(""), p, key); err != nil {
			return err
		}
	}
	if err := settings.SaveProvider(ctx, f.host.Home, p, key); err != nil {
		return err
	}
	f.confirm(p, key)
	return nil
}

func vendorNames() (names []string) {
	for _, vendor := range config.Vendors() {
		names = append(names, vendor.Provider.Name)
	}
	return names
}

// chooseVendor returns the zero vendor for any other address.
func (f *firstRun) chooseVendor(ctx context.Context) (config.Vendor, error) {
	vendors := append(config.Vendors(), config.Vendor{Label: "Other"})
	for choice := f.provider; ; choice = "" {
		if choice == "" && f.address == "" {
			for i, vendor := range vendors {
				fmt.Fprintf(os.Stderr, "  %d  %s\n", i+1, vendor.Label)
			}
			var err error
			if choice, err = f.ask.Line(ctx, "Provider, or an address", "1"); err != nil {
				return config.Vendor{}, err
			}
		}
		if strings.Contains(choice, "://") {
			f.address, choice = choice, ""
		}
		for i, vendor := range vendors {
			if choice == strconv.Itoa(i+1) || strings.EqualFold(choice, vendor.Label) || strings.EqualFold(choice, vendor.Provider.Name) {
				return vendor, nil
			}
		}
		// The answer is not repeated, for it may be a key given too early.
		if f.provider != "" || !f.ask.Terminal {
			return config.Vendor{}, cmdline.Usagef("the provider is none of %s or other; to pipe in only the key, name one with --provider", strings.Join(vendorNames(), ", "))
		}
		fmt.Fprintln(os.Stderr, "That is none of these.")
	}
}

// locate settles the address. A provider that the user has there is set up again.
func (f *firstRun) locate(ctx context.Context, vendor config.Vendor) (p config.Provider, err error) {
	p = vendor.Provider
	if f.address == "" && vendor.KeyURL == "" {
		if f.address, err = f.ask.Line(ctx, "Address", p.BaseURL); err != nil {
			return p, err
		}
	}
	p.BaseURL = cmp.Or(f.address, p.BaseURL)
	address, err := url.Parse(p.BaseURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return p, cmdline.Usagef("the address must be like https://api.example.com/v1")
	}
	if p.Name == "" {
		p = settings.ProviderAt(f.user, p.BaseURL)
	}
	p.Kind = cmp.Or(strings.ToLower(f.kind), p.Kind)
	return p, nil
}

// readKey is empty for a local server, and to keep the stored key.
func (f *firstRun) readKey(ctx context.Context, vendor config.Vendor, p config.Provider) (string, error) {
	question, stored := "API key (not shown)", p.APIKeyEnv != "" && f.user.Key(p.APIKeyEnv) != ""
	switch {
	case vendor.KeyURL == "" && vendor.Provider.Name != "":
		return "", nil
	case stored:
		question = "API key (not shown; Enter keeps " + p.APIKeyEnv + ")"
	case vendor.KeyURL == "":
		question = "API key (not shown; Enter if it needs none)"
	default:
		fmt.Fprintln(os.Stderr, "Keys are made at", vendor.KeyURL)
	}
	key, err := f.ask.Secret(ctx, question)
	if err == nil && key == "" && !stored && vendor.KeyURL != "" {
		err = fmt.Errorf("%s needs a key, and nothing was saved; paste one, or pipe it in", vendor.Label)
	}
	return key, err
}

// test returns the models that the address lists.
func (f *firstRun) test(ctx context.Context, p config.Provider, key string) ([]providers.Model, error) {
	if f.noTest {
		return nil, nil
	}
	listed, err := settings.TestProvider(ctx, f.host.Workspace(""), p, key)
	if err == nil {
		fmt.Fprintln(os.Stderr, "The server answers.")
		return listed, nil
	}
	if f.ask.Terminal && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, printable(err.Error()))
		if anyway, err := f.ask.Confirm(ctx, "Save it all the same?"); anyway || err != nil {
			return nil, err
		}
		return nil, errors.New("nothing was saved")
	}
	return nil, fmt.Errorf("%w\nNothing was saved; --no-test saves without trying", err)
}

func (f *firstRun) chooseModel(ctx context.Context, p *config.Provider, listed []providers.Model) (err error) {
	offered := slices.Clone(p.Models)
	if len(offered) == 0 {
		offered = settings.ModelIDs(listed)
	}
	if f.model == "" {
		preset := p.Default
		if len(offered) > 0 {
			preset = cmp.Or(preset, offered[0])
			fmt.Fprintln(os.Stderr, "Models:", literal(document.Clip(strings.Join(offered, ", "), 600)))
		}
		if f.model, err = f.ask.Line(ctx, "Model", literal(preset)); err != nil {
			return err
		}
	}
	if p.Default = f.model; p.Default == "" {
		return errors.New("no model is known at that address, and nothing was saved; install one there, or name it with --model")
	}
	doubtModel(p.Default, settings.ModelIDs(listed))
	*p = settings.Settle(*p, listed)
	return nil
}

// doubtModel points out a model that the server does not list. Gateways serve more than
// they list, so the choice stands.
func doubtModel(model string, listed []string) {
	if len(listed) == 0 || slices.ContainsFunc(listed, func(id string) bool { return catalogue.Same(id, model) }) {
		return
	}
	hint := "it lists " + document.Clip(strings.Join(listed, ", "), 600) + "."
	if nearest := spelling.Nearest(model, listed); nearest != "" {
		hint = "did you mean " + nearest + "?"
	}
	warn("the server does not list the model %s; %s Run setup again to change it", model, hint)
}

// confirm says what was saved, and what would keep it from being used.
func (f *firstRun) confirm(p config.Provider, key string) {
	ref := p.Name + "/" + p.Default
	fmt.Printf("Saved %s as the default model in %s.\n", literal(ref), filepath.Join(f.host.Home.Dir, config.UserFile))
	if key != "" {
		fmt.Printf("The key is in %s, which only you can read.\n", filepath.Join(f.host.Home.Dir, config.EnvFile))
	}
	if cfg, err := f.host.Workspace("").Config(); err == nil {
		switch m, err := cfg.ResolveModel(""); {
		case err != nil:
			warn("%v", err)
		case m.Ref != ref:
			warn("in this folder the model is %s, as %s says", m.Ref, cfg.Source("default_model"))
		case key != "" && !strings.Contains(key, m.APIKey):
			warn("%s is set in the environment, and wins over the saved key until you unset it", m.KeyEnv)
		}
	}
}
