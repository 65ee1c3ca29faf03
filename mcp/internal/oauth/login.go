// Package oauth logs in to remote MCP servers, and keeps and refreshes their
// tokens. Discovery, registration and PKCE are the SDK's; this package splits its
// flow in two, so that a web page can stand in the middle.
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	formatVersion  = 1
	requestTimeout = 30 * time.Second
)

// Login is the stored login to one server. The file is its only state, because
// other workspaces and processes share it.
type Login struct {
	Path string
	// Resource is the server's address.
	Resource string
	// Client is empty where the server registers clients itself.
	Client Client
}

// Client is a registration that was made ahead of time.
type Client struct {
	ClientID, ClientSecret string
	Scopes                 []string
}

type record struct {
	Version      int              `json:"version"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Scopes       []string         `json:"scopes,omitempty"`
	Token        oauth2.Token     `json:"token"`
}

// Exists reports whether a login is stored.
func (l *Login) Exists() bool {
	_, err := os.Stat(l.Path)
	return err == nil
}

// Forget removes the login.
func (l *Login) Forget() error {
	if err := os.Remove(l.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Token returns an access token, refreshed if it has expired or is the one that
// the server has just rejected. It returns "" when a person has to log in.
func (l *Login) Token(ctx context.Context, rejected string) (string, error) {
	stored, err := l.read()
	if err != nil || stored.usable(rejected) {
		return stored.Token.AccessToken, err
	}
	if stored.Token.RefreshToken == "" {
		return "", nil
	}
	// A refresh token may work only once, so one process spends it at a time.
	lock := flock.New(l.Path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", phrase.Errorf("refresh the login: %w", err)
	}
	defer lock.Unlock()
	if stored, err = l.read(); err != nil || stored.usable(rejected) {
		return stored.Token.AccessToken, err
	}
	return l.refresh(ctx, stored)
}

func (l *Login) refresh(ctx context.Context, stored record) (string, error) {
	issuer := oauth2.Config{ClientID: stored.ClientID, ClientSecret: stored.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: stored.TokenURL, AuthStyle: stored.AuthStyle}}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := issuer.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, client), &oauth2.Token{RefreshToken: stored.Token.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && (refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_client") {
		return "", l.Forget()
	} else if err != nil {
		return "", phrase.Errorf("refresh the login: %w", err)
	}
	stored.Token = *token
	return token.AccessToken, l.write(stored)
}

func (r record) usable(rejected string) bool {
	return r.Token.Valid() && r.Token.AccessToken != rejected
}

// read gives an empty record for a missing or damaged file, which a new login
// replaces.
func (l *Login) read() (record, error) {
	data, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	} else if err != nil {
		return record{}, err
	}
	var stored record
	err = json.Unmarshal(data, &stored)
	if stored.Version > formatVersion {
		return record{}, phrase.Errorf("%s has format %d, from a newer Reasonix; update this one", l.Path, stored.Version)
	} else if err != nil {
		return record{}, nil
	}
	return stored, nil
}

func (l *Login) write(r record) error {
	r.Version = formatVersion
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return disk.Replace(l.Path, data, 0o600)
}
