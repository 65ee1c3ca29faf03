package oauth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"reasonix/providers/phrase"
)

// flowTimeout is how long a person has to log in.
const flowTimeout = 10 * time.Minute

// Flow is a login that waits for a person's browser.
type Flow struct {
	// Address is where the browser goes. State comes back with it.
	Address string
	State   string

	life     context.Context
	begun    chan struct{}
	callback chan url.Values
	outcome  chan error
}

// Begin finds the server's authorization server and registers with it, within
// ctx. The flow then waits for Finish until life ends. challenge is the server's
// WWW-Authenticate header, if it has sent one.
func (l *Login) Begin(ctx, life context.Context, challenge []string, redirectURL string) (*Flow, error) {
	stored, err := l.read()
	if err != nil {
		return nil, err
	}
	life, end := context.WithTimeout(life, flowTimeout)
	defer context.AfterFunc(ctx, end)()
	f := &Flow{life: life, begun: make(chan struct{}), callback: make(chan url.Values, 1), outcome: make(chan error, 1)}
	go func() {
		defer end()
		f.outcome <- l.authorize(life, challenge, l.config(f, redirectURL, stored.Scopes))
	}()
	select {
	case <-f.begun:
		return f, nil
	case err := <-f.outcome:
		return nil, err
	}
}

// Finish trades the code in the callback's query for tokens, and stores them.
// Call it once.
func (f *Flow) Finish(query url.Values) error {
	f.callback <- query
	return <-f.outcome
}

// AfterEnd runs do once the flow has finished or expired.
func (f *Flow) AfterEnd(do func()) { context.AfterFunc(f.life, do) }

// authorize hands the SDK the refusal that it expects to start from.
func (l *Login) authorize(ctx context.Context, challenge []string, config *auth.AuthorizationCodeHandlerConfig) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, l.Resource, nil)
	if err != nil {
		return err
	}
	return handler.Authorize(ctx, req, &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenge}, Body: http.NoBody})
}

func (l *Login) config(f *Flow, redirectURL string, granted []string) *auth.AuthorizationCodeHandlerConfig {
	var registered *oauthex.ClientCredentials
	if l.Client.ClientID != "" {
		registered = &oauthex.ClientCredentials{ClientID: l.Client.ClientID}
		if l.Client.ClientSecret != "" {
			registered.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: l.Client.ClientSecret}
		}
	}
	return &auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: registered,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "Reasonix",
			RedirectURIs:            []string{redirectURL},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
		}},
		AuthorizationCodeFetcher: f.fetchCode,
		ScopeFilter: func(wanted []string) []string {
			if len(l.Client.Scopes) > 0 {
				return l.Client.Scopes
			}
			// A login for one more scope must not lose those of the last.
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(granted, wanted))))
		},
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		Client:                &http.Client{Timeout: requestTimeout},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), l.write(record{
				ClientID: c.ClientID, ClientSecret: c.ClientSecret, TokenURL: c.Endpoint.TokenURL, AuthStyle: c.Endpoint.AuthStyle, Scopes: c.Scopes, Token: *token,
			})
		},
	}
}

// fetchCode is the middle of the SDK's flow: it lets Begin return, and waits for
// Finish.
func (f *Flow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(args.URL)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" {
		return nil, phrase.Errorf("the login page %q is not a web address", args.URL)
	}
	f.Address, f.State = args.URL, address.Query().Get("state")
	close(f.begun)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case query := <-f.callback:
		if query.Has("error") {
			return nil, phrase.Errorf("the login was refused: %s", cmp.Or(query.Get("error_description"), query.Get("error")))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
	}
}
