package i18n

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// FromHost returns in l a notice, an error or a command's output, line by line.
//
// The host words those once, in English, for every surface, and a log keeps them
// so. They are therefore recognised by their wording: a key in zh/host.json is a
// whole line, in which %s stands for a value that stays as it is, and %v for one
// that is translated in turn. A line that fits no key stays as it is.
func (l Language) FromHost(text string) string {
	if l != Chinese {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		for _, p := range hostPhrases() {
			if values, ok := p.match(line); ok {
				lines[i] = p.fill(values)
				break
			}
		}
	}
	return strings.Join(lines, "\n")
}

// pattern is one entry of zh/host.json.
type pattern struct {
	english, chinese string
	// fixed is the English before, between and after the values; verbs are theirs.
	fixed []string
	verbs []byte
}

const hostCatalogue = "zh/host.json"

// hostPhrases has those with the most fixed text first, as they say the most.
var hostPhrases = sync.OnceValue(func() (all []pattern) {
	for english, chinese := range load(hostCatalogue) {
		p := pattern{english: english, chinese: chinese, fixed: strings.Split(english, "%")}
		for i, after := range p.fixed[1:] {
			p.verbs, p.fixed[i+1] = append(p.verbs, after[0]), after[1:]
		}
		all = append(all, p)
	}
	weight := func(p pattern) int { return len(p.english) - 2*len(p.verbs) }
	slices.SortFunc(all, func(a, b pattern) int { return cmp.Or(weight(b)-weight(a), strings.Compare(a.english, b.english)) })
	return all
})

func (p pattern) match(line string) (values []string, ok bool) {
	last := len(p.verbs)
	if last == 0 {
		return nil, line == p.english
	}
	if line, ok = strings.CutPrefix(line, p.fixed[0]); !ok {
		return nil, false
	}
	if line, ok = strings.CutSuffix(line, p.fixed[last]); !ok {
		return nil, false
	}
	for _, between := range p.fixed[1:last] {
		var value string
		if value, line, ok = strings.Cut(line, between); !ok {
			return nil, false
		}
		values = append(values, value)
	}
	return append(values, line), true
}

func (p pattern) fill(values []string) string {
	shown := make([]any, len(values))
	for i, value := range values {
		if p.verbs[i] == 'v' {
			value = Chinese.FromHost(value)
		}
		shown[i] = value
	}
	return fmt.Sprintf(p.chinese, shown...)
}
