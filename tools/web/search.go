package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"reasonix/providers/catalogue"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/document"
)

const (
	defaultResults = 8
	maxResults     = 20
	maxSnippet     = 400
	maxGist        = 2000
)

type searchArgs struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
}

// search asks the configured engine. The user chose its address, so a private
// one, as a SearXNG's usually is, needs no grant. Redirects are not followed:
// they could carry the key elsewhere.
func (o Options) search(ctx context.Context, call *tools.Call, args searchArgs) (string, error) {
	if args.Query = strings.TrimSpace(args.Query); args.Query == "" {
		return "", errors.New("query is empty")
	}
	if args.Limit <= 0 {
		args.Limit = defaultResults
	}
	args.Limit = min(args.Limit, maxResults)
	e, err := engineFor(o, args)
	if err != nil {
		return "", err
	}
	address, err := e.address(o.Endpoint)
	if err != nil {
		return "", err
	}
	asked := o.action("web_search", address)
	asked.Preview = args.Query
	if err := call.Authorize(ctx, asked); err != nil {
		return "", err
	}

	var results []result
	var gist string
	if o.Engine == catalogue.DeepSeek {
		results, gist, err = o.searchDeepSeek(ctx, address, args.Query)
	} else {
		results, err = e.search(ctx, address)
	}
	if err != nil {
		return "", err
	}
	results = results[:min(len(results), args.Limit)]
	if call.Detail.Count = len(results); len(results) > 0 && gist != "" {
		return fmt.Sprintf("%s\n\nWhat the search's own model made of them: %.*s", list(results), maxGist, strings.TrimSpace(gist)), nil
	}
	return cmp.Or(list(results), "No results."), nil
}

func (e engine) search(ctx context.Context, address *url.URL) ([]result, error) {
	p, err := get(ctx, http.DefaultTransport, address, e.header, timeLimit)
	if err != nil {
		return nil, err
	}
	results, err := e.parse(string(p.body))
	switch {
	case p.StatusCode == http.StatusOK && err == nil:
		return results, nil
	case challenges(string(p.body) + p.Header.Get("Location")):
		return nil, phrase.Errorf("%s asks for a captcha, which a program cannot answer, so searching again will not help. To search, the user can add a DeepSeek key with `reasonix setup`, or set another engine under [tools.web_search]: deepseek or brave with a key, or searxng with an endpoint", address.Host)
	case p.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s answered %s; %s", address.Host, p.Status, e.remedy)
	}
	return nil, fmt.Errorf("the answer of %s is not a list of results (%w); %s", address.Host, err, e.remedy)
}

// challenges reports whether an answer without results is one that turns programs away.
func challenges(answer string) bool {
	answer = strings.ToLower(answer)
	return slices.ContainsFunc([]string{"captcha", "altcha", "are you human", "you are human", "not a robot", "automated queries", "challenge-platform"},
		func(sign string) bool { return strings.Contains(answer, sign) })
}

func list(results []result) string {
	var entries []string
	for i, r := range results {
		entry := fmt.Sprintf("%d. %s\n%s\n%.*s", i+1, document.OneLine(r.Title), document.OneLine(r.URL), maxSnippet, document.OneLine(r.Snippet))
		entries = append(entries, strings.TrimSpace(entry))
	}
	return strings.Join(entries, "\n\n")
}
