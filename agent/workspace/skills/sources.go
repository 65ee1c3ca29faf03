// Package skills loads the instructions that people keep as Markdown files:
// skills, which the model finds in an index and loads on demand; subagent
// profiles, which are skills that run in a conversation of their own; and custom
// slash commands.
package skills

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk/document"
)

// Scope is where a skill or command comes from.
type Scope string

// The scopes. Of two skills with one name, the earlier scope's is used.
const (
	Project Scope = "project"
	Custom  Scope = "custom"
	Global  Scope = "global"
	Builtin Scope = "builtin"
)

// Sources says where to look. An empty field is not looked in.
type Sources struct {
	// Home is the Reasonix home, and UserHome the user's own.
	Home, UserHome string
	// Workspace comes before Root, the top of the repository that it lies in.
	Workspace, Root string
	// Paths are further folders of skills, Excluded those not to look in, and
	// Disabled the names to leave out.
	Paths, Excluded, Disabled []string
	// Open opens every file outside the Reasonix home. The agent may have made
	// such a file a link to a secret.
	Open document.Opener
}

// folder is one place that holds skills, profiles or commands.
type folder struct {
	path  string
	scope Scope
	open  document.Opener
}

// folders lists the places named kind, in order of precedence.
func (s Sources) folders(kind string, custom []string) []folder {
	own := filepath.Join(s.Home, kind)
	var all []folder
	add := func(path string, scope Scope) {
		if path != own && !slices.ContainsFunc(all, func(f folder) bool { return f.path == path }) {
			all = append(all, folder{path, scope, s.Open})
		}
	}
	under := func(base string, scope Scope, conventions ...string) {
		for _, convention := range conventions {
			if base != "" {
				add(filepath.Join(base, convention, kind), scope)
			}
		}
	}
	under(s.Workspace, Project, ".reasonix", ".agents", ".agent", ".claude")
	under(s.Root, Project, ".reasonix", ".agents", ".agent", ".claude")
	for _, path := range custom {
		add(path, Custom)
	}
	if s.Home != "" {
		all = append(all, folder{path: own, scope: Global})
	}
	under(s.UserHome, Global, ".agents", ".agent", ".claude")
	return slices.DeleteFunc(all, func(f folder) bool { return slices.Contains(s.Excluded, f.path) })
}

// Links can form loops and lead anywhere, so a scan is bounded.
const (
	maxDepth   = 4
	maxFolders = 5000
)

// scan visits the folders under one root, through links, each once.
type scan struct {
	seen     map[string]bool
	problems *[]document.Problem
}

// list returns the files and subfolders of dir that are not hidden by a dot.
func (s *scan) list(dir string) (files, folders []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		if !document.Absent(err) {
			*s.problems = append(*s.problems, document.Failed(dir, err))
		}
		return nil, nil
	}
	real, _ := filepath.EvalSymlinks(dir)
	if s.seen[real] || len(s.seen) >= maxFolders {
		return nil, nil
	}
	s.seen[real] = true
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."), name == "node_modules":
		case isFolder(dir, entry):
			folders = append(folders, name)
		default:
			files = append(files, name)
		}
	}
	return files, folders
}

func isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && info.IsDir()
}
