// Package auth decides who may use a server. A Gate knows one secret, a token or
// a password, trades it for a login that is kept on disk and named by a cookie,
// and slows down clients that guess.
//
// It takes a request's RemoteAddr for the client and its URL.Scheme for the
// transport, so whatever resolves a proxy's headers must run first.
package auth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"reasonix/providers/phrase"
)

// Mode is how people log in.
type Mode string

// The modes.
const (
	Token    Mode = "token"
	Password Mode = "password"
	// None lets everyone in. The caller must keep such a server on loopback.
	None Mode = "none"
)

// Why a request is turned away. A client that keeps guessing gets *SlowDown.
var (
	ErrNoLogin = phrase.Errorf("this needs a login")
	ErrWrong   = phrase.Errorf("the token or password is wrong")
)

// Options configure a Gate.
type Options struct {
	Mode Mode
	// Dir keeps the generated token and the logins. Servers may share it.
	Dir string
	// Token is the secret of Token mode. When empty, one is generated once and
	// kept in Dir.
	Token string
	// Password, or else its bcrypt PasswordHash, is the secret of Password mode.
	Password     string
	PasswordHash string
	// Lifetime is how long a login lasts; zero means 30 days.
	Lifetime time.Duration
}

// Gate checks requests against one secret. It is safe for concurrent use.
type Gate struct {
	mode    Mode
	secret  secret
	cookie  string
	logins  *logins
	guesses *Throttle
	ticket  atomic.Pointer[ticket]
}

// Open prepares a Gate, and creates what it needs in the folder.
func Open(o Options) (*Gate, error) {
	if o.Mode == None {
		return &Gate{mode: None}, nil
	}
	secret, err := newSecret(o)
	if err != nil {
		return nil, err
	}
	salt, err := keepRandom(filepath.Join(o.Dir, "salt"))
	if err != nil {
		return nil, err
	}
	// Browsers share cookies between the ports of a host. The realm differs
	// between folders and between secrets and knows nothing of the port, so two
	// servers either use different cookies or honour the same logins.
	realm, err := secret.realm(salt)
	if err != nil {
		return nil, err
	}
	return &Gate{
		mode:    o.Mode,
		secret:  secret,
		cookie:  "reasonix_" + realm,
		logins:  newLogins(filepath.Join(o.Dir, "logins"), realm, cmp.Or(o.Lifetime, defaultLifetime)),
		guesses: NewThrottle(),
	}, nil
}

// Mode is how people log in here.
func (g *Gate) Mode() Mode { return g.mode }

// Token is the secret in Token mode, and otherwise empty.
func (g *Gate) Token() string {
	if g.mode != Token {
		return ""
	}
	return g.secret.text
}

// Admit checks a request's cookie or bearer token. The context that it returns
// also ends, with the cause ErrNoLogin, when the login does. Call done when the
// request is over.
func (g *Gate) Admit(r *http.Request) (ctx context.Context, done func(), err error) {
	if g.mode == None {
		return r.Context(), func() {}, nil
	}
	// A cookie is too long to guess, so a bad one is never held against a
	// client: a stale tab that keeps reconnecting must not lock its owner out.
	err = ErrNoLogin
	for _, c := range r.CookiesNamed(g.cookie) {
		if ctx, done, err = g.logins.hold(r.Context(), c.Value); err == nil {
			return ctx, done, nil
		}
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if g.mode != Token || !strings.EqualFold(scheme, "Bearer") {
		return nil, nil, err
	}
	err = g.guesses.Try(r, func() bool { return g.secret.matches(strings.TrimSpace(token)) })
	return r.Context(), func() {}, err
}

// LogIn trades the token or password for a cookie that is valid under path.
func (g *Gate) LogIn(w http.ResponseWriter, r *http.Request, guess, path string) error {
	if g.mode == None {
		return nil
	}
	if g.mode == Token {
		guess = strings.TrimSpace(guess)
	}
	err := g.guesses.Try(r, func() bool { return g.secret.matches(guess) || g.redeem(guess) })
	if err != nil {
		return err
	}
	value, err := g.logins.start()
	if err != nil {
		return err
	}
	g.setCookie(w, r, value, path, g.logins.lifetime)
	return nil
}

// LogOut ends the request's own login or, with all, every login made with this
// secret, and clears the cookie under path.
func (g *Gate) LogOut(w http.ResponseWriter, r *http.Request, all bool, path string) error {
	if g.mode == None {
		return nil
	}
	g.setCookie(w, r, "", path, -time.Second)
	if all {
		return g.logins.endAll()
	}
	var errs []error
	for _, c := range r.CookiesNamed(g.cookie) {
		errs = append(errs, g.logins.end(c.Value))
	}
	return errors.Join(errs...)
}

func (g *Gate) setCookie(w http.ResponseWriter, r *http.Request, value, path string, age time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     g.cookie,
		Value:    value,
		Path:     path,
		MaxAge:   int(age.Seconds()),
		HttpOnly: true,
		Secure:   r.URL.Scheme == "https",
		SameSite: http.SameSiteLaxMode,
	})
}
