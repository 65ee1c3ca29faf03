package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/tools/disk/realpath"
	"reasonix/tools/piped"
)

// An edit breaks other files by changing a declaration that they use. Only those are
// checked, so that an edit inside a function costs no more than its own file.

const maxDeclarations, maxDependents = 6, 12

// The protocol's kinds of symbol that need telling apart.
const kindModule, kindNamespace, kindClass, kindMethod, kindConstructor, kindFunction, kindObject = 2, 3, 5, 6, 9, 12, 19

type symbol struct {
	Name                  string
	Kind                  int
	Range, SelectionRange span
	Children              []symbol
}

// revision is a file's old text with the lines that an edit replaced, each run up to but
// without its second number.
type revision struct {
	lines []string
	runs  [][2]int
}

func revise(before, after string) revision {
	r := revision{lines: strings.Split(before, "\n")}
	for _, e := range udiff.Lines(before, after) {
		first := strings.Count(before[:e.Start], "\n")
		r.runs = append(r.runs, [2]int{first, first + len(slices.Collect(strings.Lines(before[e.Start:e.End])))})
	}
	return r
}

// touches reports whether any of the lines from first to last changed, or something came between them.
func (r revision) touches(first, last int) bool {
	return slices.ContainsFunc(r.runs, func(run [2]int) bool { return run[0] <= last && run[1] > first })
}

// changed returns where the declarations are named whose users may have broken.
func (r revision) changed(symbols []symbol) (names []position) {
	for _, s := range symbols {
		first, last := s.SelectionRange.Start.Line, s.Range.End.Line
		switch s.Kind {
		case kindModule, kindNamespace, kindClass, kindObject:
			last = r.headEnd(s)
			// A constructor is called by the name of its class.
			if slices.ContainsFunc(s.Children, func(c symbol) bool {
				return (c.Kind == kindConstructor || c.Name == "__init__") && r.touches(c.SelectionRange.Start.Line, r.headEnd(c))
			}) {
				last = s.Range.End.Line
			}
			names = append(names, r.changed(s.Children)...)
		case kindMethod, kindConstructor, kindFunction:
			last = r.headEnd(s)
		default: // A field is used without the name of its type.
			if r.touches(first, last) {
				names = append(names, r.changed(s.Children)...)
			}
		}
		if r.touches(first, last) {
			names = append(names, s.SelectionRange.Start)
		}
	}
	return names
}

// headEnd is the line on which a declaration's body opens.
func (r revision) headEnd(s symbol) int {
	for i := s.SelectionRange.Start.Line; i < s.Range.End.Line; i++ {
		if line := lineOf(r.lines, i); strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":") {
			return i
		}
	}
	return s.Range.End.Line
}

// dependents returns files of the project that used what the edits changed. The texts are by path.
func (s *server) dependents(ctx context.Context, root string, before, after map[string]string) ([]string, error) {
	if err := s.show(ctx, before); err != nil {
		return nil, err
	}
	// distance is 0 for a file beside one that was edited.
	distance, asked := map[string]int{}, 0
	for _, path := range slices.Sorted(maps.Keys(before)) {
		var symbols []symbol
		if err := s.ask(ctx, piped.Request("textDocument/documentSymbol", about{Document: textDocument{URI: uriOf(path)}}), &symbols); fatal(err) {
			return nil, err
		}
		for _, name := range revise(before[path], after[path]).changed(symbols) {
			if asked++; asked > maxDeclarations {
				break
			}
			uses, err := s.locate(ctx, "references", path, name)
			if fatal(err) {
				return nil, err
			}
			for _, use := range uses {
				user := use.URI.path()
				if _, edited := before[user]; !edited && realpath.Within(user, root) && s.language.id(user) != "" {
					way, _ := filepath.Rel(filepath.Dir(path), user)
					distance[user] = strings.Count(way, string(filepath.Separator))
				}
			}
		}
	}
	users := slices.SortedFunc(maps.Keys(distance), func(a, b string) int { return cmp.Or(distance[a]-distance[b], cmp.Compare(a, b)) })
	return users[:min(len(users), maxDependents)], nil
}

// fatal is false for a server that merely has no answer, as for a file that does not parse.
func fatal(err error) bool {
	_, refused := errors.AsType[*piped.Error](err)
	return err != nil && !refused
}
