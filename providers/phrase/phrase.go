// Package phrase holds what Reasonix says to a person in a form that any surface
// can translate: a key, which is the English format string, and its values.
//
// Every layer words errors, the providers included, so the package lies with them
// at the bottom. The catalogues are in agent/i18n.
package phrase

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Phrase is a Key filled in with Values. Without a Key it is Text, which is never
// translated, followed by the Values. The JSON form is stored in logs.
type Phrase struct {
	Key    string   `json:"key,omitempty"`
	Values []Phrase `json:"values,omitempty"`
	Text   string   `json:"text,omitempty"`
}

// New fills in a key as fmt.Sprintf does, with each value used once. A value that
// is a Phrase or an error is translated in turn; any other stays as it is written.
// The key must be a literal, for the test that looks for its translations.
func New(key string, values ...any) Phrase {
	p := Phrase{Key: strings.ReplaceAll(key, "%w", "%v")}
	if false {
		// This has go vet check callers as it checks those of Errorf.
		_ = fmt.Errorf(key, values...)
	}
	if len(values) == 0 {
		return p
	}
	p.Values = make([]Phrase, len(values))
	slots := make([]any, len(values))
	for i, value := range values {
		slots[i] = slot{value, &p.Values[i]}
	}
	fmt.Fprintf(io.Discard, p.Key, slots...)
	return p
}

// slot keeps a value as its verb writes it.
type slot struct {
	value any
	kept  *Phrase
}

func (s slot) Format(state fmt.State, verb rune) {
	switch value := s.value.(type) {
	case Phrase:
		*s.kept = value
	case error:
		*s.kept = Of(value)
	default:
		*s.kept = Verbatim(fmt.Sprintf(fmt.FormatString(state, verb), value))
	}
}

// Verbatim is text that no catalogue has: a name, or a model's or a program's words.
func Verbatim(text string) Phrase { return Phrase{Text: text} }

// Join puts a separator between those of the parts that are not empty.
func Join(separator string, parts ...Phrase) Phrase {
	var joined Phrase
	for _, part := range parts {
		if part.IsZero() {
			continue
		}
		if len(joined.Values) > 0 && separator != "" {
			joined.Values = append(joined.Values, Verbatim(separator))
		}
		joined.Values = append(joined.Values, part)
	}
	return joined
}

// IsZero reports whether the phrase says nothing.
func (p Phrase) IsZero() bool { return p.Key == "" && p.Text == "" && len(p.Values) == 0 }

// Or stands in for a missing phrase with the English text that was stored beside it.
func (p Phrase) Or(text string) Phrase {
	if p.IsZero() {
		return Verbatim(text)
	}
	return p
}

// Keyed is the phrase to store beside its English: none, if it is only verbatim text.
func (p Phrase) Keyed() Phrase {
	if p.Key == "" && len(p.Values) == 0 {
		return Phrase{}
	}
	return p
}

// OrEach is Or for a list, whose phrases are either all there or all missing.
func OrEach(phrases []Phrase, texts []string) []Phrase {
	if len(phrases) == len(texts) {
		return phrases
	}
	phrases = make([]Phrase, len(texts))
	for i, text := range texts {
		phrases[i] = Verbatim(text)
	}
	return phrases
}

// English is the String of each phrase.
func English(phrases []Phrase) (texts []string) {
	for _, p := range phrases {
		texts = append(texts, p.String())
	}
	return texts
}

// Map returns the phrase with each verbatim text as change leaves it.
func (p Phrase) Map(change func(string) string) Phrase {
	mapped := Phrase{Key: p.Key, Text: change(p.Text)}
	for _, value := range p.Values {
		mapped.Values = append(mapped.Values, value.Map(change))
	}
	return mapped
}

// Equal reports whether two phrases have the same keys and values.
func (p Phrase) Equal(other Phrase) bool {
	return p.Key == other.Key && p.Text == other.Text && slices.EqualFunc(p.Values, other.Values, Phrase.Equal)
}

// String is the phrase in English.
func (p Phrase) String() string { return p.In(func(key string) string { return key }) }

// Edit passes each verbatim part through change, as to cut it short or hide a secret.
func (p Phrase) Edit(change func(text string) string) Phrase {
	p.Text, p.Values = change(p.Text), slices.Clone(p.Values)
	for i, value := range p.Values {
		p.Values[i] = value.Edit(change)
	}
	return p
}

// In words the phrase with the format that translate gives for each key. A format
// may reorder the values, as in %[2]s.
func (p Phrase) In(translate func(key string) string) string { return p.in(translate, maxDepth) }

// Another server may have sent a phrase. With its depth bounded, and each value
// written only once, it cannot grow far past its own size.
const maxDepth = 32

func (p Phrase) in(translate func(key string) string, depth int) string {
	if depth == 0 {
		return "…"
	}
	format := "%s" + strings.Repeat("%s", len(p.Values))
	values := []any{&written{p.Text}}
	if p.Key != "" {
		format, values = translate(p.Key), nil
	}
	for _, value := range p.Values {
		values = append(values, &written{value.in(translate, depth-1)})
	}
	return fmt.Sprintf(format, values...)
}

// written is a value that its verb has been applied to already.
type written struct{ text string }

func (w *written) Format(state fmt.State, _ rune) {
	io.WriteString(state, w.text)
	w.text = ""
}
