// Package citation checks the links from an answer to the workspace, so that a
// reference to a file or line that does not exist is caught as it is made.
package citation

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/yuin/goldmark/ast"

	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/sandbox"
)

// The values of event.Citation.Reason. They are fixed, so a page can translate them.
const (
	NoSuchFile = "no such file"
	PastTheEnd = "past the end"
	Outside    = "outside the workspace"
	Folder     = "a folder, not a file"
	BadRange   = "not a range of lines"
	Unreadable = "cannot be read as text"
)

// maxChecked bounds the files that one answer can have read. Later links get no verdict.
const maxChecked = 1000

// Check returns a verdict on each distinct link in an answer that names a file, in
// order of appearance. Web links, anchors, images and code are left alone.
func Check(answer string, b *sandbox.Boundary) []event.Citation {
	if !strings.Contains(answer, "](") && !strings.Contains(answer, "]:") {
		return nil
	}
	var citations []event.Citation
	c := checker{b, map[string]int{}}
	for _, written := range destinations(answer) {
		if len(citations) == maxChecked {
			break
		}
		if t, ok := parseTarget(written); ok {
			citation := c.check(t)
			citation.Target, citation.OK = written, citation.Reason == ""
			citations = append(citations, citation)
		}
	}
	return citations
}

// destinations reads the answer as the page does, so that each verdict finds its link.
func destinations(answer string) (found []string) {
	seen := map[string]bool{}
	for _, section := range markdown.Split(answer) {
		source, document := section.Parse()
		ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if link, ok := n.(*ast.Link); ok && entering && !seen[string(link.Destination)] && !isFootnote(link, source) {
				seen[string(link.Destination)] = true
				found = append(found, string(link.Destination))
			}
			return ast.WalkContinue, nil
		})
	}
	return found
}

// isFootnote spots [^1], which CommonMark reads as a link if its note is one word.
func isFootnote(link *ast.Link, source []byte) bool {
	label, ok := link.FirstChild().(*ast.Text)
	return ok && strings.HasPrefix(string(label.Value(source)), "^")
}

type checker struct {
	boundary *sandbox.Boundary
	lines    map[string]int // by real path
}

func (c checker) check(t target) event.Citation {
	citation := c.checkPath(t.path, t)
	if citation.Reason == NoSuchFile && t.verbatim != t.path {
		if other := c.checkPath(t.verbatim, t); other.Reason != NoSuchFile {
			return other
		}
	}
	return citation
}

func (c checker) checkPath(name string, t target) event.Citation {
	p, err := c.boundary.Resolve(name)
	switch {
	// A hidden file is judged by its name alone, just as if it were not there.
	case err != nil && c.looksInside(name):
		return event.Citation{Reason: NoSuchFile}
	case err != nil || !filepath.IsLocal(p.Display):
		return event.Citation{Reason: Outside}
	}
	reason := c.checkFile(p, t)
	if reason == NoSuchFile {
		return event.Citation{Reason: reason}
	}
	return event.Citation{Path: p.Display, Line: t.line, EndLine: t.endLine, Reason: reason}
}

func (c checker) looksInside(name string) bool {
	rel, err := filepath.Rel(c.boundary.Workspace, name)
	return filepath.IsLocal(name) || err == nil && filepath.IsLocal(rel)
}

// checkFile returns the reason why t is broken, or "".
func (c checker) checkFile(p sandbox.Path, t target) string {
	file, err := c.boundary.OpenReal(p.Real)
	if errors.Is(err, fs.ErrPermission) {
		return Unreadable
	} else if err != nil {
		return NoSuchFile
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return Unreadable
	case info.IsDir():
		return Folder
	case !t.hasLines:
		return ""
	case t.line < 1 || t.endLine < t.line:
		return BadRange
	}
	if _, counted := c.lines[p.Real]; !counted {
		page, err := textfile.ReadPage(context.Background(), file, textfile.Range{From: textfile.Position{Line: t.endLine}, Lines: 1, Budget: 4000})
		if err != nil {
			return Unreadable
		}
		if page.Total < 0 {
			return "" // the file goes on far beyond the cited line
		}
		c.lines[p.Real] = page.Total
	}
	if t.endLine > c.lines[p.Real] {
		return PastTheEnd
	}
	return ""
}
