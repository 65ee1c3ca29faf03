package auth

import (
	"context"
	"net/http"
)

// Login names the login of a request that was admitted, for what must end with it. That of a
// bearer token, or of a server without logins, is the zero one, which never ends.
type Login struct{ cookie string }

// LoginOf returns the login by which Admit let a request in.
func LoginOf(ctx context.Context) Login {
	login, _ := ctx.Value(loginKey{}).(Login)
	return login
}

type loginKey struct{}

// AdmitAs is Admit for a request that stands on another's login.
func (g *Gate) AdmitAs(r *http.Request, login Login) (ctx context.Context, done func(), err error) {
	if login.cookie == "" {
		return r.Context(), func() {}, nil
	}
	return g.logins.hold(r.Context(), login.cookie)
}
