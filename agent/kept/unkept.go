package kept

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Lost is something that cannot be kept.
type Lost struct {
	Path string
	// Why follows the path in a sentence.
	Why phrase.Phrase
}

// UnkeptError says that an action changed nothing, because it would destroy what
// cannot be kept. Once a person has seen the list, repeat it under Confirmed.
type UnkeptError struct {
	Lost []Lost
}

func (e *UnkeptError) Error() string        { return e.Phrase().String() }
func (e *UnkeptError) Is(target error) bool { return target == refusal.Conflict }

// Phrase makes the error a phrase.Speaker.
func (e *UnkeptError) Phrase() phrase.Phrase {
	var list []phrase.Phrase
	for _, lost := range e.Lost[:min(len(e.Lost), maxNamed)] {
		list = append(list, phrase.Join(" ", phrase.Verbatim(lost.Path), lost.Why))
	}
	if more := len(e.Lost) - len(list); more > 0 {
		list = append(list, phrase.New("and %d more", more))
	}
	return phrase.New("nothing was changed, because this could not be kept and would be gone for good: %s", phrase.Join("; ", list...))
}

// Token stands for this list, and no other.
func (e *UnkeptError) Token() string {
	var paths []string
	for _, lost := range e.Lost {
		paths = append(paths, lost.Path)
	}
	slices.Sort(paths)
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(paths, "\x00"))))
}

type confirmation struct{ token string }

// Confirmed lets the actions under a context destroy the list that a Token stands for.
func Confirmed(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, confirmation{token}, true)
}

// allow returns nil if nothing is lost, or a person has confirmed it.
func allow(ctx context.Context, lost []Lost) error {
	if err := (&UnkeptError{lost}); len(lost) > 0 && ctx.Value(confirmation{err.Token()}) == nil {
		return err
	}
	return nil
}
