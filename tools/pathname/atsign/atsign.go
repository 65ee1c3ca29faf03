// Package atsign finds the @ references in what a person wrote, a message or a file of
// instructions, and the ways in which each can be read.
package atsign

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

	"reasonix/tools/pathname"
)

const (
	maxReference = 1024
	maxReadings  = 64
	// Trailing is the punctuation of a sentence that may follow a reference.
	Trailing = `.,;:!?)]}>"'*_`
)

// Reference is what follows an @ sign.
type Reference struct {
	Text   string
	Quoted bool
	// after holds what follows the closing quote, which may be a range of lines.
	after string
}

// Find yields what may be references in a message, outside its code.
func Find(message string) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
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
			if ref.Text != "" && !yield(ref) {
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

// Bare reports whether a name needs no quotes after an @.
func Bare(name string) bool {
	ref, _ := readReference(name)
	return ref.Text == name
}

// readReference also returns how much of text cannot begin another reference.
func readReference(text string) (Reference, int) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"「", "」"}} {
		if rest, ok := strings.CutPrefix(text, quotes[0]); ok {
			if inner, after, closed := strings.Cut(rest, quotes[1]); closed && !strings.Contains(inner, "\n") {
				return Reference{inner, true, linePrefix().FindString(after)}, len(text) - len(after)
			}
			return Reference{}, 0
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
	return Reference{Text: strings.ReplaceAll(text[:end], `\ `, " ")}, end
}

// Reading is one way to take a reference.
type Reading struct {
	Path  string
	Lines pathname.Lines
}

var linePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?`) })

func parseLines(text string) pathname.Lines {
	m := linePrefix().FindStringSubmatch(text)
	if m == nil {
		return pathname.Lines{}
	}
	first, _ := strconv.Atoi(m[1])
	last, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
	return pathname.Lines{First: max(1, min(first, last)), Last: max(1, first, last)}
}

// Readings lists the paths that the reference may mean, longest first. Only the
// disk can tell where a name ends and the sentence goes on.
func (r Reference) Readings() []Reading {
	if r.Quoted {
		all := []Reading{{r.Text, parseLines(r.after)}}
		if i := strings.LastIndexAny(r.Text, ":#"); i > 0 && linePrefix().FindString(r.Text[i:]) == r.Text[i:] {
			all = append(all, Reading{r.Text[:i], parseLines(r.Text[i:])})
		}
		return all
	}
	var all []Reading
	for i := range r.Text + " " {
		path, rest := r.Text[:i], r.Text[i:]
		if mayFollowPath(rest) && (strings.Trim(path, Trailing+"/~") != "" || path == "./") && len(all) < maxReadings {
			all = append(all, Reading{path, parseLines(rest)})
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
	after, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, Trailing))
	return strings.ContainsRune(Trailing, next) && after >= '\u2000'
}

// Resource takes the reference as server:uri.
func (r Reference) Resource() (server, uri string, ok bool) {
	text := r.Text
	if !r.Quoted {
		if i := strings.IndexFunc(text, func(c rune) bool { return c >= utf8.RuneSelf && unicode.IsPunct(c) }); i >= 0 {
			text = text[:i]
		}
		text = strings.TrimRight(text, Trailing)
	}
	server, uri, _ = strings.Cut(text, ":")
	return server, uri, uri != ""
}
