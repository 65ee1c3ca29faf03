package secret

import "strings"

const (
	keyMark = "PRIVATE KEY"
	// minKeyLine is shorter than any full line of a key, and longer than a word.
	minKeyLine = 32
	// maxKeyHeaders is how many lines may stand between BEGIN and the body.
	maxKeyHeaders = 5
)

// keyBlock follows a text in and out of private keys. Each line of a key gets a mask of
// its own, so that the lines keep their numbers and a key can be masked as it arrives.
type keyBlock struct {
	// patience is how many more lines may lack a body before the key is given up.
	patience int
	// inBody is set after a full line, which a short last one may follow.
	inBody bool
	// added is set for a key that a diff adds, whose lines start with a plus.
	added bool
}

func (k *keyBlock) find(text string) (spans []Span) {
	for at := 0; at < len(text); {
		if k.patience == 0 {
			i := strings.Index(text[at:], keyMark)
			if i < 0 {
				break
			}
			lead := text[max(0, at+i-reach) : at+i]
			lead = lead[strings.LastIndexByte(lead, '\n')+1:]
			at += i + len(keyMark)
			if mark := strings.LastIndex(lead, "-----"); mark >= 0 && strings.HasPrefix(lead[mark:], "-----BEGIN") {
				*k = keyBlock{patience: maxKeyHeaders + 1, added: strings.HasPrefix(lead, "+")}
			}
			continue
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		line, _, ends := strings.Cut(line, "-----END")
		found := k.body(line, at)
		if spans, at = append(spans, found...), at+len(line)+1; ends || found == nil && k.inBody {
			k.patience = 0
		} else if found == nil {
			k.patience--
		}
	}
	return spans
}

// body finds the base64 in a line, which starts at an offset of the text. The line may
// have a number or a name before it, or be a string with a whole key in it.
func (k *keyBlock) body(line string, offset int) (spans []Span) {
	var short []Span
	for end := 0; end < len(line); end++ {
		start := end
		for end < len(line) && (isAlphanumeric(line[end]) || strings.IndexByte("+/=", line[end]) >= 0) {
			end++
		}
		if start < end && (start > 0 && line[start-1] == '\\' && line[start] != '/' || start == 0 && k.added) {
			start++ // the n of \n, or a diff's plus
		}
		switch s := (Span{offset + start, offset + end}); {
		case end-start >= minKeyLine:
			spans, short, k.inBody = append(spans, s), nil, true
		case end-start >= 4 && (end-start)%4 == 0 && k.inBody:
			short = []Span{s}
		}
	}
	if short != nil && spans == nil {
		k.patience = 0
	}
	return append(spans, short...)
}
