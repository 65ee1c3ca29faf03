package lsp

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"reasonix/tools"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

//go:embed lsp.md
var description string

const schema = `{"type":"object","required":["action","path","symbol"],"properties":{
	"action":{"type":"string","enum":["definition","references"]},"path":{"type":"string"},"symbol":{"type":"string"},"line":{"type":"integer"}}}`

type arguments struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	Symbol string `json:"symbol"`
	Line   int    `json:"line"`
}

const (
	// patience is how long a question waits for a server, which goes on loading after that.
	patience = 30 * time.Second
	// maxTries is how many mentions of a symbol are tried, since the first may be in a comment.
	maxTries  = 8
	maxListed = 100
)

var errLoading = errors.New("the language server is still loading the project; use grep, or ask again later")

// Tool returns the lsp tool.
func (s *Servers) Tool(project func() Project) tools.Tool {
	return tools.New(tools.Spec{Name: "lsp", Description: description, Schema: schema, ReadOnly: true, Guarded: true, Path: "path"},
		func(ctx context.Context, call *tools.Call, args arguments) (string, error) {
			return s.answer(ctx, call, project(), args)
		})
}

func (s *Servers) answer(ctx context.Context, call *tools.Call, p Project, args arguments) (string, error) {
	file, err := call.Boundary.Resolve(args.Path)
	if err != nil {
		return "", err
	}
	if err := call.Authorize(ctx, tools.Action{Tool: "lsp", Effect: tools.EffectRead, Target: file.Real, ReadOnly: true}); err != nil {
		return "", err
	}
	l := languageOf(file.Real)
	if l == nil {
		return "", fmt.Errorf("no language server reads %s; name a source file, or use grep", file.Display)
	} else if l.installed(p.root()) == "" {
		return "", fmt.Errorf("%s is not installed; use grep", l.name())
	}
	text, err := readText(call.Boundary, file.Real)
	if err != nil {
		return "", err
	}
	places := mentions(text, args.Symbol, args.Line)
	if len(places) == 0 {
		return "", fmt.Errorf("%q does not appear in %s; name a file in which it does", args.Symbol, file.Display)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errLoading)
	defer cancel()
	var found locations
	var partial, answered bool
	var refusal error
	err = s.use(ctx, p, l, func(ctx context.Context, s *server) error {
		if err := s.show(ctx, map[string]string{file.Real: text}); err != nil {
			return err
		}
		for _, at := range places {
			if found, refusal = s.locate(ctx, args.Action, file.Real, at); fatal(refusal) {
				return refusal
			} else if answered = answered || refusal == nil; len(found) > 0 {
				break
			}
		}
		s.change(func() { partial = len(s.busy) > 0 })
		return nil
	})
	if err != nil {
		return "", err
	} else if !answered { // "None" would have the model remove what is in use.
		return "", fmt.Errorf("%s cannot tell (%w); use grep", l.name(), refusal)
	}
	lines, count := p.list(found)
	if call.Detail.Count = count; count == 0 {
		lines = []string{fmt.Sprintf("%s finds no %s of %s.", l.name(), args.Action, args.Symbol)}
	}
	if partial {
		lines = append(lines, "[The server is still indexing, so there may be more.]")
	}
	return strings.Join(lines, "\n"), nil
}

// mentions returns where a name stands as a word, nearest to a line first. For one such as
// pkg.Name it gives the last part, and settles for that part alone.
func mentions(text, name string, near int) (places []position) {
	name = strings.TrimSuffix(strings.TrimSpace(name), "()")
	last := name[strings.LastIndexAny(name, ".:>")+1:]
	if last == "" {
		return nil
	}
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }
	for i, line := range strings.Split(text, "\n") {
		for from := 0; strings.Contains(line[from:], name); {
			start := from + strings.Index(line[from:], name)
			if from = start + len(name); !inWord(utf8.DecodeLastRuneInString(line[:start])) && !inWord(utf8.DecodeRuneInString(line[from:])) {
				places = append(places, position{i, len(utf16.Encode([]rune(line[:from-len(last)])))})
				break
			}
		}
	}
	if len(places) == 0 && last != name {
		return mentions(text, last, near)
	}
	distance := func(p position) int { return max(p.Line+1-near, near-p.Line-1) }
	slices.SortStableFunc(places, func(a, b position) int { return distance(a) - distance(b) })
	// Another line's symbol of that name may be another thing.
	if len(places) > 0 && distance(places[0]) == 0 {
		return places[:1]
	}
	return places[:min(len(places), maxTries)]
}

// list shows places as grep does, less those that the model may not see.
func (p Project) list(found locations) (lines []string, count int) {
	slices.SortFunc(found, func(a, b location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Range.Start.Line-b.Range.Start.Line)
	})
	found = slices.CompactFunc(found, func(a, b location) bool { return a.URI == b.URI && a.Range.Start.Line == b.Range.Start.Line })
	var source []string
	read := ""
	for _, place := range found {
		path := realpath.Of(place.URI.path())
		if place.URI.path() == "" || p.Boundary.Hides(path) || p.Concealed(path) {
			continue
		} else if count++; count > maxListed {
			continue
		}
		if path != read {
			text, _ := p.read(path) // The place is of use without its line.
			source, read = strings.Split(text, "\n"), path
		}
		line := place.Range.Start.Line
		lines = append(lines, fmt.Sprintf("%s:%d: %s", p.display(path), line+1, document.Clip(p.Boundary.Secrets.Masker.Mask(lineOf(source, line)), 200)))
	}
	if count > maxListed {
		lines = append(lines, fmt.Sprintf("[and %d more]", count-maxListed))
	}
	return lines, count
}
