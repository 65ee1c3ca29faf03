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
				scores[name] = 3*d + distance(missing.Display, name)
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
	allowed := min(3, 1+len(stem(wanted))/5)
	if len(name) < len(wanted)-allowed || len(name) > len(wanted)+allowed {
		return 0, false
	}
	d = distance(wanted, name)
	return d, d <= allowed
}

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(last[j], last[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
