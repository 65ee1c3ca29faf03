package sandbox

import (
	"path/filepath"
	"slices"
	"strconv"

	"reasonix/tools/disk"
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

// MayHaveConfigured reports whether a command may have written the config in a repository's real
// git folder: one did, or could now, or the folder is younger than the conversation's first command.
func (b *Boundary) MayHaveConfigured(common string) bool {
	began, known := birth(realPath(b.Tmp))
	born, ok := birth(common)
	l := b.survey()
	l.protectNested()
	return known && ok && !born.Before(began) || disk.Exists(b.configuredNote(common)) || l.confines() && l.ruleFor(filepath.Join(common, "config")).access == writable
}

// configuredNote names a mark after the folder's birth, which moves with it. It is "" where no
// note can be kept. One of any format counts, since it only adds a warning.
func (b *Boundary) configuredNote(common string) string {
	born, ok := birth(common)
	if !ok || b.Configured == "" {
		return ""
	}
	return filepath.Join(b.Configured, strconv.FormatInt(born.UnixNano(), 10))
}
