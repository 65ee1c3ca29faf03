package attach

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

const (
	// maxAnswer bounds a body, and maxFrame one message of a stream.
	maxAnswer = 32 << 20
	maxFrame  = 8 << 20
	// maxCause bounds what is shown of a refusal.
	maxCause = 400
	// A read has less time than a write, which may wait for a hook or an upload.
	readTime, writeTime = 10 * time.Second, 2 * time.Minute
)

var errToken = errors.New("the token was refused")

// client follows no redirect, so a token goes only where the user sent it.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// failure shows its own text, and matches its kinds.
type failure struct {
	says  phrase.Phrase
	kinds []error
}

func (f failure) Error() string         { return f.says.String() }
func (f failure) Phrase() phrase.Phrase { return f.says }
func (f failure) Unwrap() []error       { return f.kinds }

func (s *Server) fail(kind error, cause phrase.Phrase) failure {
	cause = cause.Edit(func(text string) string {
		if s.entry.Token != "" {
			text = strings.ReplaceAll(text, s.entry.Token, "…")
		}
		return clip(text, maxCause)
	})
	return failure{phrase.New("%s: %s", s.entry.Name, cause), []error{kind}}
}

func (f failure) also(kind error) failure { return failure{f.says, append(f.kinds, kind)} }

// address leaves out a login link's token and anything else after the path.
func (s *Server) address(route string) *url.URL {
	base, err := url.Parse(s.entry.URL)
	if err == nil {
		base, err = url.Parse(base.Scheme + "://" + base.Host + strings.TrimRight(base.EscapedPath(), "/") + route)
	}
	if err != nil {
		return &url.URL{}
	}
	return base
}

// escape makes an id one segment of a route.
func escape(id string) string { return strings.ReplaceAll(url.PathEscape(id), ".", "%2E") }

// open sends a request, whose body is a reader or a value for JSON.
func (g *greeting) open(ctx context.Context, method, route string, body any) (*http.Response, error) {
	content, raw := body.(io.Reader)
	if body != nil && !raw {
		text, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(text)
	}
	request, err := http.NewRequestWithContext(ctx, method, g.address(route).String(), content)
	if err != nil {
		return nil, err
	}
	if request.Header = g.header.Clone(); body != nil && !raw {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok && wrapped.Timeout() {
		return nil, g.fail(ErrUnavailable, phrase.New("no answer from %s in time; check that the server runs, and its address", g.address("")))
	} else if ok {
		return nil, g.fail(ErrUnavailable, phrase.New("cannot be reached (%v); check that the server runs, and its address", wrapped.Err))
	}
	if response.StatusCode >= 300 {
		defer response.Body.Close()
		return response, g.refusal(response)
	}
	return response, nil
}

// call is open for a short exchange. It decodes the answer into a pointer, unless
// that is nil, and returns the headers even of a refusal.
func (g *greeting) call(ctx context.Context, method, route string, body, answer any) (http.Header, error) {
	limit := writeTime
	if method == http.MethodGet || route == loginRoute {
		limit = readTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	response, err := g.open(ctx, method, route, body)
	if response == nil {
		return nil, err
	} else if err != nil {
		return response.Header, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, g.fail(ErrUnavailable, phrase.New("the answer broke off (%v)", err))
	case len(text) > maxAnswer || !hasFewValues(text):
		return nil, g.fail(ErrUnavailable, phrase.New("the answer is too large to show here; open the server's own page"))
	case answer != nil && json.Unmarshal(text, answer) != nil:
		return response.Header, g.fail(ErrUnavailable, phrase.New("%s does not answer as a Reasonix server; check the address and its sub-path", g.address(""))).also(errNoRoute)
	}
	return response.Header, nil
}

// hasFewValues keeps a small text of empty objects from becoming gigabytes of structs.
func hasFewValues(text []byte) bool {
	const maxValues = 300_000
	values, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			values++
		}
	}
	return values <= maxValues
}

func get[T any](ctx context.Context, g *greeting, route string) (answer T, err error) {
	_, err = g.call(ctx, http.MethodGet, route, nil, &answer)
	return answer, err
}

func (g *greeting) do(ctx context.Context, method, route string, body any) error {
	_, err := g.call(ctx, method, route, body, nil)
	return err
}

// errNoRoute is for a route that a server lacks. The npm package's answers any such
// request with its page.
var errNoRoute = errors.New("no such route")

func (g *greeting) refusal(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	var problem struct {
		Error  string
		Phrase phrase.Phrase
	}
	if json.Unmarshal(text, &problem) != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		problem.Error = strings.TrimSpace(string(text))
	}
	cause := phrase.Verbatim(problem.Error)
	// Keys are neither cut nor searched for the token, so the text must need neither.
	if problem.Phrase.String() == problem.Error && len(problem.Error) <= maxCause && (g.entry.Token == "" || !strings.Contains(problem.Error, g.entry.Token)) {
		cause = problem.Phrase
	}
	if problem.Error == "" {
		cause = phrase.New("%s answered HTTP %d", g.address(""), response.StatusCode)
	}
	switch status := response.StatusCode; {
	case status < 400:
		return g.fail(ErrUnavailable, phrase.New("the address redirects to %q, and a token follows no redirect; attach the final address", response.Header.Get("Location")))
	case status == http.StatusUnauthorized, status == http.StatusTooManyRequests:
		return g.fail(ErrUnavailable, phrase.New("the token was refused; the server must log in by token, and Settings must have its current one")).also(errToken)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return g.fail(refusal.NotFound, cause).also(errNoRoute)
	case status == http.StatusConflict:
		return g.fail(refusal.Conflict, cause)
	case status < 500:
		return g.fail(refusal.Invalid, cause)
	}
	return g.fail(ErrUnavailable, cause)
}
