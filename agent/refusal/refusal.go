// Package refusal gives an error the kind that a surface acts on, as an HTTP status
// or an exit code. The error's own text names the cause and the remedy.
package refusal

import "reasonix/providers/phrase"

// Kind is a target for errors.Is. Its text is never shown.
type Kind string

// The kinds.
const (
	NotFound Kind = "not found"
	Conflict Kind = "conflict"
	Invalid  Kind = "invalid"
	TooLarge Kind = "too large"
)

func (k Kind) Error() string { return string(k) }

// Errorf is phrase.Errorf for an error of this kind.
func (k Kind) Errorf(key string, values ...any) error { return k.Mark(phrase.Errorf(key, values...)) }

// Mark gives an error this kind, and leaves nil as it is.
func (k Kind) Mark(err error) error {
	if err == nil {
		return nil
	}
	return &marked{err, k}
}

type marked struct {
	error
	kind Kind
}

func (m *marked) Unwrap() error        { return m.error }
func (m *marked) Is(target error) bool { return target == m.kind }
