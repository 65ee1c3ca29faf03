package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// maxMatches keeps a command's mounts under what bubblewrap takes.
const maxMatches = 2000

// matched returns the rule of the first pattern that matches a path no higher than r does.
func (l *layout) matched(path string, r rule) rule {
	for _, p := range l.patterns {
		if start := p.Match(path); start != "" && len(start) >= len(r.path) {
			return rule{path: start, access: hidden}
		}
	}
	return r
}

// settleSecrets gives a command what file tools find out as they go: a rule for each
// match of a pattern, and the copies of settings.
func (c *Cmd) settleSecrets() error {
	l := c.layout
	for _, p := range l.patterns {
		matches, err := l.of.Secrets.Lister.Expand(p)
		if err == nil && len(matches) > maxMatches {
			err = phrase.Errorf("%s matches more than %d paths; name their folders instead", filepath.Join(p.Base, p.Glob), maxMatches)
		}
		if err != nil {
			return phrase.Errorf("the command was not run, because of forbid_read: %w", err)
		}
		for _, match := range matches {
			if real := realPath(match); real == match || disk.Exists(real) && !within(l.workspace, real) && l.ruleFor(real).access != hidden {
				l.add(rule{path: real, access: hidden})
			}
		}
	}
	l.hideClosed()
	l.covers = map[string]string{}
	for _, found := range l.credentials {
		switch {
		case found.Copy == "" || l.ruleFor(filepath.Dir(found.Real)).access == hidden:
		case runtime.GOOS == "linux":
			l.covers[found.Real] = found.Copy
		case found.Variable != "":
			l.reveal(realPath(found.Copy))
			c.Env = append(c.Env, found.Variable+"="+found.Copy)
		}
	}
	return c.arrange()
}

// hideClosed hides each folder that keeps a hidden path from being reached for a mount. A
// command could have closed it, for the next to open it again.
func (l *layout) hideClosed() {
	for _, r := range slices.Clone(l.rules) {
		path := r.path
		for r.access == hidden {
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrPermission) {
				break
			}
			path = filepath.Dir(path)
		}
		if path != r.path && l.ruleFor(path).access == writable {
			l.add(rule{path: path, access: hidden})
		}
	}
}
