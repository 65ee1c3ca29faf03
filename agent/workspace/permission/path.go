package permission

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/script"
)

// place is what relative paths and ~ stand for, as real paths.
type place struct{ root, home string }

func newPlace(root string) place {
	home, _ := os.UserHomeDir()
	return place{realpath.Of(root), realpath.Of(home)}
}

func (at place) resolve(written string) string {
	if rest, ok := strings.CutPrefix(written, "~"); ok && (rest == "" || rest[0] == '/') {
		return filepath.Join(at.home, rest)
	}
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(at.root, written)
}

// maxVisited bounds the work that a long script can cause.
const maxVisited = 32

// visited lists where a script's relative paths may start: here, and after each cd.
func (at place) visited(s *script.Script) []place {
	places := []place{at}
	for _, c := range s.Runs {
		if len(c) > 1 && c.Program() == "cd" && len(places) < maxVisited {
			at.root = at.resolve(c[len(c)-1])
			places = append(places, at)
		}
	}
	return places
}

// pathPattern matches real paths, and everything under those that it matches.
type pathPattern struct {
	place place
	// glob applies under each of bases, whose own characters are not special.
	bases []string
	glob  string
	// anywhere lets a restricting pattern without a folder, such as *.pem, match
	// outside the workspace too.
	anywhere bool
	// linked is where the workspace's own file of that name really is.
	linked string
	// foldCase is for restricting on systems where Secret and secret are one file.
	foldCase bool
}

func newPathPattern(parts ruletext.Parts, at place, restricts bool) (pathPattern, error) {
	p := pathPattern{place: at, foldCase: restricts && runtime.GOOS != "linux"}
	text := filepath.ToSlash(parts.Specifier)
	base := text
	switch trimmed := strings.TrimSuffix(text, "/"); {
	case parts.Literal:
	case !strings.Contains(trimmed, "/") && !slices.Contains([]string{"", ".", "..", "~"}, trimmed):
		base, p.glob = ".", "**/"+trimmed
	case strings.ContainsAny(text, "*?[{"):
		base, p.glob = doublestar.SplitPattern(trimmed)
	}
	if err := pathglob.Check(p.glob); err != nil {
		return p, err
	}
	p.anywhere = restricts && base == "." && strings.HasPrefix(p.glob, "**/") && !strings.HasPrefix(text, "./")
	written := at.resolve(base)
	p.bases = []string{written}
	// The agent can make links in the workspace, so those never extend an allow.
	if restricts || !realpath.Within(written, at.root) {
		p.bases = append(p.bases, realpath.Of(written))
	}
	if restricts && strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") {
		p.bases = append(p.bases, filepath.Join(at.root, base)) // as other agents read /src
	}
	if name := strings.TrimPrefix(p.glob, "**/"); p.anywhere && !strings.ContainsAny(name, "*?[{") {
		p.linked = realpath.Of(filepath.Join(at.root, name))
	}
	p.bases = slices.Compact(p.bases)
	return p, nil
}

func (p pathPattern) matches(real string) bool {
	if p.anywhere && !realpath.Within(real, p.place.root) && p.matchesUnder(filepath.VolumeName(real)+string(filepath.Separator), real) {
		return true
	}
	return p.linked != "" && realpath.Within(real, p.linked) ||
		slices.ContainsFunc(p.bases, func(base string) bool { return p.matchesUnder(base, real) })
}

func (p pathPattern) matchesUnder(base, real string) bool {
	glob := p.glob
	if p.foldCase {
		base, real, glob = strings.ToLower(base), strings.ToLower(real), strings.ToLower(glob)
	}
	rel, err := filepath.Rel(base, real)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	if glob == "" || glob == "**" {
		return true
	}
	for rel = filepath.ToSlash(rel); rel != "."; rel = path.Dir(rel) {
		// Names such as [id].tsx are meant as they are written.
		if rel == glob || doublestar.MatchUnvalidated(glob, rel) {
			return true
		}
	}
	return false
}
