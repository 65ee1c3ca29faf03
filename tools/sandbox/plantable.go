package sandbox

import (
	"path/filepath"
	"slices"
)

// Plantable reports whether a command could have put something at a path of the host's, or
// at what it leads to.
func (b *Boundary) Plantable(path string) bool {
	own := slices.Concat([]string{b.Workspace, b.Tmp, b.Cache}, b.Writable)
	if repo, ok := enclosingRepository(realPath(b.Workspace)); ok {
		own = append(own, repo.common)
	}
	return slices.ContainsFunc(own, func(dir string) bool {
		return within(filepath.Clean(path), dir) || within(realPath(path), realPath(dir))
	})
}

// MadeSinceStart reports whether a real path may be younger than the conversation's first command.
func (b *Boundary) MadeSinceStart(real string) bool {
	began, known := birth(realPath(b.Tmp))
	born, ok := birth(real)
	return known && ok && !born.Before(began)
}
