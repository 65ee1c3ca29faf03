package credential

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk/pathglob"
	"reasonix/tools/disk/realpath"
)

// The search for links inside a hidden folder goes this far.
const (
	linkDepth   = 2
	linkFolders = 12
)

// search is one look at the disk. It precedes every tool call, so it goes by remembered
// listings and costs about one system call for each folder on the way.
type search struct {
	*Finder
	home   string
	listed map[string]listing
	found  []Found
	// seen has the index in found of each real path.
	seen map[string]int
}

type listing struct {
	entries []pathglob.Entry
	closed  bool
}

// spot is a path, where it leads, and the type of what is there.
type spot struct {
	name, real string
	kind       fs.FileMode
}

// missing is the kind of a spot with nothing there.
const missing = fs.ModeIrregular

func spotAt(name string) spot {
	switch info, err := os.Stat(name); {
	case err == nil:
		return spot{name, realpath.Of(name), info.Mode().Type()}
	case errors.Is(err, fs.ErrPermission):
		return spot{name, realpath.Of(name), fs.ModeDir}
	}
	return spot{name, name, missing}
}

func (at spot) child(e pathglob.Entry) spot {
	if e.Type&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // the second is a junction
		return spotAt(filepath.Join(at.name, e.Name))
	}
	return spot{filepath.Join(at.name, e.Name), filepath.Join(at.real, e.Name), e.Type}
}

func (s *search) list(dir spot) listing {
	list, known := s.listed[dir.real]
	if !known && dir.kind.IsDir() {
		entries, err := s.lister.List(dir.real)
		list = listing{entries, errors.Is(err, fs.ErrPermission)}
		s.listed[dir.real] = list
	}
	return list
}

// starts returns where a variable leads.
func (s *search) starts(variable string) (spots []spot) {
	dirs := filepath.SplitList(os.Getenv(variable))
	if usual, ok := usualFolders[variable]; ok && s.home != "" {
		dirs = append(dirs, filepath.Join(s.home, usual))
	}
	for _, dir := range dirs {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = filepath.Join(s.home, rest)
		}
		if filepath.IsAbs(dir) {
			spots = append(spots, spotAt(filepath.Clean(dir)))
		}
	}
	return slices.Compact(spots)
}

func (s *search) descend(at Location, dir spot, parts []string) {
	if len(parts) == 0 {
		s.add(at, dir)
		return
	}
	list := s.list(dir)
	if list.closed {
		// A command that may write there could have closed the folder, to open it again unwatched.
		rest := filepath.Join(parts...)
		s.record(Found{Name: filepath.Join(dir.name, rest), Real: filepath.Join(dir.real, rest), Of: at.row.of})
	}
	start, _, wild := strings.Cut(parts[0], "*")
	for _, e := range list.entries {
		matches := len(e.Name) == len(start) && strings.EqualFold(e.Name, start)
		if wild && strings.HasPrefix(e.Name, start) {
			matches, _ = path.Match(parts[0], e.Name)
		}
		if matches {
			s.descend(at, dir.child(e), parts[1:])
		}
	}
}

func (s *search) add(at Location, there spot) {
	// People lead their history to /dev/null.
	if !there.kind.IsRegular() && (!there.kind.IsDir() || at.Settings) {
		return
	}
	found := Found{Name: there.name, Real: there.real, Of: at.row.of, Programs: strings.Fields(at.row.programs)}
	if at.Settings {
		var secrets bool
		if found.Copy, secrets = s.scrub(there.name, at.row); !secrets {
			return
		}
		if first, _, _ := strings.Cut(at.row.settings, ","); path.Base(first) == filepath.Base(there.name) || strings.EqualFold(at.Start[1:], at.row.variable) {
			found.Variable = at.row.variable
		}
	}
	if s.record(found) && there.kind.IsDir() {
		s.followLinks(there, found.Of)
	}
}

// record reports false for what is known, or is no credential of its own.
func (s *search) record(found Found) bool {
	i, known := s.seen[found.Real]
	if known && (s.found[i].Of != found.Of || found.Copy == "") {
		s.found[i].Copy = "" // One program's rules would leave another's secrets in.
	}
	if known || strings.HasPrefix(s.home, found.Real) && realpath.Within(s.home, found.Real) {
		return false
	}
	s.seen[found.Real], s.found = len(s.found), append(s.found, found)
	if found.Real == found.Name || s.home == "" || !realpath.Within(found.Real, s.home) {
		return true
	}
	// It is kept in a folder of dot files, whose history has it too.
	for dir := filepath.Dir(found.Real); dir != s.home; dir = filepath.Dir(dir) {
		if history := spotAt(filepath.Join(dir, ".git")); history.kind.IsDir() {
			s.record(Found{Name: history.real, Real: history.real, Of: "dot files"})
		}
	}
	return true
}

// followLinks adds what the entries of a hidden folder lead to elsewhere.
func (s *search) followLinks(folder spot, of string) {
	level := []spot{folder}
	for range linkDepth {
		var next []spot
		for _, dir := range level {
			for _, e := range s.list(dir).entries {
				if e.Type.IsDir() && len(next) < linkFolders {
					next = append(next, dir.child(e))
				} else if e.Type == fs.ModeSymlink {
					if link := dir.child(e); !realpath.Within(link.real, folder.real) && s.isPrivate(link.real) {
						s.record(Found{Name: link.name, Real: link.real, Of: of})
					}
				}
			}
		}
		level = next
	}
}

// isPrivate reports whether a link's target is the user's data, and not a program, a
// skill or a part of the system that the folder merely refers to.
func (s *search) isPrivate(target string) bool {
	info, err := os.Stat(target)
	if err != nil {
		return false
	}
	if info.IsDir() {
		return realpath.Within(target, s.home) && !strings.Contains(target, "skills")
	}
	return info.Mode().IsRegular() && info.Mode()&0o111 == 0 && filepath.Ext(target) != ".md" && (realpath.Within(target, s.home) || info.Mode()&0o044 == 0)
}
