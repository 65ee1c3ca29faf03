package page

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/server/internal/reply"
	"reasonix/web/ui"
)

// fieldNames has the keys of the settings files that the forms call otherwise than by their last word.
var fieldNames = map[string]string{
	"providers.base_url": "address", "providers.api_key_env": "variable", "providers.context_window": "window",
	"providers.price.cache_hit": "cached", "plugins.url": "address",
}

// refuseField answers an error that is about one field, and reports whether it was.
func refuseField(w http.ResponseWriter, r *http.Request, err error) bool {
	bad, ok := errors.AsType[*refusal.FieldError](err)
	if ok {
		problem := reply.ProblemOf(err)
		reply.JSON(w, problem.Status, struct {
			Code    string `json:"code"`
			Error   string `json:"error"`
			Field   string `json:"field"`
			Problem string `json:"problem,omitempty"`
		}{
			problem.Code, ui.Say(r.Context(), problem.Cause),
			cmp.Or(fieldNames[bad.Field], bad.Field[strings.LastIndex(bad.Field, ".")+1:]), ui.Say(r.Context(), bad.Problem),
		})
	}
	return ok
}
