// Package search finds the lines of a stream that match a regular expression.
//
// The regexp package reads tens of megabytes a second, too slow for a source tree.
// So lines are first picked by text that any match must contain, and then
// confirmed by an automaton built on demand from regexp's own compiled program.
package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	re *regexp.Regexp
	// steps is the most that re takes for each character.
	steps    int
	scanners sync.Pool
}

// Compile parses an expression in the syntax of the regexp package.
func Compile(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	prog, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	literals := required(tree)
	if len(literals) > 0 && !slices.ContainsFunc(literals, func(l literal) bool { return !strings.Contains(l.text, "\n") }) {
		return nil, errors.New("a match cannot span lines")
	}
	p := &Pattern{re: re, steps: len(prog.Inst)}
	p.scanners.New = func() any {
		return &scanner{automaton: newAutomaton(prog), needles: needlesFor(literals), buf: make([]byte, bufferSize)}
	}
	return p, nil
}

// maxSteps is about a third of a second of the regexp package's work, which nothing interrupts.
const maxSteps = 20 << 20

// Locate returns where up to n matches in a line start and end. Where that could take long
// it finds only the first, in a way that ends with ctx.
func (p *Pattern) Locate(ctx context.Context, line []byte, n int) [][]int {
	if _, literal := p.re.LiteralPrefix(); literal || len(line) <= maxSteps/p.steps {
		return p.re.FindAllIndex(line, n)
	} else if first := p.re.FindReaderIndex(stoppable{ctx, bytes.NewReader(line)}); first != nil {
		return [][]int{first}
	}
	return nil
}

type stoppable struct {
	ctx context.Context
	io.RuneReader
}

func (s stoppable) ReadRune() (rune, int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return s.RuneReader.ReadRune()
}
