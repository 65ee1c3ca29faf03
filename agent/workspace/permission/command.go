package permission

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/tools/script"
)

// commandPattern matches simple commands. With no words it matches all.
type commandPattern struct {
	words script.Command
	// open lets more words follow, and literal makes * an ordinary character.
	open, literal bool
}

func newCommandPattern(parts ruletext.Parts) commandPattern {
	text, p := parts.Specifier, commandPattern{literal: parts.Literal}
	if !p.literal {
		for _, tail := range []string{":*", " *"} {
			if head, ok := strings.CutSuffix(text, tail); ok {
				text, p.open = head, true
			}
		}
		if text == "*" {
			return p
		}
	}
	p.words = strings.Fields(text)
	if s := script.Parse(text); s.Plain && len(s.Written) == 1 && s.Written[0].Known() {
		p.words = s.Written[0]
	}
	return p
}

// covers matches a command exactly as it was written.
func (p commandPattern) covers(c script.Command) bool {
	if len(p.words) == 0 {
		return true
	}
	if p.literal {
		return slices.Equal(p.words, c)
	}
	// A separator that no word holds keeps "go test" as one word from passing as two.
	pattern, text := strings.Join(p.words, "\x00"), strings.Join(c, "\x00")
	return wildcard(pattern, text) || p.open && (wildcard(pattern+"\x00*", text) || wildcard(pattern+":*", text))
}

// catches looks for the pattern in everything that a script would run.
func (p commandPattern) catches(s *script.Script) match {
	if len(p.words) == 0 {
		return yes
	}
	bare := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(s.Unread)
	if s.Unread != "" && wildcard("*"+script.Command(p.words).Program()+"*", strings.ToLower(bare)) {
		return yes
	}
	found := no
	for _, c := range s.Runs {
		found = max(found, p.catchesOne(c, s.Text))
	}
	// A pattern such as "curl * | sh" spans commands, and only the text can match.
	if slices.ContainsFunc(p.words, func(word string) bool { return strings.ContainsAny(word, "|&;<>$=") }) {
		found = max(found, sure(wildcard("*"+strings.Join(p.words, "")+"*", strings.Join(strings.Fields(s.Text), ""))))
	}
	return found
}

// catchesOne takes a computed word for the pattern's only where the rest of the command, or
// the text of the whole script, speaks for that. Syntax alone is no ground.
func (p commandPattern) catchesOne(c script.Command, whole string) match {
	program := c.Program()
	if strings.Contains(program, script.Unknown) || strings.Contains(program, "{}") {
		if spells(whole, p.words...) || len(p.words) > 1 && !p.literal && p.catchesArguments(c[1:], whole) == yes {
			return maybe
		}
		return no
	}
	wanted := p.words.Program()
	if globbed, _ := path.Match(program, wanted); globbed {
		program = wanted
	}
	pattern := strings.Join(append([]string{wanted}, p.words[1:]...), " ")
	text := strings.Join(append([]string{program}, c[1:]...), " ")
	if pattern == text || !p.literal && (wildcard(pattern, text) || p.open && (wildcard(pattern+" *", text) || wildcard(pattern+":*", text))) {
		return yes
	}
	if p.literal || !wildcard(wanted, program) {
		return no
	}
	return p.catchesArguments(c[1:], whole)
}

// catchesArguments lets options stand anywhere and in any grouping, so that
// "rm -rf*" catches "rm -f -r" and "git push:*" catches "git -C dir push".
func (p commandPattern) catchesArguments(args []string, whole string) match {
	open := p.open || strings.HasSuffix(p.words[len(p.words)-1], "*")
	var operands []string
	for _, word := range p.words[1:] {
		if !script.IsOption(word) {
			operands = append(operands, word)
		} else if !hasOption(args, word) {
			return no
		}
	}
	found := yes
	for i, arg := range args {
		mayBeValue := i > 0 && script.IsOption(args[i-1]) && !strings.Contains(args[i-1], "=")
		switch {
		case len(operands) == 0:
			if !open && !slices.Contains(p.words, arg) {
				return no
			}
		case script.IsOption(arg):
		case wildcard(operands[0], arg):
			operands = operands[1:]
		case mayBeValue:
		case arg == script.Unknown && spells(whole, operands[0]):
			found, operands = maybe, operands[1:]
		default:
			return no
		}
	}
	if len(operands) > 0 {
		return no
	}
	return found
}

// spells reports whether a text has the words of a pattern in a row, however they are quoted.
func spells(text string, words ...string) bool {
	split := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_'
		}), " ")
	}
	wanted := split(strings.Join(append([]string{script.Command(words).Program()}, words[1:]...), " "))
	return wanted != "" && strings.Contains(" "+split(text)+" ", " "+wanted+" ")
}

func hasOption(args []string, option string) bool {
	if slices.ContainsFunc(args, func(arg string) bool { return wildcard(option, arg) || strings.HasPrefix(arg, option+"=") }) {
		return true
	}
	// Longer words with one dash, as in find -delete, are not groups of letters.
	isGroup := func(word string) bool { return script.IsOption(word) && word[1] != '-' && len(word) <= 5 }
	option = strings.TrimRight(option, "*")
	return isGroup(option) && !strings.ContainsFunc(option[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return isGroup(arg) && strings.ContainsRune(arg, letter) })
	})
}
