package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxMemory bounds what an automaton remembers; past it, it starts afresh.
const maxMemory = 4 << 20

// endOfLine stands for the edge of the text, as in the syntax package.
const endOfLine = -1

// automaton answers whether a line matches, with one table look-up a character.
// Its states are sets of the program's instructions, made when first needed.
type automaton struct {
	prog    *syntax.Prog
	states  map[string]*state
	start   *state
	matched *state
	memory  int
	// stop, once closed, ends the work on a line, which a hard pattern can drag out for minutes.
	stop <-chan struct{}
}

type state struct {
	ascii [utf8.RuneSelf]*state
	end   *state
	other map[rune]*state
	// threads are the instructions to run next, and previous is a character of the
	// same kind as the last one read, for ^ and \b.
	threads  []uint32
	previous rune
}

func newAutomaton(prog *syntax.Prog) *automaton {
	a := &automaton{prog: prog, matched: new(state)}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.states, a.memory = map[string]*state{}, 0
	a.start = &state{previous: endOfLine}
}

func (a *automaton) matches(line []byte) bool {
	s, matched := a.start, a.matched
	for i := 0; i < len(line); {
		var next *state
		if c := line[i]; c < utf8.RuneSelf {
			if next = s.ascii[c]; next == nil {
				if a.stopped() {
					return false
				}
				next = a.step(s, rune(c))
				s.ascii[c] = next
			}
			i++
		} else {
			r, size := utf8.DecodeRune(line[i:])
			if next = a.stepWide(s, r); next == nil {
				return false
			}
			i += size
		}
		if s = next; s == matched {
			return true
		}
	}
	if s.end == nil {
		s.end = a.step(s, endOfLine)
	}
	return s.end == matched
}

func (a *automaton) stopped() bool {
	select {
	case <-a.stop:
		return true
	default:
		return false
	}
}

// stepWide returns nil after a stop.
func (a *automaton) stepWide(s *state, r rune) *state {
	next := s.other[r]
	if next == nil && !a.stopped() {
		if s.other == nil {
			s.other = map[rune]*state{}
		}
		next = a.step(s, r)
		s.other[r] = next
		a.memory += 32
	}
	return next
}

// step runs the threads of s, and a new one from the start, up to and over r.
func (a *automaton) step(s *state, r rune) *state {
	around := syntax.EmptyOpContext(s.previous, r)
	seen := make([]bool, len(a.prog.Inst))
	var survivors []uint32
	for todo := append(slices.Clone(s.threads), uint32(a.prog.Start)); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return a.matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^around == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				survivors = append(survivors, inst.Out)
			}
		}
	}
	return a.intern(survivors, r)
}

func (a *automaton) intern(threads []uint32, previous rune) *state {
	slices.Sort(threads)
	threads = slices.Compact(threads)
	key := []byte{' '}
	if syntax.IsWordChar(previous) {
		key[0] = 'a'
	}
	for _, pc := range threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if a.memory > maxMemory {
		a.reset()
	}
	s := a.states[string(key)]
	if s == nil {
		s = &state{threads: threads, previous: rune(key[0])}
		a.states[string(key)] = s
		a.memory += 8*len(s.ascii) + 6*len(threads)
	}
	return s
}
