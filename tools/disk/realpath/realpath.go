// Package realpath compares paths by where they lead and not by how they are
// spelled.
package realpath

import "path/filepath"

// Of resolves the links in as much of path as exists.
func Of(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Of(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is root or lies under it. It resolves no links.
func Within(path, root string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}

// Own is Of for a path that may itself be a link: it names the link, not where that leads.
func Own(path string) string { return filepath.Join(Of(filepath.Dir(path)), filepath.Base(path)) }
