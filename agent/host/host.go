// Package host is the one door to Reasonix's conversations. It opens, lists and
// closes them, gives each its tools and boundary, puts cards to people and runs
// slash commands. Every surface is a translator on top of it, so a command, an
// approval and a preset are each written once, here.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"reasonix/agent/log/search"
	"reasonix/agent/log/store"
	"reasonix/agent/log/usage"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/providers"
	"reasonix/tools/sandbox"

	// The built-in providers and tools register themselves.
	_ "reasonix/providers/anthropic"
	_ "reasonix/providers/openai"
	_ "reasonix/providers/responses"
	_ "reasonix/tools/files"
	_ "reasonix/tools/todo"
)

// Options set up a host.
type Options struct {
	// Home defaults to config.Home, and Dir, the first workspace, to the current folder.
	Home, Dir string
	// AddDirs are writable beside each workspace.
	AddDirs []string
	// Model, Effort and Preset outrank the configured defaults of new conversations.
	Model, Effort, Preset string
	// MaxSteps outranks agent.max_steps unless it is zero.
	MaxSteps int
	// AllowedTools are further allow rules.
	AllowedTools []string
	// Interactive says that a person can answer cards. Otherwise whatever would
	// ask is denied, and the model is told.
	Interactive bool
	// NoLogin says that anything on this machine can drive the host, so commands
	// get the network only if the user says so.
	NoLogin bool
	// SecretFiles and SecretEnv are kept from tools, beside the configured ones.
	SecretFiles, SecretEnv []string
	// Link, if set, gives the address at which a conversation is shown.
	Link    func(id string) string
	Version string
	// Logger gets no secret and no content. Nil discards.
	Logger *slog.Logger
}

// Host holds the conversations of one Reasonix home. It is safe for concurrent use.
type Host struct {
	opts   Options
	store  *store.Store
	ledger *usage.Ledger
	trust  *trust.Store
	list   listing
	counts counters
	index  search.Index

	checkpoints func() *checkpoint.Store

	// ctx ends at Close, which then waits for work.
	ctx  context.Context
	stop context.CancelCauseFunc
	work sync.WaitGroup

	mu        sync.Mutex
	open      map[string]*slot
	projects  map[string]*project
	providers map[string]providers.Provider
	allowance allowance
}

// Open returns a host. It starts nothing, and reads no settings until they are
// needed, so a broken file is reported where a person can see it.
func Open(opts Options) (*Host, error) {
	if opts.Home == "" {
		opts.Home = config.Home()
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	var err error
	if opts.Home, err = filepath.Abs(opts.Home); err != nil {
		return nil, err
	}
	if real, err := filepath.EvalSymlinks(opts.Home); err == nil {
		opts.Home = real
	}
	if opts.Dir, err = realFolder(opts.Dir); err != nil {
		return nil, err
	}
	opts.AddDirs = slices.Clone(opts.AddDirs)
	for i, dir := range opts.AddDirs {
		if opts.AddDirs[i], err = realFolder(dir); err != nil {
			return nil, err
		}
	}
	h := &Host{
		opts:   opts,
		store:  &store.Store{Dir: filepath.Join(opts.Home, "conversations"), Link: opts.Link},
		ledger: usage.Open(opts.Home),
		trust:  trust.Open(opts.Home),

		open: map[string]*slot{}, projects: map[string]*project{}, providers: map[string]providers.Provider{},
	}
	h.ctx, h.stop = context.WithCancelCause(context.Background())
	h.checkpoints = sync.OnceValue(func() *checkpoint.Store {
		megabytes := 0
		if cfg, err := config.Load(config.Options{Home: opts.Home}); err == nil {
			megabytes = cfg.Checkpoints.MaxMB
		}
		snapshots := checkpoint.Open(filepath.Join(opts.Home, "checkpoints"), int64(megabytes)<<20)
		h.work.Go(func() {
			<-h.ctx.Done()
			snapshots.Close()
		})
		return snapshots
	})
	return h, nil
}

// realFolder makes the name of an existing folder absolute and free of links.
func realFolder(dir string) (string, error) {
	real, err := filepath.Abs(dir)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if err != nil {
		return "", failf(ErrInvalid, "the folder %s cannot be opened (%v); restore it or choose another", dir, errors.Unwrap(err))
	}
	if info, err := os.Stat(real); err != nil || !info.IsDir() {
		return "", failf(ErrInvalid, "%s is not a folder; give the folder that holds it", dir)
	}
	return real, nil
}

// Close interrupts the running turns, which store their text so far, and ends
// every job and MCP server.
func (h *Host) Close() error {
	h.mu.Lock()
	h.stop(errShutdown)
	h.mu.Unlock()
	h.work.Wait()

	h.mu.Lock()
	slots, projects := slices.Collect(maps.Values(h.open)), slices.Collect(maps.Values(h.projects))
	h.open, h.projects = map[string]*slot{}, map[string]*project{}
	h.mu.Unlock()
	var errs []error
	for _, s := range slots {
		errs = append(errs, s.close())
	}
	for _, p := range projects {
		p.servers.Close()
	}
	return errors.Join(errs...)
}

// background runs f unless the host is closing, and makes Close wait for it.
func (h *Host) background(f func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return false
	}
	h.work.Go(f)
	return true
}

// Home is the folder of the user's settings and conversations.
func (h *Host) Home() string { return h.opts.Home }

// Dir is the workspace that the host was started in.
func (h *Host) Dir() string { return h.opts.Dir }

// Sandbox reports the enforcement that a real command met.
func (h *Host) Sandbox() sandbox.Status { return sandbox.Probe() }

// provider returns one client for each model and key, because a client remembers
// what its endpoint refuses.
func (h *Host) provider(model config.Model) (providers.Provider, error) {
	key := fmt.Sprint(model.Kind, model.Config)
	h.mu.Lock()
	defer h.mu.Unlock()
	if p, ok := h.providers[key]; ok {
		return p, nil
	}
	p, err := providers.New(model.Kind, model.Config)
	if err == nil {
		h.providers[key] = p
	}
	return p, err
}
