// Package tomldoc finds and changes keys in the text of a TOML file, so that
// errors can name a line and edits leave every other byte alone. It only
// locates statements; a real parser must have accepted the text first.
package tomldoc

import (
	"slices"
	"strconv"
	"strings"
)

// Path names a value by its keys. An entry of an array of tables is named by
// its index, as in {"providers", "0", "name"}.
type Path []string

// With returns a longer copy of p.
func (p Path) With(keys ...string) Path { return slices.Concat(p, keys) }

func (p Path) String() string { return strings.Join(p, ".") }

// SameKey reports whether two spellings name one setting. Letter case and the
// marks between words do not count.
func SameKey(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_-"), strings.TrimLeft(b, "_-")
		if a == "" || b == "" {
			return a == b
		}
		if a[0]|0x20 != b[0]|0x20 {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func (p Path) under(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, SameKey)
}

func (p Path) is(other Path) bool { return len(p) == len(other) && p.under(other) }

// statement is a table header or a key with its value.
type statement struct {
	path   Path
	header bool
	// depth is how much of path comes from the enclosing header.
	depth int
	// start and end span whole lines; from and to span the value.
	start, end, from, to int
}

// Line returns the line that sets path, which may end in the index of a text in a list, or
// else that of the nearest table around it.
func Line(text string, path Path) int {
	statements := scan(text)
	for n := len(path); n > 0; n-- {
		if i := slices.IndexFunc(statements, func(s statement) bool { return s.path.under(path[:n]) }); i >= 0 {
			at := statements[i].start
			if index, err := strconv.Atoi(path[len(path)-1]); err == nil && n == len(path)-1 {
				at = statements[i].item(text, index)
			}
			return 1 + strings.Count(text[:at], "\n")
		}
	}
	return 1
}

// item returns where a text of the statement's list begins.
func (st statement) item(text string, index int) int {
	for s := (scanner{text: text[:st.to], at: st.from}); s.at < st.to; {
		switch s.until(`#"'`); {
		case s.peek() == 0:
			return st.start
		case s.peek() == '#':
			s.toLineEnd()
		case index == 0:
			return s.at
		default:
			s.quoted()
			index--
		}
	}
	return st.start
}

// maxNesting bounds both the brackets around a value and the dots in a key.
const maxNesting = 8

// TooDeep returns the first line that nests further than any setting needs, or
// zero. It takes any text and comes before parsing, whose memory grows with the
// square of the depth.
func TooDeep(text string) (line int) {
	brackets, dots := 0, 0
	for s := (scanner{text: text}); s.at < len(text); {
		switch s.peek() {
		case '"', '\'':
			s.quoted()
			continue
		case '#':
			s.toLineEnd()
			continue
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case '.':
			dots++
		case '=', ',', '\n':
			dots = 0
		}
		if max(brackets, dots) > maxNesting {
			return 1 + strings.Count(text[:s.at], "\n")
		}
		s.at++
	}
	return 0
}

type scanner struct {
	text string
	at   int
	// entries counts the entries so far of each array of tables.
	entries map[string]int
}

func scan(text string) []statement {
	s := scanner{text: text, entries: map[string]int{}}
	var statements []statement
	var table Path
	for s.at < len(text) {
		st := statement{start: s.at}
		s.skip(" \t\r")
		switch s.peek() {
		case '#', '\n', 0:
		case '[':
			table = s.header()
			st.path, st.header = table, true
		default:
			st.path, st.depth = table.With(s.keys()...), len(table)
			s.skip("= \t")
			st.from, st.to = s.value()
		}
		s.toLineEnd()
		s.at = min(s.at+1, len(text))
		if st.end = s.at; st.path != nil {
			statements = append(statements, st)
		}
	}
	return statements
}

func (s *scanner) peek() byte {
	if s.at >= len(s.text) {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) skip(set string) {
	s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], set))
}

func (s *scanner) until(set string) {
	if n := strings.IndexAny(s.text[s.at:], set); n >= 0 {
		s.at += n
	} else {
		s.at = len(s.text)
	}
}

func (s *scanner) toLineEnd() { s.until("\n") }

func (s *scanner) header() Path {
	isArray := strings.HasPrefix(s.text[s.at:], "[[")
	s.skip("[")
	keys := s.keys()
	var path Path
	for i, key := range keys {
		path = append(path, key)
		if isArray && i == len(keys)-1 {
			s.entries[path.String()]++
		}
		if n := s.entries[path.String()]; n > 0 {
			path = append(path, strconv.Itoa(n-1))
		}
	}
	return path
}

func (s *scanner) keys() Path {
	var keys Path
	for {
		s.skip(" \t")
		start := s.at
		if c := s.peek(); c == '"' || c == '\'' {
			s.quoted()
			key, err := strconv.Unquote(s.text[start:s.at])
			if c == '\'' || err != nil {
				key = strings.Trim(s.text[start:s.at], string(c))
			}
			keys = append(keys, key)
		} else {
			s.until(" \t.=]\n")
			keys = append(keys, s.text[start:s.at])
		}
		if s.skip(" \t"); s.peek() != '.' {
			return keys
		}
		s.at++
	}
}

func (s *scanner) value() (from, to int) {
	from, to = s.at, s.at
	for depth := 0; s.at < len(s.text); {
		switch c := s.peek(); c {
		case '#', '\n':
			if depth == 0 {
				return from, to
			}
			s.toLineEnd()
			s.skip("\n")
			continue
		case ' ', '\t', '\r':
			s.at++
			continue
		case '"', '\'':
			s.quoted()
		case '[', '{':
			depth++
			s.at++
		case ']', '}':
			depth--
			s.at++
		default:
			s.at++
		}
		to = s.at
	}
	return from, to
}

// quoted steps over a string of any of the four kinds.
func (s *scanner) quoted() {
	mark := s.text[s.at : s.at+1]
	closer := mark
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(s.text[s.at:], triple) {
		closer = triple
	}
	for s.at += len(closer); s.at < len(s.text) && !strings.HasPrefix(s.text[s.at:], closer); s.at++ {
		if mark == `"` && s.peek() == '\\' {
			s.at++
		}
	}
	s.at = min(s.at+len(closer), len(s.text))
	if len(closer) == 3 {
		s.skip(mark) // the content may end with quotes of its own
	}
}
