// Package web holds the tools that read the web, web_fetch and web_search. They
// run inside the server and not in the sandbox, so this package itself keeps them
// from the user's own machine and network.
package web

import (
	"context"
	_ "embed"
	"net/url"
	"strings"
	"time"

	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
)

const (
	// maxBody is how much of a response is read, after decompression.
	maxBody = 5 << 20
	// timeLimit is the time on the network for one call. Waiting for a person
	// does not count.
	timeLimit = 30 * time.Second
	userAgent = "Mozilla/5.0 (compatible; Reasonix)"
)

// Options are the user's settings for the web tools.
type Options struct {
	// Offline makes every request cross the boundary. It is set when the user has
	// turned the sandbox's network off.
	Offline bool
	// Allowed are the hosts to which the model may send an address of its own making.
	Allowed egress.List
	// Engine is deepseek, mojeek, which is the default, searxng or brave. Endpoint is empty
	// for its public address, and Key is the secret that DeepSeek and Brave need.
	Engine, Endpoint, Key string
	// Buy runs a search that is a request to a model, if that can be afforded, and pays
	// for what it used.
	Buy func(ctx context.Context, address, model string, search func() (*providers.Usage, error)) error
}

var (
	//go:embed web_fetch.md
	fetchDescription string
	//go:embed web_search.md
	searchDescription string
)

// Tools returns web_fetch and web_search.
func Tools(options Options) []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{
			Name: "web_fetch", Description: fetchDescription, ReadOnly: true, Guarded: true,
			Schema: `{"type":"object","required":["url"],"properties":{"url":{"type":"string"}}}`,
		}, systemFetcher(options).fetch),
		tools.New(tools.Spec{
			Name: "web_search", Description: searchDescription, ReadOnly: true, Guarded: true,
			Schema: `{"type":"object","required":["query"],"properties":{"query":{"type":"string"},"limit":{"type":"integer"}}}`,
		}, options.search),
	}
}

// action describes a request to address, as rules see it.
func (o Options) action(tool string, address *url.URL) tools.Action {
	a := tools.Action{Tool: tool, Effect: tools.EffectNetwork, Target: target(address), ReadOnly: true, Preview: address.Redacted()}
	if o.Offline {
		a.Cross(phrase.Of(egress.ErrShut))
	}
	return a
}

// target spells each host one way, so that a rule for it cannot be sidestepped.
func target(address *url.URL) string {
	host := hostname(address)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port := port(address); port != defaultPort(address) {
		return host + ":" + port
	}
	return host
}

func hostname(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

func port(address *url.URL) string {
	if port := strings.TrimLeft(address.Port(), "0"); port != "" {
		return port
	}
	return defaultPort(address)
}

func defaultPort(address *url.URL) string {
	if address.Scheme == "https" {
		return "443"
	}
	return "80"
}
