package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/trust"
	"reasonix/providers"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret/credential"
)

// Options say where the home is, and how this process departs from its settings.
type Options struct {
	// Home defaults to config.Home.
	Home string
	// AddDirs are writable beside each workspace.
	AddDirs []string
	// AllowedTools are further allow rules.
	AllowedTools []string
	// SecretFiles and SecretEnv are kept from tools, beside the configured ones.
	SecretFiles, SecretEnv []string
	Version                string
}

// Home is the Reasonix home, with what all of its workspaces share.
type Home struct {
	Dir   string
	Trust *trust.Store
	// Kept is the door for all that is overwritten or removed.
	Kept  *kept.Store
	wrote chan struct{}
	opts  Options

	mu          sync.Mutex
	checkpoints *checkpoint.Store
	clients     map[string]providers.Provider
	closed      bool
}

// OpenHome reads no settings until they are needed, so a broken file is reported
// where a person can see it.
func OpenHome(opts Options) (*Home, error) {
	dir, err := filepath.Abs(cmp.Or(opts.Home, config.Home()))
	if err != nil {
		return nil, err
	}
	dir = realpath.Of(dir)
	opts.AddDirs = slices.Clone(opts.AddDirs)
	for i, added := range opts.AddDirs {
		if opts.AddDirs[i], err = RealFolder(added); err != nil {
			return nil, err
		}
	}
	h := &Home{Dir: dir, Trust: trust.Open(dir), opts: opts, wrote: make(chan struct{}, 1), clients: map[string]providers.Provider{}}
	h.Kept = &kept.Store{Dir: h.Path("kept"), Git: h.plumb, AsAgent: h.Trust.Writable, Prepare: h.beforeRestore, Sound: sound}
	return h, nil
}

func (h *Home) plumb(ctx context.Context, gitDir, input string, args ...string) (string, error) {
	cfg, err := h.Config()
	secret := h.opts.SecretEnv
	if err == nil {
		secret = h.secretEnv(cfg)
	}
	return git.Plumb(ctx, &sandbox.Boundary{Workspace: gitDir, Hidden: h.hidden(cfg), SecretEnv: secret, Secrets: sandbox.Secrets{Credentials: &credential.Finder{Copies: h.Path("secrets", "settings")}}}, input, args...)
}

// RealFolder makes the name of an existing folder absolute and free of links.
func RealFolder(dir string) (string, error) {
	real, err := filepath.Abs(dir)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if err != nil {
		return "", refusal.Invalid.Errorf("the folder %s cannot be opened (%v); restore it or choose another", dir, errors.Unwrap(err))
	}
	if info, err := os.Stat(real); err != nil || !info.IsDir() {
		return "", refusal.Invalid.Errorf("%s is not a folder; give the folder that holds it", dir)
	}
	return real, nil
}

// Admit returns the real name of a folder that may be a workspace.
func (h *Home) Admit(dir string) (string, error) {
	dir, err := RealFolder(dir)
	if err == nil && realpath.Within(dir, h.Dir) {
		return "", refusal.Invalid.Errorf("%s lies in the Reasonix home, which tools may not touch; choose a project's folder", dir)
	}
	return dir, err
}

// Path names a file or folder of the home.
func (h *Home) Path(name ...string) string {
	return filepath.Join(append([]string{h.Dir}, name...)...)
}

// Config reads the user's settings as they are without any project.
func (h *Home) Config() (*config.Config, error) {
	cfg, err := config.Load(config.Options{Home: h.Dir})
	return cfg, refusal.Invalid.Mark(err)
}

// ToolCache is the folder of commands' package and build caches.
func (h *Home) ToolCache() string { return h.Path("tool-cache") }

// Wrote gets a value when a conversation's tools have stopped writing.
func (h *Home) Wrote() <-chan struct{} { return h.wrote }

// Cap is the bytes that checkpoints, conversations' /tmp and package caches may take together.
func (h *Home) Cap() int64 {
	if cfg, err := h.Config(); err == nil && cfg.Checkpoints.MaxMB > 0 {
		return int64(cfg.Checkpoints.MaxMB) << 20
	}
	return config.DefaultCapMB << 20
}

// beforeRestore makes a restore a person's change, and one whose commits are all there.
func (h *Home) beforeRestore(ctx context.Context, about kept.About, paths []string) (done func(), err error) {
	work := cmp.Or(about.Folder, about.Workspace)
	if about.Kind != kept.Files || work == "" {
		return func() {}, nil
	}
	tracker := New(h, about.Workspace).Tracker("", work)
	if err := tracker.Revive(ctx, paths); err != nil {
		return nil, err
	}
	return tracker.Declare(ctx, paths...), nil
}

// Checkpoints opens the store of copies on first use.
func (h *Home) Checkpoints() *checkpoint.Store {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.checkpoints == nil {
		if h.checkpoints = checkpoint.Open(h.Path("checkpoints"), h.Cap(), h.Kept); h.closed {
			h.checkpoints.Close()
		}
	}
	return h.checkpoints
}

// Client returns one client for each model and key, because a client remembers
// what its endpoint refuses.
func (h *Home) Client(model config.Model) (providers.Provider, error) {
	key := fmt.Sprint(model.Kind, model.Config)
	h.mu.Lock()
	defer h.mu.Unlock()
	if client, ok := h.clients[key]; ok {
		return client, nil
	}
	client, err := providers.New(model.Kind, model.Config)
	if err == nil {
		h.clients[key] = client
	}
	return client, err
}

// Close ends the snapshots that are being taken in the background.
func (h *Home) Close() {
	h.mu.Lock()
	checkpoints := h.checkpoints
	h.closed = true
	h.mu.Unlock()
	if checkpoints != nil {
		checkpoints.Close()
	}
}
