package settings

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"reasonix/agent/workspace/config"
)

// aroundKey matches what people copy in front of a key: a variable's name, or a header's.
// The key itself may end in the = of base64.
var aroundKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:export\s+|set\s+|\$env:)?[\w-]*(?:key|token|secret|authorization)\s*[=:]\s*)?["'“‘]?(?:bearer\s+)?([^=].*?)["'”’]?[;,]?$`)
})

// bareKey returns the key in what was pasted.
func bareKey(pasted string) string {
	return aroundKey().ReplaceAllString(strings.Trim(pasted, " \t\r\n\u00a0\u200b\ufeff"), "$1")
}

// ProviderAt returns the user's provider at an address. A new one is named as a person would
// name it: "groq" at api.groq.com, and "local" at a bare address.
func ProviderAt(user *config.Config, address string) config.Provider {
	if i := slices.IndexFunc(user.Providers, func(old config.Provider) bool { return old.BaseURL == address }); i >= 0 {
		return user.Providers[i]
	}
	stem := "local"
	if parsed, err := url.Parse(address); err == nil {
		if ip, err := netip.ParseAddr(parsed.Hostname()); err == nil && ip.IsGlobalUnicast() && !ip.IsPrivate() {
			stem = "server"
		} else if err != nil && parsed.Hostname() != "localhost" {
			stem = ownerOf(parsed.Hostname())
		}
	}
	// A vendor's name stays free for its own address, whose entry would replace this one.
	taken := func(name string) bool {
		return slices.ContainsFunc(user.Providers, func(p config.Provider) bool { return strings.EqualFold(p.Name, name) }) ||
			slices.ContainsFunc(config.Vendors(), func(v config.Vendor) bool { return v.Provider.Name == name })
	}
	name := stem
	for n := 2; taken(name); n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return config.Provider{Name: name, Kind: "openai", BaseURL: address}
}

// ownerOf returns the last label of a host name that is no suffix such as com or co.uk.
func ownerOf(host string) string {
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	at := max(len(labels)-2, 0)
	if at > 0 && slices.Contains([]string{"com", "co", "net", "org", "edu", "ac", "gov"}, labels[at]) {
		at--
	}
	return labels[at]
}
