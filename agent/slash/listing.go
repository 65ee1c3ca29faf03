package slash

import (
	"strings"
	"unicode"

	"reasonix/agent/markdown"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

const (
	// maxListed bounds a list of conversations, and maxBlurb a description in a list.
	maxListed = 30
	maxBlurb  = 160
)

// listing is the items of a Markdown list.
type listing []phrase.Phrase

// add puts the parts on one line.
func (l *listing) add(parts ...phrase.Phrase) {
	*l = append(*l, phrase.Join(" ", append([]phrase.Phrase{phrase.Verbatim("-")}, parts...)...))
}

// or returns the list, or what to say for an empty one.
func (l listing) or(empty phrase.Phrase) phrase.Phrase {
	if len(l) == 0 {
		return empty
	}
	return l.phrase()
}

func (l listing) phrase() phrase.Phrase { return phrase.Join("\n", l...) }

func paragraphs(parts ...phrase.Phrase) phrase.Phrase { return phrase.Join("\n\n", parts...) }

func code(text string) phrase.Phrase { return phrase.Verbatim(markdown.Code(text)) }

// blurb is text from a file or a server, as it is.
func blurb(text string) phrase.Phrase { return phrase.Verbatim(brief(text)) }

func brief(text string) string {
	return markdown.Escape(document.Clip(document.OneLine(text), maxBlurb))
}

// escaped keeps the values in a phrase from being read as Markdown.
func escaped(p phrase.Phrase) phrase.Phrase {
	return p.Map(func(text string) string { return markdown.Escape(document.Clip(text, 1000)) })
}

// skipped lists the files that could not be loaded.
func skipped(problems []document.Problem) phrase.Phrase {
	var files listing
	for _, problem := range problems {
		files.add(phrase.Verbatim(markdown.Code(problem.Path)+":"), escaped(problem.Reason))
	}
	if len(files) == 0 {
		return phrase.Phrase{}
	}
	return paragraphs(phrase.New("Skipped:"), files.phrase())
}

// firstWord splits off a word, or a name with spaces in double quotes.
func firstWord(text string) (word, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		word, rest, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		word, rest = text[:end], text[end:]
	} else {
		word = text
	}
	return word, strings.TrimSpace(rest)
}
