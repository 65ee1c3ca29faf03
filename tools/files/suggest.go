package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/sandbox"
	"reasonix/tools/spelling"
	"reasonix/tools/walk"
)

const (
	maxSuggestions = 3
	// maxConsidered keeps a mistyped name from costing a walk of a huge tree.
	maxConsidered = 30_000
)

// notFound is the error for a missing path. It offers like names from the nearest
// folder that does exist and, for a path inside it, from the whole workspace.
func (r request) notFound(ctx context.Context, missing sandbox.Path) error {
	scores := map[string]int{}
	wanted := strings.ToLower(filepath.Base(missing.Real))
	search := func(root sandbox.Path, deep bool) {
		considered := 0
		walk.Ordered(ctx, root.Real, r.walkOptions(!deep), func(e walk.Entry) error {
			if d, near := nameDistance(wanted, strings.ToLower(e.Name())); near {
				name := display(root, e)
				scores[name] = 3*d + spelling.Distance(missing.Display, name)
			}
			if considered++; considered == maxConsidered {
				return fs.SkipAll
			} else if !deep {
				return fs.SkipDir
			}
			return nil
		})
	}
	search(existingParent(missing), false)
	if workspace, err := r.Boundary.Resolve("."); err == nil && filepath.IsLocal(missing.Display) {
		search(workspace, true)
	}
	if len(scores) == 0 {
		return fmt.Errorf("%s does not exist", missing.Display)
	}
	names := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(scores[a]-scores[b], strings.Compare(a, b)) })
	return fmt.Errorf("%s does not exist; did you mean %s?", missing.Display, strings.Join(names[:min(len(names), maxSuggestions)], " or "))
}

func existingParent(p sandbox.Path) sandbox.Path {
	for {
		parent := sandbox.Path{Real: filepath.Dir(p.Real), Display: path.Dir(p.Display)}
		if _, err := os.Stat(parent.Real); err == nil || parent.Real == p.Real {
			return parent
		}
		p = parent
	}
}

// nameDistance takes a slip of the finger or another extension as near.
func nameDistance(wanted, name string) (d int, near bool) {
	stem := func(s string) string { return strings.TrimSuffix(s, path.Ext(s)) }
	if wanted != name && stem(wanted) != "" && stem(wanted) == stem(name) {
		return 2, true
	}
	return spelling.Within(wanted, name, min(3, 1+len(stem(wanted))/5))
}
