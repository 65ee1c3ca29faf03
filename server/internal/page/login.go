package page

import (
	"errors"
	"net/http"

	"reasonix/server/auth"
	"reasonix/web"
	"reasonix/web/ui"
)

// Login shows the login screen, which leads on to the path next. A refusal is why
// the last try failed, or nil.
func (p *Page) Login(w http.ResponseWriter, r *http.Request, status int, next string, refusal error) {
	r = p.viewed(r)
	ctx, password := r.Context(), p.Auth == auth.Password
	var why string
	switch slow, slowed := errors.AsType[*auth.SlowDown](refusal); {
	case slowed:
		why = ui.T(ctx, "Too many tries. Wait %s, then try again.", ui.Duration(ctx, slow.Wait.Milliseconds()))
	case errors.Is(refusal, auth.ErrWrong) && password:
		why = ui.T(ctx, "That password is not right.")
	case errors.Is(refusal, auth.ErrWrong):
		why = ui.T(ctx, "That token is not right. Use the link that the server printed when it started.")
	case refusal != nil && !errors.Is(refusal, auth.ErrNoLogin):
		why = ui.Cause(ctx, refusal)
	}
	renderStatus(w, r, status, web.Login(password, next, why))
}
