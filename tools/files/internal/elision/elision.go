// Package elision finds the line that a model writes in place of text which it means to
// keep, such as "// ... rest of the file unchanged ...". Written to the file, that line
// would replace the text.
package elision

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// A placeholder stands for at least few lines. Where many go, any comment is suspect,
	// whatever its language.
	few, many = 3, 20
	// maxWords is the length in characters of the longest placeholder.
	maxWords = 120
)

// Placeholder is a line that may stand for others.
type Placeholder struct {
	Line string
	// Lost is how many lines go where it stands.
	Lost int
	// Sure is set when its words leave no doubt, and lines go.
	Sure bool
}

// Find returns the likeliest placeholder that after has and before has not.
func Find(before, after string) (found Placeholder, ok bool) {
	old, new := filled(before), filled(after)
	inOld, inNew := places(old), places(new)
	// Lines that each side has once divide both into stretches that answer to each other.
	oldStart, newStart := 0, 0
	for i := range len(new) + 1 {
		oldEnd := len(old)
		if i < len(new) {
			if oldEnd = inOld[new[i]] - 1; oldEnd < oldStart || inNew[new[i]] < 0 {
				continue
			}
		}
		lost := oldEnd - oldStart - (i - newStart)
		for n, line := range new[newStart:i] {
			if inOld[line] != 0 {
				continue
			}
			look := judge(line)
			p := Placeholder{line, max(0, lost+1), look == plain && lost+1 >= few}
			suspect := look == plain || look == dotted && p.Lost >= few || look == remark && p.Lost >= many && newStart+n >= i-2
			if suspect && (!ok || p.Sure && !found.Sure || p.Sure == found.Sure && p.Lost > found.Lost) {
				found, ok = p, true
			}
		}
		oldStart, newStart = oldEnd+1, i+1
	}
	return found, ok
}

func filled(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// places numbers lines from 1, and gives -1 for one that is repeated.
func places(lines []string) map[string]int {
	at := make(map[string]int, len(lines))
	for i, line := range lines {
		if at[line] == 0 {
			at[line] = i + 1
		} else {
			at[line] = -1
		}
	}
	return at
}

// look is how much a line reads like a placeholder.
type look int

const (
	code   look = iota
	remark      // a comment or an aside
	dotted      // with an ellipsis, which may be meant
	plain
)

func pattern(parts ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(parts, "|")) })
}

var (
	opening = pattern(`(?:^|[\s{(\[;,])(?://+|#+\s|/\*+|<!--|--\s|\{#|\(\*)`, `^(?:[#;%*'(（【]+|\[|REM\s)`)
	wording = pattern(
		`\b(?:rest|remainder) (?:of )?(?:the |your |this )?(?:\w+ )?(?:file|code|class|function|method|component|module|content|implementation|document|config|script|test|style)`,
		`^(?:all |the |your |keep |keep the )*(?:existing|previous|original|remaining|other|unchanged) (?:\w+ )?(?:code|content|implementation|methods|functions|imports|tests|lines|sections)(?: here| goes? here| below| above)?$`,
		`\b(?:rest|remainder|remaining|everything else|others?|existing|previous|above|below)\b.*\b(?:unchanged|the same|as before|as.is|untouched|unmodified|omitted)\b`,
		`^(?:unchanged|no changes?(?: here| below| above)?|omitted|truncated|snip|same as (?:before|above|the original))$`, `\bfor brevity\b`, `\b(?:remains?|stays?) (?:unchanged|the same)$`,
		`(?:其余|其餘|其他|其它|剩余|剩餘|以下|后续|後續|原有|现有|現有).*(?:不变|不變|省略|相同|同上|同前|原样|未改|未修改)`, `^(?:此处|此處|代码|中间)?省略`, `^(?:保持)?不[变變]$`, `^(?:其余|其他|原有|现有)(?:的)?代码$`,
		`(?:残り|以下|以降|その他|既存).*(?:変更な|変更せ|同じ|同様|省略|そのまま)`, `^(?:中略|以下略|変更なし)$`,
		`(?:나머지|이하|기존).*(?:동일|생략|그대로|변경 ?없)`,
		`(?:остальн|оставш).*(?:без изменений|прежн|не меня|не измен|код$)`,
		`\b(?:rest|restliche\w*)\b.*(?:unverändert|wie zuvor|wie bisher|bleibt gleich)`,
		`\b(?:reste|resto|restante)\b.*(?:inchangé|identique|sin cambios|igual|inalterado|sem alteraç|invariato|c[oó]digo$|code$|fichier$|archivo$|arquivo$)`,
	)
)

func judge(line string) look {
	if utf8.RuneCountInString(line) > maxWords {
		return code
	}
	words, aside := strings.ToLower(line), opening().FindStringIndex(line)
	if aside != nil {
		words = strings.ToLower(line[aside[1]:])
	}
	words = strings.Trim(strings.NewReplacer("…", "...", "。。。", "...").Replace(words), " \t*/->#(){}[]（）【】,;")
	leading, trailing := strings.HasPrefix(words, "..."), strings.HasSuffix(words, "...")
	words = strings.Trim(words, " .。()[]（）")
	// Outside a comment only a sentence counts, and no statement or string.
	sentence := aside != nil || !strings.ContainsAny(words, "=\"'`(){}<>;:") && len(strings.Fields(words)) <= 8
	switch {
	case sentence && wording().MatchString(words), aside != nil && leading && (line[0] != '[' && line[0] != '(' || trailing):
		return plain
	case sentence && trailing:
		return dotted
	case aside != nil:
		return remark
	}
	return code
}
