package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"reasonix/tools/secret/credential"
)

// maxFrozen is the most entries of a folder that is rebuilt, at a mount each.
const maxFrozen = 400

// frozen rebuilds, entry by entry, the folders of the home that hold a credential. A
// program that saves its login by renaming lifts the mount on it, and a job could wait for
// that. It is too slow for every command. The flags make the links.
func (l layout) frozen() (_ *layout, links []string) {
	l.rules = slices.Clone(l.rules)
	home, _ := os.UserHomeDir()
	if home = realPath(home); home == "/" || l.of.Secrets.Credentials == nil {
		return &l, nil
	}
	dirs := []string{home}
	for _, found := range l.credentials {
		if dir := filepath.Dir(found.Real); within(dir, home) && !isDir(found.Real) && found.Of != credential.OfProject && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil || len(entries) > maxFrozen || l.ruleFor(dir).access != readable {
			continue
		}
		for _, e := range entries {
			path := filepath.Join(dir, e.Name())
			if target, err := os.Readlink(path); err == nil {
				links = append(links, "--symlink", target, path)
			} else if l.ruleFor(path).access == readable {
				l.add(rule{path: path})
			}
		}
		l.add(rule{path: dir, access: hidden})
	}
	return &l, links
}
