package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// A section has at most SectionSize bytes, and unless it is the last at least leastSection.
const (
	SectionSize  = 16 << 10
	leastSection = SectionSize / 8
)

// Section is a stretch of a text that can be drawn without the rest, so that showing
// some of a long answer does not cost all of it.
type Section struct {
	// Lead is made-up Markdown that opens again the blocks that were cut to begin Text.
	Lead, Text string
	// CodeGoesOn says that it ends within a code block.
	CodeGoesOn  bool
	definitions definitions
}

// Parse returns the section's tree, and the source that it points into.
func (s Section) Parse() ([]byte, ast.Node) {
	source := []byte(s.Lead + s.Text)
	return source, parse(source, s.definitions)
}

// Split returns the sections of a text, of which there is at least one. A link in any of
// them finds its definition in any other.
func Split(text string) (sections []Section) {
	rest := Section{Text: text}
	for len(rest.Text) > SectionSize {
		var first Section
		first, rest = rest.Cut()
		sections = append(sections, first)
	}
	if sections = append(sections, rest); len(sections) > 1 {
		all := definitions{}
		for i, s := range sections {
			all.gather(s)
			sections[i].definitions = all
		}
	}
	return sections
}

func (d definitions) gather(s Section) {
	if !strings.Contains(s.Text, "]:") {
		return
	}
	ast.Walk(Blocks([]byte(s.Lead+s.Text)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if found, ok := n.(*ast.LinkReferenceDefinition); ok {
			if label := util.ToLinkReference(found.Label); d[label] == nil {
				d[label] = parser.NewReference(found.Label, found.Destination, found.Title)
			}
		}
		return ast.WalkContinue, nil
	})
}

// Cut parts a text of more than SectionSize, between blocks if it can. Nothing beyond that
// size moves the place, so a text is cut alike while it grows and once it is whole.
func (s Section) Cut() (first, rest Section) {
	end := endOfWindow(s.Text)
	source, least := []byte(s.Lead+s.Text[:end]), len(s.Lead)+leastSection
	at, within, n := len(source), []ast.Node(nil), Blocks(source).LastChild()
	for ; n != nil; n = n.LastChild() {
		if start := LineStart(source, min(max(n.Pos(), 0), len(source))); start >= least {
			at, n = start, nil
			break
		}
		if kind := n.Kind(); kind != ast.KindList && kind != ast.KindListItem && kind != ast.KindBlockquote {
			break
		}
		within = append(within, n)
	}
	lead, margin := Reopen(within)
	switch n := n.(type) {
	case *gfm.Table:
		header, _, _ := bytes.Cut(source[min(max(n.Pos(), 0), len(source)):], []byte("\n"))
		if start := LineStart(source, min(n.LastChild().Pos(), len(source))); start >= least && n.ChildCount() > 2 {
			at, lead = start, lead+margin+string(header)+"\n"+margin+Rule(n)+"\n"
		}
	case *ast.FencedCodeBlock:
		if lines := n.Lines(); lines.Len() > 0 && lines.At(lines.Len()-1).Stop >= len(source) {
			first.CodeGoesOn, lead = true, lead+margin+Opener(source, n, len(margin))+"\n"
			// The next section gets a line of the code, in case the fence closes after it.
			if start := LineStart(source, len(source)-1); start >= least {
				at = start
			}
		}
	}
	if source[at-1] != '\n' {
		lead += margin
	}
	if len(lead) > leastSection {
		lead, first.CodeGoesOn = "", false
	}
	at -= len(s.Lead)
	first.Lead, first.Text = s.Lead, s.Text[:at]
	return first, Section{Lead: lead, Text: s.Text[at:]}
}

// endOfWindow returns the end of the last line that fits a section, or else of the last
// word or character.
func endOfWindow(text string) int {
	for _, gap := range []byte("\n ") {
		if end := strings.LastIndexByte(text[:SectionSize], gap) + 1; end >= leastSection {
			return end
		}
	}
	end := SectionSize
	for end > SectionSize-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// WholeCode returns all of the code block that goes on after the first of some sections,
// and false if they end before it does.
func WholeCode(sections []Section) (string, bool) {
	var source bytes.Buffer
	source.WriteString(sections[0].Lead)
	for _, s := range sections {
		if source.WriteString(s.Text); s.CodeGoesOn {
			continue
		}
		code, cut := "", len(sections[0].Lead)+len(sections[0].Text)
		ast.Walk(Blocks(source.Bytes()), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if n.Kind() == ast.KindFencedCodeBlock && entering && n.Pos() < cut {
				code = string(n.Lines().Value(source.Bytes()))
			}
			return ast.WalkContinue, nil
		})
		return code, true
	}
	return "", false
}
