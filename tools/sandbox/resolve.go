package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reasonix/providers/phrase"
)

var (
	// ErrHidden is wrapped by errors about a path that tools may not reach. No
	// approval lifts it, unless it is a *CredentialError.
	ErrHidden = phrase.Errorf("the sandbox keeps this path out of reach")
	// ErrProtected is wrapped by errors about changing a Protected path.
	ErrProtected = errors.New("the sandbox keeps git hooks and config read-only; ask the user to make this change")
)

// Path is a name judged against a Boundary.
type Path struct {
	// Real is the path on the host, free of links. It may not exist yet.
	Real string
	// Display is the name by which tools reach it: relative if it is in the
	// workspace, and under /tmp if it is in the conversation's own.
	Display string
	// Writable is set when a change stays inside the boundary.
	Writable bool
	// Protected marks what could make the user's git run a program. Such a path
	// is never Writable, and a change is refused without asking.
	Protected bool
}

// maxLinks is how many links one name may pass through, as in Linux.
const maxLinks = 40

// Resolve finds what a confined command would reach by a name: relative to the
// workspace, absolute, or starting with ~. The file need not exist.
func (b *Boundary) Resolve(name string) (Path, error) {
	l := b.resurvey()
	p, err := l.resolve(name)
	return p, l.explain(name, err)
}

// Hides reports whether a real path is out of reach. It touches no file, so it
// suits the walk of a tree whose root came from Resolve.
func (b *Boundary) Hides(realPath string) bool {
	latestMu.RLock()
	l := b.latest
	latestMu.RUnlock()
	if l == nil || l.of != b {
		l = b.resurvey()
	}
	return l.ruleFor(realPath).access == hidden
}

func (l *layout) resolve(name string) (Path, error) {
	if strings.ContainsRune(name, 0) {
		return Path{}, phrase.Errorf("%q: a path cannot hold a NUL character", name)
	}
	real, err := l.follow(l.absolute(name))
	if err != nil {
		return Path{}, fmt.Errorf("%s: %w", name, err)
	}
	real = spelling(real)
	access := l.ruleFor(real).access
	if access == hidden {
		return Path{}, fmt.Errorf("%s: %w", name, ErrHidden)
	}
	p := Path{Real: real, Display: l.display(real)}
	p.Protected = !l.of.Unconfined && (access == protected || steersGit(real) && !within(real, l.tmp))
	p.Writable = l.of.Unconfined || access == writable && !p.Protected
	return p, nil
}

// absolute does not clean the name, because ".." after a link means the parent
// of the link's target.
func (l *layout) absolute(name string) string {
	name = filepath.FromSlash(name)
	if home, err := os.UserHomeDir(); err == nil && within(name, "~") {
		name = home + name[1:]
	}
	switch given := filepath.Clean(l.of.Workspace); {
	case !filepath.IsAbs(name):
		return l.workspace + string(filepath.Separator) + name
	case within(name, given) && len(name) > len(given):
		return l.workspace + string(filepath.Separator) + name[len(given):]
	case name == given:
		return l.workspace
	}
	return name
}

// follow walks an absolute name as a command sees it and returns the host's path.
func (l *layout) follow(name string) (string, error) {
	at, rest := splitRoot(name)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		if l.leadsToRule(next) { // a real folder, which commands can pass through
			at = next
			continue
		}
		if l.ruleFor(l.onHost(next)).access == hidden {
			return "", ErrHidden
		}
		target, err := os.Readlink(l.onHost(next))
		if err != nil {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", phrase.Errorf("too many levels of symbolic links")
		}
		root, parts := splitRoot(target)
		if filepath.IsAbs(target) {
			at = root
		}
		rest = append(parts, rest...)
	}
	return l.onHost(at), nil
}

func splitRoot(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.FieldsFunc(path[len(volume):], func(r rune) bool {
		return r == '/' || r == filepath.Separator
	})
}

// onHost maps a path as commands see it to the host's.
func (l *layout) onHost(seen string) string {
	if l.privateTmp && l.ruleFor(seen).path == hostTmp {
		return l.tmp + seen[len(hostTmp):]
	}
	return seen
}

func (l *layout) display(real string) string {
	if l.privateTmp && within(real, l.tmp) {
		return hostTmp + real[len(l.tmp):]
	}
	if rel, err := filepath.Rel(l.workspace, real); err == nil && within(real, l.workspace) {
		return filepath.ToSlash(rel)
	}
	return real
}
