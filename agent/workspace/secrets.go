package workspace

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/veil"
	"reasonix/tools/disk"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
	"reasonix/tools/secret/credential"
)

// keeper is what a workspace remembers of its secrets and of where they lie.
type keeper struct {
	masker      *secret.Masker
	credentials *credential.Finder
	lister      pathglob.Lister
	veil        veil.Veil
}

func newKeeper(h *Home) *keeper {
	masker := secret.New(h.maskKey)
	return &keeper{masker: masker, credentials: &credential.Finder{Copies: h.Path("secrets", "settings"), Masker: masker}, veil: veil.Veil{Dir: h.Path("secrets", "git")}}
}

// maskKey lasts, so that a mask in an old conversation still stands for its value. Any bytes
// will do. Should they be lost, the model is told to read the file again.
func (h *Home) maskKey() []byte {
	file := h.Path("secrets", "mask-key")
	key, _ := os.ReadFile(file)
	if len(key) == 0 {
		key = []byte(rand.Text())
		_ = disk.Replace(file, key, 0o600)
	}
	return key
}

// learn tells the masker of the secrets that settings and the environment hold, and
// where to look for the project's own.
func (k *keeper) learn(cfg *config.Config, work string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		k.masker.LearnVariable(name, value)
	}
	for _, name := range cfg.SecretEnv() {
		k.masker.LearnVariable(name, cfg.Key(name))
	}
	for _, provider := range cfg.Providers {
		k.masker.Learn(cfg.Key(provider.APIKeyEnv))
	}
	k.masker.Learn(cfg.Serve.Token)
	top, _ := git.Roots(work)
	k.masker.Watch(work)
	k.masker.Watch(top)
}

// Mask returns text with a mask in place of each secret, whatever the preset. It is for
// whatever is about to reach a model, a log or another machine without being a tool's result.
func (s *Setup) Mask(text string) string {
	masker := s.Masker(permission.ReadOnly)
	masker.Refresh()
	return masker.Mask(text)
}

// Masker is for what tools say under a preset. Under full access it is nil, which masks nothing.
func (s *Setup) Masker(preset permission.Preset) *secret.Masker {
	if preset == permission.FullAccess {
		return nil
	}
	return s.Workspace.keeper.masker
}

// guarded is a boundary that hides what no confined tool may reach, for work in a folder.
// Without settings it has only the defaults.
func (w *Workspace) guarded(cfg *config.Config, work string) *sandbox.Boundary {
	k := w.keeper
	b := &sandbox.Boundary{Workspace: work, Hidden: w.Home.hidden(cfg), Secrets: sandbox.Secrets{Lister: &k.lister, Credentials: k.credentials, Masker: k.masker}}
	if cfg == nil {
		return b
	}
	b.Secrets.Allowed, b.Secrets.PassEnv = cfg.Sandbox.AllowRead, cfg.Sandbox.PassEnv
	top := work
	if work != w.Dir {
		top, _ = git.Roots(work)
	}
	userHome, _ := os.UserHomeDir()
	for _, entry := range cfg.Sandbox.ForbidRead {
		patterns := []pathglob.Pattern{pathglob.Split(entry, w.Dir, userHome)}
		// What is forbidden in the workspace has a twin in the worktree.
		if name, err := filepath.Rel(w.Dir, entry); work != w.Dir && err == nil && realpath.Within(filepath.Join(work, name), top) {
			patterns = append(patterns, pathglob.Split(filepath.Join(work, name), work, top))
		}
		for _, p := range patterns {
			// A name such as [id].tsx is hidden as it is written, too.
			if !strings.Contains(p.Glob, "*") {
				b.Hidden = append(b.Hidden, filepath.Join(p.Base, p.Glob))
			}
			if p.Glob != "" {
				b.Secrets.Patterns = append(b.Secrets.Patterns, p)
			}
		}
	}
	return b
}
