package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// assignment finds the name in name=value, name: value, "name" "value" and the
	// shells' set and setenv.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:setenv|set(?: -\w+)+) +(\w+) |([\w.-]+)(?:["'\]]*[ \t]*[=:]|"? +")`)
	})
	// element finds the same in XML, as an element or as a pair of attributes.
	element = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<\w+\s+(?:key|name)="([^"]*)"\s+value="([^"]*)"|<([\w.-]+)(?:\s[^<>]*)?>\s*(<!\[CDATA\[.*?\]\]>|[^<]*)`)
	})
)

// Scrub returns settings without their secrets, and what it took out. Names stay, with
// empty values, since a build may fail on a setting that is not there. It takes more
// than a Masker would: nobody reads the result for its own sake.
func Scrub(settings string, also ...Span) (scrubbed string, removed []string) {
	spans := slices.Concat(also, shapes(settings), new(keyBlock).find(settings))
	for _, s := range userParts(settings) {
		user := settings[s.Start:s.End]
		// Over HTTP, the user's name is often the token.
		web := isWeb(settings[:s.Start])
		if (web || strings.Contains(user, ":")) && !strings.Contains(user, "${") {
			spans = append(spans, Span{s.Start, s.End + len("@")})
		}
	}
	if strings.HasPrefix(strings.TrimSpace(settings), "<") {
		spans = append(spans, secretElements(settings)...)
	} else {
		spans = append(spans, secretAssignments(settings)...)
	}
	var out strings.Builder
	at := 0
	for _, s := range merge(spans) {
		out.WriteString(settings[at:s.Start])
		value := settings[s.Start:s.End]
		if login, ok := strings.CutSuffix(value, "@"); ok {
			value = login[strings.IndexByte(login, ':')+1:]
		}
		removed, at = append(removed, value), s.End
	}
	return out.String() + settings[at:], removed
}

// isSetting reports whether a setting's value must go.
func isSetting(name, value string) bool {
	reference := strings.HasPrefix(value, "$") && isStandIn(value) || strings.HasPrefix(value, "`")
	return !reference && (isSecret(name, value) || slices.Contains([]string{"extraheader", "httpheader", "cookie"}, strings.ToLower(name)) && value != "")
}

func secretElements(xml string) (spans []Span) {
	for _, m := range element().FindAllStringSubmatchIndex(xml, -1) {
		if m[2] < 0 {
			m = m[4:]
		}
		name, value := xml[m[2]:m[3]], strings.TrimSpace(xml[m[4]:m[5]])
		// Maven keeps the headers of a request in <value>, and NuGet its keys under addresses.
		if value != "" && (isSetting(name, value) || name == "value" && !isPlain(value) || strings.Contains(name, "://")) {
			spans = append(spans, Span{m[4], m[4] + len(value)})
		}
	}
	return spans
}

func secretAssignments(text string) (spans []Span) {
	for at := 0; ; {
		m := assignment().FindStringSubmatchIndex(text[at:])
		if m == nil {
			return spans
		}
		name := text[at+max(m[2], m[4]) : at+max(m[3], m[5])]
		spaced := text[at+m[1]-1] == '"'
		if at += m[1]; spaced {
			at--
		}
		if s := settingAt(text, at); !strings.HasPrefix(text[at:], "//") && isSetting(name, text[s.Start:s.End]) {
			spans, at = append(spans, s), s.End
		}
	}
}

// settingAt is valueAt for a value that may go on over lines.
func settingAt(text string, at int) Span {
	rest := strings.TrimLeft(text[at:], " \t")
	at = len(text) - len(rest)
	for _, quotes := range []string{`"""`, "'''"} {
		if value, _, ok := strings.Cut(strings.TrimPrefix(rest, quotes), quotes); ok && strings.HasPrefix(rest, quotes) {
			return Span{at + len(quotes), at + len(quotes) + len(value)}
		}
	}
	line, _, _ := strings.Cut(rest, "\n")
	s := valueAt(text[:at+len(line)], at)
	if s.Start > at {
		return s
	}
	indent := func(from int) int { return len(text[from:]) - len(strings.TrimLeft(text[from:], " \t")) }
	own, block := indent(strings.LastIndexByte(text[:at], '\n')+1), slices.Contains([]string{"|", "|-", ">", ">-"}, text[s.Start:s.End])
	for end := at + len(line); end < len(text) && (strings.HasSuffix(text[:s.End], `\`) || block && indent(end+1) > own); end = s.End {
		line, _, _ = strings.Cut(text[end+1:], "\n")
		s.End = end + 1 + len(line)
	}
	// A value that ends a quoted one, as in helper = "!echo password=x", leaves it its quote.
	if value := text[s.Start:s.End]; strings.HasSuffix(value, `"`) && strings.Count(value, `"`) == 1 {
		s.End--
	}
	return s
}
