package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"reasonix/tools/disk/pathglob"
	"reasonix/tools/pathname"
	"reasonix/tools/walk"
)

const globSchema = `{"type":"object","required":["pattern"],"properties":{
	"pattern":{"type":"string"},"path":{"type":"string"},"all":{"type":"boolean"}}}`

type globArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	All     bool   `json:"all"`
}

const maxGlobbed = 500

func glob(ctx context.Context, r request, args globArgs) (string, error) {
	if args.Pattern == "" {
		return "", required("pattern")
	}
	pattern, foldersOnly := strings.CutSuffix(slashed(args.Pattern), "/")
	if err := checkGlob(pattern); err != nil {
		return "", err
	}
	// The walk starts at the pattern's plain folders, even if those are ignored.
	base, pattern := doublestar.SplitPattern(anyDepth(pattern))
	// Web frameworks name files and folders as in [id].tsx.
	bracketed := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(pattern)
	matches := func(name string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || bracketed != pattern && doublestar.MatchUnvalidated(bracketed, name)
	}
	if !filepath.IsAbs(base) && !path.IsAbs(base) {
		base = path.Join(args.Path, base)
	}
	base, _ = pathname.Meant(r.Boundary, base)
	if err := pathname.Guessed(r.Boundary, base); err != nil {
		return "", err
	}
	src, err := r.openToRead(ctx, base)
	if err != nil {
		return "", err
	}
	defer src.Close()

	found, omitted := earliest[string]{limit: maxGlobbed}, newOmissions(src.Path)
	opts := r.walkOptions(args.All)
	opts.Skipped = omitted.add
	err = walk.Parallel(ctx, src.Real, opts, func(e walk.Entry) error {
		if (e.IsDir() || !foldersOnly) && matches(e.Rel) {
			found.add(e.Rel, 1, display(src.Path, e))
		}
		if !strings.Contains(pattern, "**") && strings.Count(e.Rel, "/") >= strings.Count(pattern, "/") {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return "", named(src.Path, err)
	}
	r.Detail.Count = found.count
	out := listing{limit: maxGlobbed}
	for _, f := range found.kept {
		out.add(oneLine(f.value))
	}
	if left := found.count - out.lines; left > 0 {
		fmt.Fprintf(&out, "[%d more not shown; narrow the pattern.]", left)
	}
	return cmp.Or(out.String(), "No paths match.") + omitted.note(found.count > 0), nil
}

// slashed takes backslashes for Windows' separators, unless they escape a bracket or a brace.
func slashed(pattern string) string {
	if strings.ContainsAny(pattern, "/[") || strings.Contains(pattern, `\{`) {
		return filepath.ToSlash(pattern)
	}
	return strings.ReplaceAll(pattern, `\`, "/")
}

func checkGlob(pattern string) error {
	if err := pathglob.Check(pattern); err != nil {
		return fmt.Errorf("the glob %.200q: %w", pattern, err)
	}
	return nil
}

// anyDepth makes a pattern without a folder match a name anywhere.
func anyDepth(pattern string) string {
	if strings.Contains(pattern, "/") {
		return pattern
	}
	return "**/" + pattern
}

// filter picks files by globs: any of include, if there are some, and none of exclude.
type filter struct{ include, exclude []string }

// parseFilter reads globs parted by commas or spaces, which models use alike.
func parseFilter(globs string) (filter, error) {
	var f filter
	depth := 0
	for _, pattern := range strings.FieldsFunc(globs, func(c rune) bool {
		depth += strings.Count(string(c), "{") - strings.Count(string(c), "}")
		return depth == 0 && (c == ',' || c == ' ')
	}) {
		pattern, negated := strings.CutPrefix(slashed(pattern), "!")
		if err := checkGlob(pattern); err != nil {
			return f, err
		}
		pattern = strings.TrimPrefix(anyDepth(strings.TrimSuffix(pattern, "/")), "./") + "/**"
		if negated {
			f.exclude = append(f.exclude, pattern)
		} else {
			f.include = append(f.include, pattern)
		}
	}
	return f, nil
}

// admits takes a file's path both from the searched folder and from the
// workspace, since a glob may be written from either.
func (f filter) admits(rel, full string) bool {
	matchesAny := func(patterns []string) bool {
		for _, p := range patterns {
			if doublestar.MatchUnvalidated(p, rel) || !strings.HasPrefix(p, "**/") && doublestar.MatchUnvalidated(p, full) {
				return true
			}
		}
		return false
	}
	return (f.include == nil || matchesAny(f.include)) && !matchesAny(f.exclude)
}
