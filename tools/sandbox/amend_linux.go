package sandbox

import "path/filepath"

// amend stands in for the rename by which git ends a change to a repository's config, which is
// read-only. It reports whether the change has been made.
func (c *Cmd) amend(from, to string) bool {
	l := c.layout
	target, err := l.resolve(to)
	real, folder := target.Real, filepath.Dir(target.Real)
	if err != nil || l.of.Amend == nil || from != to+".lock" || l.ruleFor(real) != (rule{path: real, access: protected}) ||
		l.ruleFor(folder).access != writable || !exists(filepath.Join(folder, "HEAD")) {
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
