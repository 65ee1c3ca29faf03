package auth

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func bearer(client, token string) *http.Request {
	r := with()
	r.RemoteAddr = client
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

func slowed(err error) bool {
	_, ok := errors.AsType[*SlowDown](err)
	return ok
}

func TestEveryWayToGuessSharesOneAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const guesser = "192.0.2.9:1"
		g := open(t, Options{Mode: Token, Token: "right"})
		cookie := logIn(t, g, "right")
		for range freeGuesses / 2 {
			if a, b := admit(g, bearer(guesser, "no")), g.LogIn(httptest.NewRecorder(), bearer(guesser, ""), "no", "/"); a != ErrWrong || b != ErrWrong {
				t.Fatalf("bearer %v, login %v", a, b)
			}
		}
		slow, ok := errors.AsType[*SlowDown](admit(g, bearer(guesser, "right")))
		if !ok || slow.Wait != guessEvery {
			t.Fatalf("a right guess past the limit: %v", slow)
		}
		if err := admit(g, bearer("192.0.2.10:1", "right")); err != nil {
			t.Errorf("the owner, elsewhere: %v", err)
		}
		loggedIn := with(cookie)
		loggedIn.RemoteAddr = guesser
		if err := admit(g, loggedIn); err != nil {
			t.Errorf("the owner's browser at the same address: %v", err)
		}
		time.Sleep(slow.Wait)
		if right, wrong, next := admit(g, bearer(guesser, "right")), admit(g, bearer(guesser, "no")), admit(g, bearer(guesser, "no")); right != nil || wrong != ErrWrong || !slowed(next) {
			t.Errorf("after the wait: %v, %v, %v", right, wrong, next)
		}
	})
}

func TestAStaleCookieIsNoGuess(t *testing.T) {
	g := open(t, Options{Mode: Token, Token: "right"})
	for range 2 * freeGuesses {
		if err := admit(g, with(&http.Cookie{Name: g.cookie, Value: "../../token"})); err != ErrNoLogin {
			t.Fatal(err)
		}
	}
	logIn(t, g, "right")
}

func TestParallelGuessesAreJudgedOneAtATimeAndWithinTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewThrottle()
		var judged, judging atomic.Int32
		var wg sync.WaitGroup
		for i := range 100 {
			wg.Go(func() {
				g.Try(bearer(fmt.Sprintf("[2001:db8::%x]:1", i), ""), func() bool {
					defer judging.Add(-1)
					if judging.Add(1) > 1 {
						t.Error("two at once")
					}
					time.Sleep(60 * time.Millisecond)
					judged.Add(1)
					return false
				})
			})
		}
		wg.Wait()
		if judged.Load() != freeGuesses {
			t.Errorf("%d guesses from one /64 were judged", judged.Load())
		}
	})
}

func TestManyGuessersTakeBoundedMemory(t *testing.T) {
	g, r := NewThrottle(), with()
	for i := range 5 * maxClients {
		r.RemoteAddr = fmt.Sprintf("[2001:db8:%x::1]:1", i)
		g.Try(r, func() bool { return false })
	}
	if n := len(g.recent) + len(g.older); n > 2*maxClients {
		t.Errorf("%d clients are remembered", n)
	}
}
