package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"reasonix/server/auth"
	"reasonix/server/internal/api"
	"reasonix/server/internal/front"
	"reasonix/server/internal/observe"
	"reasonix/server/internal/reply"
)

// requireLogin lets only logged-in requests through, and ends them with the login.
func (s *Server) requireLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, done, err := s.options.Gate.Admit(r)
		if err != nil {
			s.refuse(w, r, withoutToken(*r.URL), err)
			return
		}
		defer done()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// withoutToken is where a login leads on to. A token that was put in the query must
// not come back in a page, nor stay in the address.
func withoutToken(asked url.URL) string {
	query := asked.Query()
	query.Del("token")
	asked.RawQuery = query.Encode()
	return asked.RequestURI()
}

// refuse answers a request that did not get in. A browser gets the login screen
// in place, which keeps the address that it asked for and the token after its #.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, next string, err error) {
	status := reply.ProblemOf(err).Status
	if slow, ok := errors.AsType[*auth.SlowDown](err); ok {
		w.Header().Set("Retry-After", fmt.Sprint(slow.Wait.Seconds()))
	}
	if status == http.StatusUnauthorized && s.options.Gate.Mode() == auth.Token {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if errors.Is(err, auth.ErrWrong) {
		s.options.Logger.Warn("wrong token or password", observe.Client(r))
	}
	if wantsPage(r) {
		s.page.Login(w, r, status, next, err)
		return
	}
	if errors.Is(err, auth.ErrNoLogin) {
		err = fmt.Errorf("%w; %s", err, howToLogIn(s.options.Gate.Mode()))
	}
	reply.Error(w, err)
}

func howToLogIn(mode auth.Mode) string {
	if mode == auth.Password {
		return "post the form field password to /login and send back its cookie"
	}
	return "send the header Authorization: Bearer TOKEN"
}

// wantsPage tells a browser's navigation from a script's call.
func wantsPage(r *http.Request) bool {
	if r.Header.Get("HX-Request") != "" || strings.HasPrefix(r.URL.Path, "/api/") {
		return false
	}
	return strings.Contains(r.Header.Get("Accept"), "text/html") || r.URL.Path == "/" || r.Method == http.MethodGet && r.URL.Path == "/login"
}

// logIn sets the cookie, or answers with the refusal and returns false.
func (s *Server) logIn(w http.ResponseWriter, r *http.Request, secret, next string) bool {
	if err := s.options.Gate.LogIn(w, r, secret, cookiePath(r)); err != nil {
		s.refuse(w, r, next, err)
		return false
	}
	s.options.Logger.Info("logged in", observe.Client(r))
	api.Advertise(w)
	return true
}

func (s *Server) postToken(w http.ResponseWriter, r *http.Request) error {
	var body struct{ Token string }
	err := reply.Decode(r, &body)
	if err == nil && s.logIn(w, r, body.Token, "/") {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *Server) postLogin(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return reply.Unreadable(err)
	}
	r.ParseMultipartForm(maxLogin)
	secret, next := cmp.Or(r.PostForm.Get("password"), r.PostForm.Get("token")), localPath(r.PostForm.Get("next"))
	if s.logIn(w, r, secret, next) {
		redirect(w, r, next)
	}
	return nil
}

func (s *Server) getLogin(w http.ResponseWriter, r *http.Request) {
	if _, done, err := s.options.Gate.Admit(r); err == nil {
		done()
		redirect(w, r, "/")
		return
	}
	s.page.Login(w, r, http.StatusOK, "/", auth.ErrNoLogin)
}

func (s *Server) postLogout(w http.ResponseWriter, r *http.Request) error {
	all := r.FormValue("all") == "1" || r.FormValue("all") == "true"
	if err := s.options.Gate.LogOut(w, r, all, cookiePath(r)); err != nil {
		return err
	}
	// A device that was lost should hear no more. The others subscribe again once logged in.
	if all {
		if err := s.push.UnsubscribeAll(); err != nil {
			s.options.Logger.Warn("push subscriptions were not ended", "error", err)
		}
	}
	s.options.Logger.Info("logged out", "all", all, observe.Client(r))
	if wantsPage(r) {
		redirect(w, r, "/login")
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
	return nil
}

// cookiePath keeps the cookie from the other apps behind the same proxy.
func cookiePath(r *http.Request) string { return cmp.Or(front.Prefix(r.Context()), "/") }

func redirect(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, front.Prefix(r.Context())+path, http.StatusSeeOther)
}

// localPath is target if that is a path and query on this server, and otherwise "/".
func localPath(target string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return u.RequestURI()
}
