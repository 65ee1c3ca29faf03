package textcall

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose walks through Markdown and knows whether its place is quoted.
type prose struct {
	text string
	at   int

	fence  string // the marker that opened the current fenced block
	ticks  int    // the length of the run that opened the current code span
	closer string // what ends the current quotation
	marked bool   // on a line that is indented or starts with >
	lazy   bool   // in a block quote, which lasts to the paragraph's end
}

func (p *prose) inCode() bool { return p.fence != "" || p.ticks > 0 || p.marked }

func (p *prose) quoted() bool {
	return p.inCode() || p.closer != "" || p.lazy || strings.HasSuffix(p.text[:p.at], `\`)
}

// seekTag moves to the next '<' or '[' that could open markup.
func (p *prose) seekTag() bool {
	for p.at < len(p.text) {
		if (p.at == 0 || p.text[p.at-1] == '\n') && p.enterLine() {
			continue
		}
		if p.step() {
			return true
		}
	}
	return false
}

// enterLine applies what a line's start means. It reports whether it has passed
// over the whole line.
func (p *prose) enterLine() bool {
	line, _, _ := strings.Cut(p.text[p.at:], "\n")
	body := strings.TrimSpace(line)
	if p.fence == "" {
		body = strings.TrimLeft(body, "-+*0123456789.) \t")
	}
	marker := fenceMarker(body)
	p.marked = strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	switch {
	case p.fence != "":
		if marker == body && strings.HasPrefix(marker, p.fence) {
			p.fence = ""
		}
	case marker != "" && p.ticks < 3:
		p.fence, p.ticks, p.lazy = marker, 0, false
	case strings.HasPrefix(body, ">"):
		p.marked, p.lazy = true, true
		return false
	case strings.TrimSpace(line) == "":
		p.endParagraph()
	default:
		return false
	}
	p.at += len(line) + 1
	return true
}

// endParagraph forgets marks that were never closed, so that one stray quote
// does not hide everything after it. HTML and tripled marks go on.
func (p *prose) endParagraph() {
	p.lazy = false
	if p.ticks < 3 {
		p.ticks = 0
	}
	if !strings.HasSuffix(p.closer, ">") && p.closer != `"""` {
		p.closer = ""
	}
}

func fenceMarker(line string) string {
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if n := len(line) - len(info); n >= 3 && !(mark == "`" && strings.Contains(info, "`")) {
			return line[:n]
		}
	}
	return ""
}

// quotations pairs each opening mark with its end.
var quotations = [...][2]string{
	{`"""`, `"""`}, {`"`, `"`}, {"“", "”"}, {"„", "“"}, {"«", "»"}, {"「", "」"}, {"『", "』"}, {"‘", "’"}, {"'", "'"},
	{"<!--", "-->"}, {"<pre", "</pre>"}, {"<code", "</code>"}, {"<blockquote", "</blockquote>"},
}

// step passes one character or mark, or reports that it stands at a tag.
func (p *prose) step() (atTag bool) {
	rest := p.text[p.at:]
	if run := len(rest) - len(strings.TrimLeft(rest, "`")); run > 0 {
		if p.ticks == 0 {
			p.ticks = run
		} else if p.ticks == run {
			p.ticks = 0
		}
		p.at += run
		return false
	}
	if p.ticks == 0 && p.passQuote(rest) {
		return false
	}
	if rest[0] == '<' || strings.HasPrefix(rest, mistralCalls) {
		return true
	}
	p.at++
	return false
}

func (p *prose) passQuote(rest string) bool {
	if p.closer != "" {
		after, closes := strings.CutPrefix(rest, p.closer)
		next, _ := utf8.DecodeRuneInString(after)
		if !closes || apostrophe(p.closer) && inWord(next) {
			return false
		}
		p.at, p.closer = p.at+len(p.closer), ""
		return true
	}
	for _, pair := range quotations {
		if rest[0] != pair[0][0] || !strings.HasPrefix(rest, pair[0]) {
			continue
		}
		if before, _ := utf8.DecodeLastRuneInString(p.text[:p.at]); apostrophe(pair[1]) && (inWord(before) || before == '`') {
			return false
		}
		p.at, p.closer = p.at+len(pair[0]), pair[1]
		return true
	}
	return false
}

// apostrophe reports whether a mark is also the one in "don't".
func apostrophe(mark string) bool { return mark == "'" || mark == "’" }

func inWord(r rune) bool { return r < 0x2000 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// closesQuote reports whether a quotation ends right after a place, as one does
// that began in an earlier paragraph.
func (p *prose) closesQuote(at int) bool {
	rest := strings.TrimLeft(p.text[at:], " \t")
	next, _ := utf8.DecodeRuneInString(rest)
	below, _, _ := strings.Cut(strings.TrimSpace(rest[:min(len(rest), 16)]), "\n")
	const marks = "\"'`”’»」』"
	return strings.ContainsRune(marks, next) || below != "" && strings.Trim(below, marks+"\r") == "" && !strings.HasPrefix(below, "```")
}
