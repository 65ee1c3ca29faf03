package secret

import (
	"slices"
	"strings"

	"reasonix/tools/secret/gitleaks"
)

const (
	// minToken is the length of the shortest token that has a mark of its own.
	minToken = 20
	// reach is how far before a token its name or keyword is looked for.
	reach = 120
)

var inToken = func() (is [256]bool) {
	for c := range is {
		is[c] = isAlphanumeric(byte(c)) || strings.IndexByte("_-+/=.~", byte(c)) >= 0
	}
	return is
}()

// shapes finds the secrets that can be told by their look. Rules run only around a word
// that is long or random, of which ordinary text has few.
func shapes(text string) (spans []Span) {
	for end := 0; end < len(text); end++ {
		start, marked := end, false
		for ; end < len(text) && inToken[text[end]]; end++ {
			marked = marked || text[end] == '='
		}
		if marked && isUpper(text[start]) {
			spans = append(spans, exported(text, start)...)
		}
		if end-start >= 10 {
			spans = append(spans, shapesAround(text, start, end)...)
		}
	}
	for _, s := range logins(text) {
		if password := text[s.Start:s.End]; isDistinct(password) && !strings.ContainsAny(password, "{}<>") && strings.ContainsAny(password, digits+"!*&^") {
			spans = append(spans, s)
		}
	}
	// Forges take a token in the place of the name.
	for _, s := range userParts(text) {
		if name, _, _ := strings.Cut(text[s.Start:s.End], ":"); len(name) >= 16 && isRandom(name) && !isStandIn(name) && isWeb(text[:s.Start]) {
			spans = append(spans, Span{s.Start, s.Start + len(name)})
		}
	}
	return spans
}

// isWeb reports whether a text ends with the scheme of a web address.
func isWeb(lead string) bool {
	return strings.HasSuffix(lead, "http://") || strings.HasSuffix(lead, "https://")
}

func shapesAround(text string, start, end int) (spans []Span) {
	word := text[start:end]
	// In NAME=value the name is part of the word, while base64 has = only at its end.
	value := start + strings.LastIndexByte(strings.TrimRight(word, "="), '=') + 1
	random := isRandom(text[value:end])
	if !random && (len(word) < minToken || !slices.ContainsFunc(strings.FieldsFunc(word, isSeparator), isOpaque)) {
		return nil
	}
	from := max(0, start-reach)
	from += strings.LastIndexByte(text[from:start], '\n') + 1
	if token := strings.TrimRight(text[value:end], "."); random && !isPlain(token) && !isStandIn(token) && !isSelector(token) && (isAnnounced(text[from:value], token) || isProviderKey(token)) {
		spans = append(spans, Span{value, value + len(token)})
	}
	// A few tokens go on past a colon or an @.
	to := end
	for to < min(len(text), end+2*reach) && (inToken[text[to]] || strings.IndexByte(":@|%", text[to]) >= 0) {
		to++
	}
	// Rules end a token at a space or a quote, but output also has commas and brackets.
	around := text[from:to] + " "
	if to < len(text) && (text[to] == '"' || text[to] == '\'') {
		around = text[from:to+1] + " "
	}
	for _, m := range gitleaks.Find(around, random) {
		token := strings.TrimSpace(around[m.Start:m.End])
		if s := (Span{from + m.Start, from + m.Start + len(token)}); s.End > start && !isStandIn(token) && !isSelector(token) && (m.ByName && hasRandomPart(token) || !m.ByName && !isHex(token) && !isInBlob(text, s)) {
			spans = append(spans, s)
		}
	}
	return spans
}

func isSeparator(r rune) bool { return strings.ContainsRune("_-/=.", r) }

// isOpaque reports whether a piece of a word could be the body of a token.
func isOpaque(piece string) bool {
	return len(piece) >= 10 && (strings.ContainsAny(piece, digits) || piece == strings.ToUpper(piece) || isRandom(piece)) || len(piece) >= 32
}

// isSelector reports whether a word is names joined by dots, as in code.
func isSelector(word string) bool {
	return strings.Contains(word, ".") && !strings.ContainsAny(word, "/+-") && !slices.ContainsFunc(strings.Split(word, "."), isRandom)
}

// isInBlob reports whether a match is a chance stretch of some longer base64.
func isInBlob(text string, s Span) bool {
	return s.Start > 0 && (isAlphanumeric(text[s.Start-1]) || text[s.Start-1] == '+') && !strings.ContainsAny(text[s.Start:s.End], "_-.:")
}

// isProviderKey knows the plain keys of the providers that follow OpenAI's style.
func isProviderKey(value string) bool { return strings.HasPrefix(value, "sk-") && len(value) >= 3+32 }

// isAnnounced reports whether what leads up to a random value calls it a secret.
func isAnnounced(lead, value string) bool {
	head := strings.TrimRight(lead, " \t\"'`\\")
	name := strings.TrimRight(head, " \t\"'`\\=:>]")
	assigned := len(name) < len(head)
	name = name[strings.LastIndexFunc(name, func(r rune) bool { return r > 127 || !isAlphanumeric(byte(r)) && r != '_' && r != '-' })+1:]
	switch {
	case name == "PASS": // a test's verdict
		return false
	case assigned:
		return signOf(name) == certain && (len(value) >= 16 || strings.ContainsAny(value, digits))
	case strings.HasPrefix(name, "--"):
		return signOf(name) == certain
	}
	return len(value) >= 16 && (name == "Bearer" || strings.Contains(strings.ToLower(lead), "authorization"))
}

// exported finds the value of a NAME=value line, as env prints it, that starts at start.
func exported(text string, start int) []Span {
	line := text[start:min(len(text), start+overlap)]
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	name, _, _ := strings.Cut(line, "=")
	if name != strings.ToUpper(name) || signOf(name) != certain {
		return nil
	}
	s := valueAt(line, len(name)+1)
	if value := line[s.Start:s.End]; !isDistinct(value) || !strings.ContainsAny(value, digits) || strings.ContainsAny(value, " ()[,`\"") || len(line) > s.End+1 {
		return nil
	}
	return []Span{{start + s.Start, start + s.End}}
}

// logins finds the password in each address of the form scheme://user:password@host.
func logins(text string) (spans []Span) {
	for _, user := range userParts(text) {
		if strings.HasPrefix(text[user.Start:user.End], maskStart) { // Its colon parts nothing.
			user.Start = min(user.Start+maskSize, user.End)
		}
		if colon := strings.IndexByte(text[user.Start:user.End], ':'); colon >= 0 && user.Start+colon+1 < user.End {
			spans = append(spans, Span{user.Start + colon + 1, user.End})
		}
	}
	return spans
}

// userParts finds what stands between :// and @ in each address.
func userParts(text string) (spans []Span) {
	for at := 0; ; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			return spans
		}
		at += i + len("://")
		authority := text[at:]
		if end := strings.IndexAny(authority, "/ \t\r\n\"'`\\"); end >= 0 {
			authority = authority[:end]
		}
		if end := strings.LastIndexByte(authority, '@'); end > 0 && !strings.HasPrefix(authority[end:], "@sha256:") {
			spans = append(spans, Span{at, at + end})
		}
	}
}

// valueAt returns the value that starts at an offset of a line, without its quotes or a
// comment after it.
func valueAt(line string, at int) Span {
	at = len(line) - len(strings.TrimLeft(line[at:], " \t"))
	if rest := line[at:]; rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		for i := 1; i < len(rest); i++ {
			if rest[i] == '\\' && rest[0] == '"' {
				i++
			} else if rest[i] == rest[0] {
				return Span{at + 1, at + i}
			}
		}
		at++
	}
	value, _, _ := strings.Cut(line[at:], " #")
	return Span{at, at + len(strings.TrimRight(value, " \t\r\n"))}
}
