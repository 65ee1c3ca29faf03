package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"reasonix/tools/disk"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/secret/credential"
)

// access is what may be done at a path. Of two rules for one path the greater wins.
type access int

const (
	readable access = iota
	writable
	protected // readable, and not writable even with an approval
	hidden
)

// rule gives an access to a real path and everything under it.
type rule struct {
	path   string
	access access
	// folder says that a path which does not exist yet would be a folder.
	folder bool
}

// layout is a Boundary worked out against the disk as it is now. File tools,
// bubblewrap and Seatbelt all take their answers from it.
type layout struct {
	of        *Boundary
	workspace string
	tmp       string
	cache     string
	// privateTmp is set when the name /tmp leads to tmp.
	privateTmp bool
	// rules has parents before children and one rule a path.
	rules []rule
	// fixed lists the entries of git folders that a mount cannot hold in place.
	fixed []fixture
	// userHooks has the values of core.hooksPath in the user's own git config.
	userHooks []string
	// patterns hide what they match, and credentials are those that a rule hides.
	patterns    []pathglob.Pattern
	credentials []credential.Found
	// covers maps a path to the file that a command sees there.
	covers map[string]string
}

// hostTmp is the name that the conversation's own folder takes over on Linux.
const hostTmp = "/tmp"

var kernelFolders = []string{"/proc", "/sys", "/dev"}

// survey works out the layout afresh, since any command may have moved things.
func (b *Boundary) survey() *layout {
	l := &layout{of: b, workspace: realPath(b.Workspace), tmp: realPath(b.Tmp), cache: realPath(b.Cache)}
	for _, path := range kernelFolders {
		l.add(rule{path: path, access: hidden})
	}
	for _, path := range b.Sealed {
		if b.Unconfined {
			l.add(rule{path: realPath(path), access: hidden})
		}
	}
	l.add(rule{path: l.workspace})
	if !b.Unconfined {
		l.addOwn()
		l.addSecrets()
		l.addServices()
		l.addGit()
		l.addFrozen()
	}
	return l
}

// addOwn adds what the Boundary itself lists.
func (l *layout) addOwn() {
	b := l.of
	scratch := writable
	if b.ReadOnly() {
		scratch = readable
	}
	l.add(rule{l.tmp, scratch, true})
	l.add(rule{l.cache, scratch, true})
	for _, path := range b.Writable {
		l.add(rule{b.granted(path), writable, !namesFile(path)})
	}
	for _, path := range b.Hidden {
		l.add(rule{path: realPath(path), access: hidden})
	}
	l.privateTmp = runtime.GOOS == "linux" && l.tmp != "" && !slices.ContainsFunc(l.rules, func(r rule) bool { return r.path == hostTmp })
	if l.privateTmp {
		l.add(rule{path: hostTmp, access: hidden})
	}
	for _, path := range b.Readable {
		l.reveal(b.granted(path))
	}
}

func (l *layout) addFrozen() {
	if l.of.Frozen == nil {
		return
	}
	for _, path := range l.of.Frozen() {
		if disk.Exists(path) {
			l.protect(path, isDir(path))
		}
	}
}

// namesFile guesses what a path will be, since a mount needs that before it exists.
func namesFile(path string) bool {
	patterns := []string{"?*.*", "[A-Z]*file", ".*rc", ".*ignore", ".env", "LICENSE", "README"}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, filepath.Base(path))
		return matches
	})
}

// granted returns the real path of a listed one, or "" if a link that tools
// could have made leads it out of the folder that it is named in.
func (b *Boundary) granted(path string) string {
	real := realPath(path)
	for _, outer := range append([]string{b.Workspace}, b.Writable...) {
		if within(filepath.Clean(path), filepath.Clean(outer)) && !within(real, realPath(outer)) {
			return ""
		}
	}
	return real
}

// reveal makes a path readable if it is not.
func (l *layout) reveal(path string) {
	if l.ruleFor(path).access == hidden {
		l.add(rule{path: path})
	}
}

func (l *layout) add(r rule) {
	if r.path == "" {
		return
	}
	i, found := slices.BinarySearchFunc(l.rules, r, byDepth)
	switch {
	case !found:
		l.rules = slices.Insert(l.rules, i, r)
	case r.access > l.rules[i].access:
		l.rules[i] = r
	}
}

func byDepth(a, b rule) int {
	return cmp.Or(cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.path, b.path))
}

// ruleFor returns the rule that decides a real path. Where there is none, the
// zero rule says that it is readable.
func (l *layout) ruleFor(path string) rule {
	for _, r := range slices.Backward(l.rules) {
		if within(path, r.path) {
			return l.matched(path, r)
		}
	}
	return l.matched(path, rule{})
}

// leadsToRule reports whether a rule lies strictly under dir.
func (l *layout) leadsToRule(dir string) bool {
	return slices.ContainsFunc(l.rules, func(r rule) bool {
		return r.access != hidden && len(r.path) > len(dir) && within(r.path, dir)
	})
}

// pins returns the writable folders above the stricter rules. They must not be
// renamed, which would carry a file out from under its rule.
func (l *layout) pins(rules []rule) []rule {
	var pins []rule
	for _, r := range rules {
		if r.access == writable {
			continue
		}
		for dir := filepath.Dir(r.path); ; dir = filepath.Dir(dir) {
			outer, pin := l.ruleFor(dir), rule{dir, writable, true}
			if outer.access != writable || outer.path == dir || slices.Contains(pins, pin) {
				break
			}
			pins = append(pins, pin)
		}
	}
	return pins
}

// samePath compares paths as the system's usual file system does.
func samePath(a, b string) bool {
	return a == b || runtime.GOOS != "linux" && strings.EqualFold(a, b)
}

// within reports whether the clean path is dir or lies under it.
func within(path, dir string) bool {
	n := len(dir)
	if n == 0 || len(path) < n || !samePath(path[:n], dir) {
		return false
	}
	return len(path) == n || os.IsPathSeparator(path[n]) || os.IsPathSeparator(dir[n-1])
}

// realPath follows the links in as much of a host path as exists.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return spelling(real)
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
