// Package pathglob matches paths against globs, and finds what matches often and
// cheaply: a Lister reads a folder again only when that has changed.
package pathglob

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is a glob under a folder. What it matches, it matches with all inside.
type Pattern struct {
	// Base is a folder, whose own characters are not special.
	Base string
	// Glob has forward slashes. It is empty if the pattern is just Base.
	Glob string
}

// IsGlob reports whether text has a character that is special in a glob.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?[{") }

// Split reads an absolute path that may hold a glob. A start that is one of the
// literal folders is taken as it is written.
func Split(entry string, literal ...string) Pattern {
	plain := 0
	for _, dir := range literal {
		if entry == dir || strings.HasPrefix(entry, dir+string(filepath.Separator)) {
			plain = max(plain, len(dir))
		}
	}
	for _, all := range []string{"/**/*", "/**"} {
		entry = strings.TrimSuffix(entry, filepath.FromSlash(all))
	}
	special := strings.IndexAny(entry[plain:], "*?[{")
	if special < 0 {
		return Pattern{Base: entry}
	}
	cut := strings.LastIndexByte(entry[:plain+special], filepath.Separator) + 1
	return Pattern{filepath.Clean(entry[:cut]), filepath.ToSlash(entry[cut:])}
}

// Match returns the shortest start of a clean path that the glob matches, or "".
func (p Pattern) Match(name string) string {
	start := len(strings.TrimSuffix(p.Base, string(filepath.Separator))) + 1
	if len(name) <= start || !os.IsPathSeparator(name[start-1]) || fold(name[:len(p.Base)]) != fold(p.Base) {
		return ""
	}
	for end := start + 1; end <= len(name); end++ {
		if (end == len(name) || os.IsPathSeparator(name[end])) && p.matches(filepath.ToSlash(name[start:end])) {
			return name[:end]
		}
	}
	return ""
}

func (p Pattern) matches(rel string) bool {
	glob, rel := fold(p.Glob), fold(rel)
	// Most globs end in an extension, which rules nearly every name out at once.
	return strings.HasSuffix(rel, glob[strings.LastIndexAny(glob, `*?]}\/`)+1:]) && doublestar.MatchUnvalidated(glob, rel)
}

// mayHold reports whether something under the folder rel could match.
func (p Pattern) mayHold(rel string) bool {
	if strings.Contains(p.Glob, "{") && strings.Contains(p.Glob, "/") {
		return true // an alternative may span folders
	}
	parts := strings.Split(fold(p.Glob), "/")
	for i, name := range strings.Split(fold(rel), "/") {
		if parts[i] == "**" {
			return true
		}
		if ok, _ := path.Match(strings.ReplaceAll(parts[i], "[!", "[^"), name); !ok || i == len(parts)-1 {
			return false
		}
	}
	return true
}

// fold compares names as the system's usual file system does.
func fold(name string) string {
	if runtime.GOOS == "linux" {
		return name
	}
	return strings.ToLower(name)
}
