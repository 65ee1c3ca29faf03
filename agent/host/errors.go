package host

import (
	"errors"
	"fmt"

	"reasonix/agent/refusal"
)

// The kinds of error that a caller can act on. Their texts are not shown: the
// error that matches one gives its own cause and remedy.
var (
	ErrNotFound = refusal.NotFound
	ErrConflict = refusal.Conflict
	ErrInvalid  = refusal.Invalid
	ErrTooLarge = refusal.TooLarge
)

// Why a turn's context ends.
var (
	errStopped  = errors.New("stopped by the user")
	errShutdown = failf(ErrConflict, "Reasonix is shutting down; try again once it is back")
)

var errBusy = failf(ErrConflict, "a turn is running; wait for it to end, or stop it first")

type kinded struct {
	error
	kind error
}

func (k kinded) Unwrap() []error { return []error{k.error, k.kind} }

func fail(kind, err error) error {
	if err == nil {
		return nil
	}
	return kinded{err, kind}
}

func failf(kind error, format string, args ...any) error {
	return kinded{fmt.Errorf(format, args...), kind}
}
