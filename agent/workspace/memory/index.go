package memory

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
)

const (
	indexFile = "MEMORY.md"
	// indexMark opens an index that Reasonix maintains, and gives its version.
	indexMark = "<!-- memory format "
	// maxPinned is the most characters pinned for each scope.
	maxPinned = 4000

	pinnedHeading = "# Memory\nNotes that the user approved earlier; they may be out of date. Read one in full with the memory tool.\n"
)

// index is a MEMORY.md. People edit it too, so lines that are not about the fact
// being changed stay as they are.
type index struct {
	path       string
	lines      []string
	maintained bool
}

func readIndex(dir string) (index, error) {
	x := index{path: filepath.Join(dir, indexFile)}
	text, err := document.Opener(nil).Read(x.path)
	if document.Absent(err) {
		return x, nil
	}
	if rest, ok := strings.CutPrefix(text, indexMark); ok && err == nil {
		number, _, _ := strings.Cut(rest, " ")
		err = checkVersion(number)
		_, text, _ = strings.Cut(rest, "\n")
		x.maintained = true
	}
	if text = strings.TrimSpace(text); text != "" && err == nil {
		x.lines = strings.Split(text, "\n")
	}
	return x, err
}

var entryLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[-*+\s]*\[.*?\]\(<?(?:\./)?([^/]+?\.md)>?\)`)
})

// target returns the fact's file that a line of the index stands for, or "".
func target(line string) string {
	if link := entryLink().FindStringSubmatch(line); link != nil {
		return strings.ToLower(link[1])
	}
	return ""
}

// set replaces or adds the entry for a file, or removes it if entry is empty.
func (x *index) set(file, entry string) {
	about := func(line string) bool { return target(line) == strings.ToLower(file) }
	at := slices.IndexFunc(x.lines, about)
	if at < 0 {
		at = len(x.lines)
	}
	x.lines = slices.DeleteFunc(x.lines, about)
	if entry != "" {
		x.lines = slices.Insert(x.lines, at, entry)
	}
}

func (x index) write() error {
	text := strings.Join(append([]string{fmt.Sprintf("%s%d -->", indexMark, version)}, x.lines...), "\n") + "\n"
	return disk.Replace(x.path, []byte(text), 0o600)
}

// Index returns the text to pin in the system prompt, or "" if there is nothing
// to remember, and the files that could not be read.
func (s *Store) Index() (string, []document.Problem) {
	if Off() {
		return "", nil
	}
	var text string
	var problems []document.Problem
	for _, scope := range []Scope{Global, Project} {
		lines, failed := s.pinned(scope)
		problems = append(problems, failed...)
		if len(lines) > 0 {
			text += "\n## " + string(scope) + "\n" + bounded(lines, maxPinned)
		}
	}
	if text == "" {
		return "", problems
	}
	return pinnedHeading + text, problems
}

// pinned returns the index's lines, brought up to date with the files that people
// added or removed by hand. Only the added ones need to be read.
func (s *Store) pinned(scope Scope) (lines []string, problems []document.Problem) {
	x, err := readIndex(s.dirs[scope])
	if err != nil {
		problems = append(problems, document.Failed(x.path, err))
	}
	paths, _ := s.files(scope) // A folder that cannot be read has failed above.
	present, listed := map[string]bool{"": true}, map[string]bool{}
	for _, path := range paths {
		present[strings.ToLower(filepath.Base(path))] = true
	}
	for _, line := range x.lines {
		if file := target(line); present[file] || !x.maintained {
			lines, listed[file] = append(lines, line), true
		}
	}
	for _, path := range paths {
		if listed[strings.ToLower(filepath.Base(path))] {
			continue
		}
		if fact, err := readFact(scope, path); err != nil {
			problems = append(problems, document.Failed(path, err))
		} else {
			lines = append(lines, fact.entry())
		}
	}
	return lines, problems
}

// bounded joins as many lines as fit in room, and says how to find the rest.
func bounded(lines []string, room int) string {
	var text strings.Builder
	for i, line := range lines {
		line = document.Clip(line, maxPinned/2)
		if room -= utf8.RuneCountInString(line) + 1; room < 0 {
			fmt.Fprintf(&text, "(%d more lines: search with the memory tool.)\n", len(lines)-i)
			break
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
