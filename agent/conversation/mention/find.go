package mention

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	maxReference = 1024
	maxReadings  = 64
	// trailing is the punctuation of a sentence that may follow a reference.
	trailing = `.,;:!?)]}>"'*_`
)

// reference is what follows an @ sign.
type reference struct {
	text   string
	quoted bool
	// after holds what follows the closing quote, which may be a range of lines.
	after string
}

// references yields what may be references in a message, outside its code.
func references(message string) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		for at := 0; ; {
			i := strings.IndexAny(message[at:], "@`~")
			if i < 0 {
				return
			}
			at += i
			if message[at] != '@' {
				at = skipCode(message, at)
				continue
			}
			if at++; at > 1 && joinsWord(message[at-2]) {
				continue
			}
			ref, length := readReference(message[at:min(len(message), at+maxReference)])
			if ref.text != "" && !yield(ref) {
				return
			}
			at += length
		}
	}
}

// joinsWord reports whether an @ after c is part of an address, or escaped.
func joinsWord(c byte) bool { return isAlphanumeric(rune(c)) || strings.IndexByte(`._+-/\@`, c) >= 0 }

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// skipCode returns the end of the code span or fence that starts at a backtick or
// tilde, or else the end of those marks. A fence left open runs to the end.
func skipCode(message string, at int) int {
	runEnd := func(from int) int { return len(message) - len(strings.TrimLeft(message[from:], message[at:at+1])) }
	opened := runEnd(at)
	marks, before := message[at:opened], strings.TrimRight(message[:at], " ")
	fence := len(marks) >= 3 && (before == "" || strings.HasSuffix(before, "\n"))
	if marks[0] == '~' && !fence {
		return opened
	}
	for from := opened; ; {
		i := strings.Index(message[from:], marks)
		if i < 0 && fence {
			return len(message)
		} else if i < 0 || !fence && strings.Contains(message[from:from+i], "\n\n") {
			return opened
		}
		end := runEnd(from + i)
		if fence || end == from+i+len(marks) {
			return end
		}
		from = end
	}
}

// readReference also returns how much of text cannot begin another reference.
func readReference(text string) (reference, int) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"「", "」"}} {
		if rest, ok := strings.CutPrefix(text, quotes[0]); ok {
			if inner, after, closed := strings.Cut(rest, quotes[1]); closed && !strings.Contains(inner, "\n") {
				return reference{inner, true, linePrefix().FindString(after)}, len(text) - len(after)
			}
			return reference{}, 0
		}
	}
	end := len(text)
	for i, r := range text {
		// Chinese has no spaces, so the next reference may follow at once.
		if unicode.IsSpace(r) && (i == 0 || text[i-1] != '\\') || r == '@' && i > 0 && !joinsWord(text[i-1]) || r == '`' {
			end = i
			break
		}
	}
	return reference{text: strings.ReplaceAll(text[:end], `\ `, " ")}, end
}

// lineRange is zero for a whole file.
type lineRange struct{ first, last int }

// reading is one way to take a reference.
type reading struct {
	path  string
	lines lineRange
}

var linePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?`) })

func parseLines(text string) lineRange {
	m := linePrefix().FindStringSubmatch(text)
	if m == nil {
		return lineRange{}
	}
	first, _ := strconv.Atoi(m[1])
	last, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
	return lineRange{max(1, min(first, last)), max(1, first, last)}
}

// readings lists the paths that the reference may mean, longest first. Only the
// disk can tell where a name ends and the sentence goes on.
func (r reference) readings() []reading {
	if r.quoted {
		all := []reading{{r.text, parseLines(r.after)}}
		if i := strings.LastIndexAny(r.text, ":#"); i > 0 && linePrefix().FindString(r.text[i:]) == r.text[i:] {
			all = append(all, reading{r.text[:i], parseLines(r.text[i:])})
		}
		return all
	}
	var all []reading
	for i := range r.text + " " {
		path, rest := r.text[:i], r.text[i:]
		if mayFollowPath(rest) && (strings.Trim(path, trailing+"/~") != "" || path == "./") && len(all) < maxReadings {
			all = append(all, reading{path, parseLines(rest)})
		}
	}
	slices.Reverse(all)
	return all
}

func mayFollowPath(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	if rest == "" || next >= '\u2000' || strings.ContainsRune(`,;:!?()]}>"'#*`, next) {
		return true
	}
	// A full stop ends a path only if no extension follows it.
	after, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, trailing))
	return strings.ContainsRune(trailing, next) && after >= '\u2000'
}

// resource takes the reference as server:uri.
func (r reference) resource() (server, uri string, ok bool) {
	text := r.text
	if !r.quoted {
		if i := strings.IndexFunc(text, func(c rune) bool { return c >= utf8.RuneSelf && unicode.IsPunct(c) }); i >= 0 {
			text = text[:i]
		}
		text = strings.TrimRight(text, trailing)
	}
	server, uri, _ = strings.Cut(text, ":")
	return server, uri, uri != ""
}
