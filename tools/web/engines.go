package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"reasonix/providers/catalogue"
)

// result is one hit. Its JSON names are SearXNG's.
type result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"content"`
}

// engine is how to put one query to one kind of search service.
type engine struct {
	origin string // the public service, if there is one
	path   string
	query  url.Values
	header http.Header
	parse  func(body string) ([]result, error)
	remedy string
}

func engineFor(options Options, args searchArgs) (engine, error) {
	switch name := cmp.Or(options.Engine, "mojeek"); name {
	case catalogue.DeepSeek:
		if options.Key == "" {
			return engine{}, errors.New("searching with DeepSeek needs a key; run `reasonix setup`, or set api_key_env in [tools.web_search]")
		}
		return engine{origin: "https://api.deepseek.com/anthropic", path: "/v1/messages"}, nil
	case "mojeek":
		return engine{
			origin: "https://www.mojeek.com", path: "/search", query: url.Values{"q": {args.Query}},
			header: http.Header{"Accept": {"text/html"}}, parse: parseMojeek,
			remedy: "try later, or choose another engine in [tools.web_search]",
		}, nil
	case "searxng":
		return engine{
			path: "/search", query: url.Values{"q": {args.Query}, "format": {"json"}},
			header: http.Header{"Accept": {"application/json"}}, parse: parseSearXNG,
			remedy: "check the endpoint, and that search.formats in its settings.yml lists json",
		}, nil
	case "brave":
		if options.Key == "" {
			return engine{}, errors.New("searching with Brave needs a key; set api_key_env in [tools.web_search], and the variable that it names")
		}
		return engine{
			origin: "https://api.search.brave.com", path: "/res/v1/web/search", query: url.Values{"q": {args.Query}, "count": {strconv.Itoa(args.Limit)}},
			header: http.Header{"Accept": {"application/json"}, "X-Subscription-Token": {options.Key}}, parse: parseBrave,
			remedy: "check the Brave key and its quota",
		}, nil
	default:
		return engine{}, fmt.Errorf("the search engine %q is unknown; use deepseek, mojeek, searxng or brave", name)
	}
}

// address takes an endpoint with or without the engine's path.
func (e engine) address(endpoint string) (*url.URL, error) {
	address, err := parseAddress(cmp.Or(endpoint, e.origin))
	if err != nil {
		return nil, errors.New("set endpoint in [tools.web_search] to the engine's http or https address")
	}
	if address.Path = strings.TrimSuffix(address.Path, "/"); !strings.HasSuffix(address.Path, "/"+path.Base(e.path)) {
		address.Path += e.path
	}
	query := address.Query()
	maps.Copy(query, e.query)
	address.RawQuery = query.Encode()
	return address, nil
}

func parseSearXNG(body string) ([]result, error) {
	var answer struct {
		Results      []result
		Unresponsive json.RawMessage `json:"unresponsive_engines"`
	}
	err := json.Unmarshal([]byte(body), &answer)
	if len(answer.Results) == 0 && challenges(string(answer.Unresponsive)) {
		return nil, errors.New("its own engines were turned away")
	}
	return answer.Results, err
}

func parseBrave(body string) ([]result, error) {
	var answer struct {
		Web struct {
			Results []struct{ Title, URL, Description string }
		}
	}
	err := json.Unmarshal([]byte(body), &answer)
	var results []result
	for _, r := range answer.Web.Results {
		// Brave marks the matched words with HTML.
		snippet, _ := html.Parse(strings.NewReader(r.Description))
		results = append(results, result{html.UnescapeString(r.Title), r.URL, textOf(snippet)})
	}
	return results, err
}

// parseMojeek reads the page for people, since Mojeek's API needs a paid key.
func parseMojeek(body string) ([]result, error) {
	doc, err := html.Parse(strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	hits := find(doc, "ul", "results-standard")
	if hits == nil {
		// A challenge or a new layout must not pass for an empty web.
		if strings.Contains(strings.ToLower(textOf(doc)), "no pages found") {
			return nil, nil
		}
		return nil, errors.New("the page has none")
	}
	var results []result
	for hit := range hits.ChildNodes() {
		if link := find(find(hit, "h2", ""), "a", ""); link != nil {
			results = append(results, result{textOf(link), dom.GetAttributeOr(link, "href", ""), textOf(find(hit, "p", "s"))})
		}
	}
	return results, nil
}
