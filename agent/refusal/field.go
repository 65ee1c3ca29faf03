package refusal

import "reasonix/providers/phrase"

// FieldError is a refusal of one value, which a form can show beside its field.
type FieldError struct {
	error
	// Field is a form's name for the value, or its key in a settings file.
	Field string
	// Problem, if set, continues a sentence that starts with the field's label.
	Problem phrase.Phrase
}

func (e *FieldError) Unwrap() error { return e.error }

// Of says which field an error is about, and leaves nil as it is.
func Of(field string, err error) error { return OfValue(field, phrase.Phrase{}, err) }

// OfValue is Of for an error that names the field in words which a form does not use.
func OfValue(field string, problem phrase.Phrase, err error) error {
	if err == nil {
		return nil
	}
	return &FieldError{err, field, problem}
}
