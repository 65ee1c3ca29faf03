package phrase

import (
	"fmt"
	"strings"
)

// Speaker is an error that has a phrase for its text.
type Speaker interface {
	error
	Phrase() Phrase
}

// Errorf is fmt.Errorf for an error that a person may read; see New.
func Errorf(key string, values ...any) error {
	return &keyed{fmt.Errorf(key, values...), New(key, values...)}
}

// Err makes an error of the phrase.
func (p Phrase) Err() error { return &keyed{fmt.Errorf("%s", p), p} }

type keyed struct {
	error
	phrase Phrase
}

func (k *keyed) Phrase() Phrase { return k.phrase }
func (k *keyed) Unwrap() error  { return k.error }

// Of returns an error's text as a phrase. What a wrapper without a key adds around
// the errors that it wraps stays verbatim.
func Of(err error) Phrase {
	var wrapped []error
	switch err := err.(type) {
	case nil:
		return Phrase{}
	case Speaker:
		return err.Phrase()
	case interface{ Unwrap() error }:
		wrapped = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		wrapped = err.Unwrap()
	}
	var parts []Phrase
	rest := err.Error()
	for _, inner := range wrapped {
		if inner == nil {
			continue
		}
		said := Of(inner)
		if before, after, found := strings.Cut(rest, inner.Error()); found && said.Text == "" {
			parts, rest = append(parts, Verbatim(before), said), after
		}
	}
	if len(parts) == 0 {
		return Verbatim(rest)
	}
	joined := Join("", append(parts, Verbatim(rest))...)
	if len(joined.Values) == 1 {
		return joined.Values[0]
	}
	return joined
}
