package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
)

const lookupTimeout = 5 * time.Second

// fetcher is web_fetch with its view of the network.
type fetcher struct {
	Options
	proxy   func(*http.Request) (*url.URL, error)
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func systemFetcher(options Options) fetcher {
	return fetcher{Options: options, proxy: http.ProxyFromEnvironment, resolve: net.DefaultResolver.LookupNetIP}
}

// route gets leave to reach address, and returns a transport that connects only
// to the addresses that were judged. A name that resolves differently a moment
// later thus gains nothing. Sourced says that the model did not make the address up.
func (f fetcher) route(ctx context.Context, call *tools.Call, address *url.URL, sourced bool) (*http.Transport, error) {
	host, asked := hostname(address), f.action("web_fetch", address)
	number, err := strconv.ParseUint(port(address), 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s is not a port", port(address))
	}
	port := uint16(number)
	// A host that does not parse is private by its spelling, and judged by what it resolves to.
	to, _ := egress.Parse(address.Host, port)
	transport := &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true}
	b := call.Boundary
	if !b.Unconfined && to.Loopback() && slices.Contains(b.Net.Ports(), port) {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return b.Net.Dial(ctx, port) }
		asked.Crosses, call.Detail.FromJob = false, true
		return transport, call.Authorize(ctx, asked)
	}
	if err := to.Barred(); err != nil && !b.Unconfined {
		return nil, err
	}
	knownPrivate := privateHost(host)
	if knownPrivate {
		asked.Cross(phrase.New("%s is on this machine or a private network", host))
	} else if asked.Public = !sourced && !asked.Crosses && !f.Allowed.Covers(to); asked.Public {
		asked.Cross(phrase.New("this address came from neither the user, a search nor a fetched page, and an address can carry data out"))
	}
	// This comes before the look-up, which already sends the name out.
	if err := call.Authorize(ctx, asked); err != nil {
		return nil, err
	}
	proxy, err := f.proxy(&http.Request{URL: address})
	if err != nil {
		return nil, err
	}
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	ips, err := f.resolve(lookup, "ip", host)
	if err != nil && proxy == nil {
		return nil, fmt.Errorf("cannot find %s: %w", host, err)
	}
	if err := egress.Barred(port, ips...); err != nil && !b.Unconfined {
		return nil, err
	}
	if at := slices.IndexFunc(ips, egress.Private); at >= 0 && !knownPrivate {
		asked.Public = false
		asked.Cross(phrase.New("%s leads to %s, which is on this machine or a private network", host, ips[at].Unmap()))
		if err := call.Authorize(ctx, asked); err != nil {
			return nil, err
		}
	}
	if transport.Proxy = http.ProxyURL(proxy); proxy == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return egress.DialAny(ctx, ips, port) }
	}
	return transport, nil
}
