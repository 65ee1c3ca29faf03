package reply

import (
	"errors"
	"net/http"
	"syscall"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/server/auth"
)

// ProblemOf gives any error its status and code.
func ProblemOf(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(large.Limit)
	}
	status, code := classify(err)
	return &Problem{status, code, phrase.Of(err)}
}

func classify(err error) (status int, code string) {
	_, slowed := errors.AsType[*auth.SlowDown](err)
	switch {
	case slowed:
		return http.StatusTooManyRequests, "slow_down"
	case errors.Is(err, auth.ErrNoLogin), errors.Is(err, auth.ErrWrong):
		return http.StatusUnauthorized, "unauthorized"
	case unkeptOf(err).Lose != "":
		return http.StatusConflict, "cannot_keep"
	case errors.Is(err, refusal.NotFound):
		return http.StatusNotFound, "not_found"
	case errors.Is(err, refusal.Conflict):
		return http.StatusConflict, "conflict"
	case errors.Is(err, refusal.Invalid):
		return http.StatusBadRequest, "invalid"
	case errors.Is(err, refusal.TooLarge):
		return http.StatusRequestEntityTooLarge, "too_large"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return http.StatusInsufficientStorage, "disk_full"
	}
	return http.StatusInternalServerError, "failed"
}
