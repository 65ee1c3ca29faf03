package pdftext

import (
	"errors"
	"math"
	"strings"

	"github.com/ledongthuc/pdf"
)

// maxNesting bounds forms that draw forms.
const maxNesting = 8

// sheet gathers a page's text in the order in which it is drawn. A PDF has no spaces or
// lines, only places, and the library's own reading knows neither the widths of most
// fonts nor the text inside forms.
type sheet struct {
	text  strings.Builder
	limit int
	// x and y are where the last glyph ended.
	x, y     float64
	pictured bool
	// illegible counts the glyphs whose font does not say what they are.
	illegible int
}

// matrix is an affine map, in the order in which PDF writes one.
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// pen is as much of the graphics state as places text.
type pen struct {
	page, line, at                               matrix
	font                                         *font
	size, leading, stretch, charSpace, wordSpace float64
}

func (p *pen) newLine(x, y float64) {
	p.line = shift(x, y).then(p.line)
	p.at = p.line
}

func (p *pen) advance(by float64) { p.at = shift(by*p.stretch, 0).then(p.at) }

func (s *sheet) read(page pdf.Page) error {
	if page.V.IsNull() {
		return errors.New("the page is missing")
	}
	if contents := page.V.Key("Contents"); !contents.IsNull() {
		s.draw(contents, page.Resources(), pen{page: shift(0, 0), stretch: 1}, 0)
	}
	return nil
}

func (s *sheet) draw(contents, resources pdf.Value, p pen, depth int) {
	fonts := map[string]*font{}
	var saved []pen
	pdf.Interpret(contents, func(stack *pdf.Stack, op string) {
		args := operands(stack)
		var n matrix
		for i := range min(len(args), len(n)) {
			n[i] = args[i].Float64()
		}
		var last pdf.Value
		if len(args) > 0 {
			last = args[len(args)-1]
		}
		switch op {
		case "q":
			saved = append(saved, p)
		case "Q":
			if len(saved) > 0 {
				p, saved = saved[len(saved)-1], saved[:len(saved)-1]
			}
		case "cm":
			p.page = n.then(p.page)
		case "BT":
			p.line, p.at = shift(0, 0), shift(0, 0)
		case "Tm":
			p.line, p.at = n, n
		case "Td":
			p.newLine(n[0], n[1])
		case "TD":
			p.leading = -n[1]
			p.newLine(n[0], n[1])
		case "TL":
			p.leading = n[0]
		case "Tc":
			p.charSpace = n[0]
		case "Tw":
			p.wordSpace = n[0]
		case "Tz":
			p.stretch = n[0] / 100
		case "Tf":
			name := args[0].Name()
			if fonts[name] == nil {
				fonts[name] = loadFont(resources.Key("Font").Key(name))
			}
			p.font, p.size = fonts[name], n[1]
		case "T*", "'", `"`:
			p.newLine(0, -p.leading)
			s.show(&p, last)
		case "Tj":
			s.show(&p, last)
		case "TJ":
			for i := range last.Len() {
				s.show(&p, last.Index(i))
			}
		case "BI":
			s.pictured = true
		case "Do":
			s.place(resources.Key("XObject").Key(last.Name()), resources, p, depth)
		}
	})
}

func operands(stack *pdf.Stack) []pdf.Value {
	args := make([]pdf.Value, stack.Len())
	for i := range args {
		args[len(args)-1-i] = stack.Pop()
	}
	return args
}

// place draws a form, or notes an image.
func (s *sheet) place(object, resources pdf.Value, p pen, depth int) {
	if object.Key("Subtype").Name() != "Form" {
		s.pictured = true
		return
	}
	if own := object.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if given := object.Key("Matrix"); given.Len() == len(matrix{}) {
		var m matrix
		for i := range m {
			m[i] = given.Index(i).Float64()
		}
		p.page = m.then(p.page)
	}
	if depth < maxNesting {
		s.draw(object, resources, p, depth+1)
	}
}

// show writes a string, or moves back by a number of thousandths of the font's size.
func (s *sheet) show(p *pen, item pdf.Value) {
	p.advance(-item.Float64() / 1000 * p.size)
	if item.RawString() == "" || s.text.Len() > s.limit {
		return
	}
	if p.font == nil {
		p.font = loadFont(pdf.Value{})
	}
	s.separate(p.at.then(p.page), p.size*p.font.height)
	for g := range p.font.glyphs(item.RawString()) {
		if s.text.WriteString(g.text); g.text == unknown {
			s.illegible++
		}
		if p.advance(g.width*p.size + p.charSpace); g.text == " " {
			p.advance(p.wordSpace)
		}
	}
	end := p.at.then(p.page)
	s.x, s.y = end[4], end[5]
}

// separate writes what lies between the last glyph and one that starts at m.
func (s *sheet) separate(m matrix, size float64) {
	scale := math.Hypot(m[0], m[1])
	dx, dy, em := m[4]-s.x, m[5]-s.y, math.Abs(size)*scale*scale
	along, across := (dx*m[0]+dy*m[1])/em, math.Abs(dy*m[0]-dx*m[1])/em
	switch {
	case across > 2:
		s.text.WriteString("\n\n")
	case across > 0.7:
		s.text.WriteString("\n")
	case along > 1.5:
		s.text.WriteString("\t")
	case (along > 0.15 || along < -1.5) && !strings.HasSuffix(s.text.String(), " "):
		s.text.WriteString(" ")
	}
}
