package sandbox

import (
	"path/filepath"
	"strings"

	"reasonix/tools/disk"
)

// amend stands in for the rename by which git ends a change to a repository's config, which is
// read-only. It reports whether the change has been made.
func (c *Cmd) amend(from, to string) bool {
	l := c.layout
	target, err := l.resolve(to)
	real, folder := target.Real, filepath.Dir(target.Real)
	if err == nil && l.ruleFor(real).access == writable {
		l.noteConfigured(folder)
	}
	if err != nil || l.of.Amend == nil || from != to+".lock" || l.ruleFor(real) != (rule{path: real, access: protected}) ||
		l.ruleFor(folder).access != writable || !disk.Exists(filepath.Join(folder, "HEAD")) {
		return false
	}
	lock, err := openExact(real + ".lock")
	if err != nil {
		return false
	}
	defer lock.Close()
	proposed, err := readConfig(lock)
	if err != nil || overwrite(real, func(old string) (string, error) { return l.of.Amend(c.ctx, filepath.Dir(folder), old, proposed) }) != nil {
		return false
	}
	if dir, err := openFolder(folder); err == nil {
		dir.Remove("config.lock")
		dir.Close()
	}
	return true
}

// noteConfigured remembers a repository whose open config is about to hold a remote. Later
// conversations will take it for the user's, unless it is in this one's /tmp.
func (l *layout) noteConfigured(common string) {
	note := l.of.configuredNote(common)
	if note != "" && !within(common, l.tmp) && strings.Contains(readSmall(filepath.Join(common, "config.lock")), `[remote "`) {
		disk.Mark(note).Set() // On a full disk the change fails too.
	}
}
