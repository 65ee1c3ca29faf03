package web

import (
	"iter"
	"net/url"
	"strings"
	"unicode"
)

// given reports whether an address stands whole in one of the texts. The model then only
// chose it, and cannot have put anything into it. The scheme and the fragment, which carry
// nothing out, may differ.
func given(address *url.URL, texts iter.Seq[string]) bool {
	want := essence(address)
	for text := range texts {
		for word := range strings.FieldsFuncSeq(text, endsAddress) {
			if !strings.ContainsAny(word, ".:") {
				continue
			}
			for _, reading := range readings(word) {
				if found, err := parseAddress(withScheme(reading)); err == nil && essence(found) == want {
					return true
				}
			}
		}
	}
	return false
}

func endsAddress(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("<>\"`", r) || r > unicode.MaxASCII && unicode.IsPunct(r)
}

// essence is all of an address that is sent.
func essence(address *url.URL) string {
	return address.User.String() + "@" + target(address) + address.RequestURI()
}

// readings lists the few ways in which a word may hold an address: as a Markdown link, in
// brackets, before a full stop, or run together with Chinese.
func readings(word string) (list []string) {
	for part := range strings.SplitSeq(word, "](") {
		if scheme := strings.Index(part, "://"); scheme >= 0 {
			part = part[max(0, strings.LastIndex(strings.ToLower(part[:scheme]), "http")):]
		} else {
			part = strings.TrimLeftFunc(part, func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune("([*'", r) })
		}
		list = append(list, part)
		if end := strings.IndexFunc(part, func(r rune) bool { return r > unicode.MaxASCII }); end > 0 {
			list = append(list, part[:end])
		}
		list = append(list, strings.TrimRight(balanced(part), ".,;:!?*']"))
	}
	return list
}

// balanced cuts a text at the first parenthesis that closes none.
func balanced(text string) string {
	depth := 0
	for i, r := range text {
		if r == '(' {
			depth++
		} else if r == ')' {
			if depth--; depth < 0 {
				return text[:i]
			}
		}
	}
	return text
}

func withScheme(text string) string {
	if text != "" && !strings.Contains(text, "://") {
		return "https://" + text
	}
	return text
}
