package secret

import (
	"os"
	"slices"
	"strings"
)

const digits = "0123456789"

func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isHex(text string) bool     { return strings.Trim(text, digits+"abcdefABCDEF") == "" }

// isHash reports whether a value could be a commit, a digest or a UUID.
func isHash(value string) bool {
	return isHex(strings.ReplaceAll(value, "-", "")) || slices.ContainsFunc([]string{"sha1", "sha256", "sha384", "sha512", "h1:"}, func(mark string) bool { return strings.HasPrefix(value, mark) })
}

// isRandom reports whether a value looks drawn by a machine, unlike a name in code, a
// version or a date.
func isRandom(value string) bool {
	var lower, upper, numbers, inWords, run, longest, piece int
	for i := range len(value) + 1 {
		var c byte
		if i < len(value) {
			c = value[i]
		}
		if piece++; !isAlphanumeric(c) {
			piece = 0
		}
		if longest = max(longest, piece); isLower(c) {
			lower, run = lower+1, run+1
			continue
		}
		if run >= 3 {
			inWords += run
		}
		if run = 0; isUpper(c) {
			upper++
		} else if isDigit(c) && (i == 0 || !isDigit(value[i-1])) {
			numbers++
		}
	}
	switch {
	case len(value) < 10 || longest < 8 || lower+upper < 3 || strings.HasPrefix(value, "0x") && len(value) < 32:
		return false
	case lower > 0 && upper > 0:
		// About a sixth of a drawn value lies in runs of small letters, and most of a name.
		return 5*inWords < 2*len(value) && 6*min(lower, upper) >= lower+upper && (numbers > 0 || len(value) >= 20) || 6*numbers >= len(value) || longest >= 24 && 10*numbers >= len(value)
	}
	return numbers >= 3 && (12*numbers >= len(value) || longest >= 24)
}

// isDistinct reports whether a value is unlikely to show by chance, as a word would.
func isDistinct(value string) bool {
	wordsOnly := !strings.ContainsFunc(value, func(r rune) bool { return r > 127 || !isLower(byte(r)) && !strings.ContainsRune("-_. ", r) })
	return len(value) >= 8 && (!wordsOnly || len(value) >= 20 || strings.Count(value, "-") >= 2) && !isPlain(value) && !isStandIn(value)
}

// isPlain reports whether a value is a switch, a small number or a path.
func isPlain(value string) bool {
	switch strings.ToLower(value) {
	case "", "true", "false", "yes", "no", "on", "off", "none", "null", "nil", "auto", "always", "never", "enabled", "disabled":
		return true
	}
	if number := strings.TrimRight(value, "smhd"); len(number) <= 7 && number != "" && strings.Trim(number, digits+".") == "" {
		return true
	}
	path := strings.HasPrefix(value, "/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") || len(value) > 2 && value[1:3] == `:\`
	return path && (strings.Contains(value, ".") || !isRandom(value) || startsOnDisk(value))
}

// startsOnDisk tells a path with a random part, as a temporary home has, from a key that begins with a slash.
func startsOnDisk(value string) bool {
	top, _, nested := strings.Cut(value[1:], "/")
	if value[0] != '/' || !nested || top == "" {
		return false
	}
	info, err := os.Stat("/" + top)
	return err == nil && info.IsDir()
}

// isStandIn reports whether a value only marks where a secret goes.
func isStandIn(value string) bool {
	if value == "" || strings.Trim(value, value[:1]) == "" || strings.Contains(value, maskStart) {
		return true
	}
	if name, ok := strings.CutPrefix(value, "$"); ok && name != "" && !isRandom(name) && !strings.ContainsAny(name, "$!@#&*") {
		return true
	}
	lower := strings.ToLower(value)
	contains := func(mark string) bool { return strings.Contains(lower, mark) }
	enclosed := slices.Contains([]string{"<>", "{}", "[]", "%%", "``"}, value[:1]+value[len(value)-1:]) && !contains(`"`)
	return enclosed || slices.ContainsFunc([]string{"${", "$(", "{{", "&lt;", "xxxx", "****", "...", "…", "your_", "your-", "changeme", "change_me", "change-me", "placeholder", "redacted"}, contains)
}

// needlesOf returns what to look for of a variable, whose value was written after lead.
func needlesOf(name, lead, value string) (needles []needle) {
	for _, s := range logins(value) {
		if part := value[s.Start:s.End]; isDistinct(part) {
			needles = append(needles, needle{value: part})
		} else if !isStandIn(part) {
			needles = append(needles, needle{value[max(0, s.Start-12):s.Start], part, value[s.End:min(s.End+1, len(value))]})
		}
	}
	switch {
	case needles != nil: // the rest of an address is of use
	case !isSecret(name, value) || isStandIn(value):
	case isDistinct(value):
		needles = append(needles, needle{value: value})
	default:
		needles = append(needles, needle{before: lead, value: value}, needle{before: name + "=", value: value})
	}
	return needles
}

// isSecret judges a variable by its name, and where that leaves a doubt by its value.
func isSecret(name, value string) bool {
	switch signOf(name) {
	case certain:
		pin := len(value) >= 4 && strings.Trim(value, digits) == "" && strings.Contains(strings.ToLower(name), "pass")
		return pin || !isPlain(value)
	case doubtful:
		return !isPlain(value) && hasRandomPart(value)
	}
	return len(value) >= 24 && isRandom(value) && !isHash(value) && !isPlain(value) && !strings.ContainsAny(value, " .,:;") &&
		!hasAny(wordsOf(name), aboutWords...) && !hasAny(wordsOf(name), "public", "publishable", "integrity")
}

func hasRandomPart(value string) bool {
	return isRandom(value) || slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("/:@?&=,; ", r) }), isRandom)
}
