package auth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	loginVersion    = 1
	defaultLifetime = 30 * 24 * time.Hour
	// recheck is how soon an open socket notices that its login has expired, or
	// was ended by another process.
	recheck    = 5 * time.Second
	sweepEvery = 24 * time.Hour
)

// login is the content of a login's file.
type login struct {
	Version int       `json:"version"`
	Expires time.Time `json:"expires"`
}

// logins keeps one file a login, so that servers can share the folder without a
// lock. A file is named by a digest of its cookie and cannot be turned into one.
type logins struct {
	root, dir string
	lifetime  time.Duration

	sweeps rate.Sometimes

	mu sync.Mutex
	// held has, for each request in progress, the function that ends it if its login is gone.
	held map[context.Context]func()
}

func newLogins(root, realm string, lifetime time.Duration) *logins {
	return &logins{root: root, dir: filepath.Join(root, realm), lifetime: lifetime, sweeps: rate.Sometimes{Interval: sweepEvery}, held: map[context.Context]func(){}}
}

func (l *logins) path(cookie string) string {
	digest := sha256.Sum256([]byte(cookie))
	return filepath.Join(l.dir, hex.EncodeToString(digest[:16])+".json")
}

// start stores a new login and returns its cookie's value.
func (l *logins) start() (string, error) {
	l.sweeps.Do(l.sweep)
	data, err := json.Marshal(login{Version: loginVersion, Expires: time.Now().Add(l.lifetime).UTC()})
	if err != nil {
		return "", err
	}
	cookie := randomText()
	if err := disk.Replace(l.path(cookie), data, 0o600); err != nil {
		return "", phrase.Errorf("store the login: %w", err)
	}
	return cookie, nil
}

// check returns ErrNoLogin itself for a login that is gone for good.
func check(path string) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return phrase.Errorf("read the login: %w", err)
	}
	var stored login
	err = json.Unmarshal(data, &stored)
	if stored.Version > loginVersion {
		return phrase.Errorf("%w: the stored one has format %d, from a newer Reasonix", ErrNoLogin, stored.Version)
	}
	if err != nil || !time.Now().Before(stored.Expires) {
		return ErrNoLogin
	}
	return nil
}

// hold returns a context that ends with the cookie's login.
func (l *logins) hold(parent context.Context, cookie string) (context.Context, func(), error) {
	path := l.path(cookie)
	if err := check(path); err != nil {
		return nil, nil, err
	}
	ctx, end := context.WithCancelCause(context.WithValue(parent, loginKey{}, Login{cookie}))
	endIfLoggedOut := func() {
		if errors.Is(check(path), ErrNoLogin) {
			end(ErrNoLogin)
		}
	}
	go func() {
		for ticks := time.Tick(recheck); ; endIfLoggedOut() {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[ctx] = endIfLoggedOut
	return ctx, func() {
		end(nil)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, ctx)
	}, nil
}

func (l *logins) end(cookie string) error { return l.remove(l.path(cookie)) }

func (l *logins) endAll() error { return l.remove(l.dir) }

func (l *logins) remove(path string) error {
	err := os.RemoveAll(path)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, endIfLoggedOut := range l.held {
		endIfLoggedOut()
	}
	return disk.Explain(err)
}

// sweep removes expired logins, those of earlier secrets included.
func (l *logins) sweep() {
	names, _ := fs.Glob(os.DirFS(l.root), "*/*.json")
	for _, name := range names {
		if path := filepath.Join(l.root, name); check(path) == ErrNoLogin {
			os.Remove(path)
		}
	}
}
