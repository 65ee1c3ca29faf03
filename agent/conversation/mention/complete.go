package mention

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"

	"reasonix/tools/pathname/atsign"
	"reasonix/tools/walk"
)

const maxCompletions = 50

// Completion is one way to go on with a reference.
type Completion struct {
	// Path ends in a slash for a folder.
	Path string
	// Insert replaces what was typed. It starts with the @ and is quoted if need be.
	Insert string
}

// Unquote returns the path that has been typed so far after an @.
func Unquote(typed string) string {
	return strings.ReplaceAll(strings.ReplaceAll(typed, `"`, ""), `\ `, " ")
}

// Complete offers the entries of one folder for what was typed after an @: names
// that start with its last part, then names that contain it, in either case. Dot
// files and what is ignored are offered only once their first letter is typed.
func (s Sources) Complete(ctx context.Context, prefix string) []Completion {
	dir, part := path.Split(Unquote(prefix))
	p, err := s.Boundary.Resolve(dir + ".")
	if err != nil || s.conceals(p.Real) {
		return nil
	}
	part = strings.ToLower(part)
	var starting, containing []Completion
	offer := func(e walk.Entry, noise bool) {
		name := strings.ToLower(e.Name())
		noise = noise || name[0] == '.'
		switch {
		case strings.HasPrefix(name, part) && (part != "" || !noise) && len(starting) < maxCompletions:
			starting = append(starting, completion(dir, e))
		case strings.Contains(name, part) && !noise && len(containing) < maxCompletions:
			containing = append(containing, completion(dir, e))
		}
	}
	opts := s.walkOptions()
	opts.Skipped = func(e walk.Entry, why walk.Reason) {
		if why != walk.Repository {
			offer(e, true)
		}
	}
	// A folder that cannot be listed simply has nothing to offer.
	walk.Ordered(ctx, p.Real, opts, func(e walk.Entry) error { offer(e, false); return fs.SkipDir })
	all := append(starting, containing...)
	return all[:min(len(all), maxCompletions)]
}

func completion(dir string, e walk.Entry) Completion {
	info, err := os.Stat(e.Path)
	return CompletionOf(withSlash(dir+e.Name(), err == nil && info.IsDir()))
}

// CompletionOf returns the reference to a path.
func CompletionOf(name string) Completion {
	if atsign.Bare(name) {
		return Completion{name, "@" + name}
	}
	if strings.Contains(name, `"`) {
		return Completion{name, "@'" + name + "'"}
	}
	return Completion{name, `@"` + name + `"`}
}
