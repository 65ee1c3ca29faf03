package workspace

import (
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/permission"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/egress"
	"reasonix/tools/egress/mirrors"
)

// hosts lists what commands reach without a card.
func (s *Setup) hosts(preset permission.Preset) egress.List {
	allowed := egress.ListOf(s.Config.Sandbox.AllowHosts...)
	if preset == permission.ReadOnly {
		return allowed
	}
	roots := append(s.writable(), s.Workspace.Dir, s.home.Dir)
	return slices.Concat(allowed, egress.Registries(), mirrors.Find(func(path string) bool {
		// Whoever can write to a folder on the way can put a link there.
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			real := realpath.Of(path)
			if slices.ContainsFunc(roots, func(root string) bool { return realpath.Within(real, realpath.Of(root)) }) {
				return true
			}
		}
		return false
	}))
}
