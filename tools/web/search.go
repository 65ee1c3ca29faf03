package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"reasonix/tools"
	"reasonix/tools/disk/document"
)

const (
	defaultResults = 8
	maxResults     = 20
	maxSnippet     = 400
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

	p, err := get(ctx, http.DefaultTransport, address, e.header, timeLimit)
	if err != nil {
		return "", err
	} else if p.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s; %s", address.Host, p.Status, e.remedy)
	}
	results, err := e.parse(string(p.body))
	if err != nil {
		return "", fmt.Errorf("the answer of %s is not a list of results (%w); %s", address.Host, err, e.remedy)
	}
	results = results[:min(len(results), args.Limit)]
	call.Detail.Count = len(results)
	return cmp.Or(list(results), "No results."), nil
}

func list(results []result) string {
	var entries []string
	for i, r := range results {
		entry := fmt.Sprintf("%d. %s\n%s\n%.*s", i+1, document.OneLine(r.Title), document.OneLine(r.URL), maxSnippet, document.OneLine(r.Snippet))
		entries = append(entries, strings.TrimSpace(entry))
	}
	return strings.Join(entries, "\n\n")
}
