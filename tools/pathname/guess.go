package pathname

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/sandbox"
)

// homes are the folders whose names say nothing until the next part.
var homes = []string{"home", "Users", "mnt"}

// Guessed returns an error for an absolute name that starts in a folder which this
// machine lacks. Models recall /workspace or /home/user/project from their training.
func Guessed(b *sandbox.Boundary, name string) error {
	name = filepath.ToSlash(name)
	drive := len(name) > 2 && name[1:3] == ":/"
	if !drive && !path.IsAbs(name) {
		return nil
	}
	parts := strings.Split(strings.TrimPrefix(path.Clean(name), "/"), "/")
	depth := 1
	if slices.Contains(homes, parts[0]) && len(parts) > 1 {
		depth = 2
	}
	root := path.Join(parts[:depth]...) + "/"
	if !drive {
		root = "/" + root
	}
	if exists(b, root) {
		return nil
	}
	return fmt.Errorf("there is no %s here. Paths start at the workspace, %s%s", strings.TrimSuffix(root, "/"), b.Workspace, likely(b, parts))
}

// likely offers the longest end of a guessed path that the workspace has, or else has
// the folder of.
func likely(b *sandbox.Boundary, parts []string) string {
	parts = parts[max(0, len(parts)-maxParts):]
	for _, cut := range []int{0, 1} {
		for i := range len(parts) - cut {
			if exists(b, path.Join(parts[i:len(parts)-cut]...)) {
				return "; did you mean " + path.Join(parts[i:]...) + "?"
			}
		}
	}
	return ""
}
