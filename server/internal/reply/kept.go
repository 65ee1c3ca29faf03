package reply

import (
	"errors"
	"net/http"

	"reasonix/agent/kept"
)

// KeptHeader names each entry that a request has made.
const KeptHeader = "X-Reasonix-Kept"

// Keeping tells a client what its request has kept, and lets it confirm the loss of
// what could not be.
func Keeping(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			ctx := kept.Observed(r.Context(), func(e kept.Entry) { w.Header().Add(KeptHeader, e.ID) })
			r = r.WithContext(kept.Confirmed(ctx, r.URL.Query().Get("lose")))
		}
		next.ServeHTTP(w, r)
	})
}

// unkept is the part of an error's body that lists what cannot be kept.
type unkept struct {
	Paths []string `json:"paths,omitempty"`
	Lose  string   `json:"lose,omitempty"`
}

func unkeptOf(err error) (u unkept) {
	if refused, ok := errors.AsType[*kept.UnkeptError](err); ok {
		for _, lost := range refused.Lost {
			u.Paths = append(u.Paths, lost.Path)
		}
		u.Lose = refused.Token()
	}
	return u
}
