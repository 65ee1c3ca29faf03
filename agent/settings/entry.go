package settings

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
)

// aroundKey matches what people copy with a key: a variable's name or a header's, quotes, and
// a comment. The key itself may end in the = of base64.
var aroundKey = sync.OnceValue(func() *regexp.Regexp {
	const quote, name = "[\"'`“”‘’]?", `(?:api |[\w.-]*)(?:key|token|secret|authorization|密钥)`
	return regexp.MustCompile(`(?i)^(?:(?:[$>] )?(?:export |setx? (?:-\w+ )*|\$env:|-H |--header |- )?` + quote + name + quote + `(?:\s*[=:：]\s*|\s+))?` +
		quote + `(?:bearer\s+)?([^=].*?)` + quote + `[;,]?(?:\s+(?:#.*|\\))?$`)
})

// bareKey returns the key in what was pasted.
func bareKey(pasted string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	return aroundKey().ReplaceAllString(strings.TrimFunc(pasted, blank), "$1")
}

// checkKey refuses what no header could carry, or what is only a picture of a key.
func checkKey(key string) error {
	switch {
	case strings.Contains(key, "***") || strings.Contains(key, "...") || strings.ContainsAny(key, "•…"):
		return refusal.Of("key", refusal.Invalid.Errorf("part of the key is masked, as in a list of keys; copy the whole key, or make a new one"))
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' || r == '\'' || r == '"' }):
		return refusal.Of("key", refusal.Invalid.Errorf("the key holds a space, a quote or a hidden character; copy it again"))
	case namesKey().MatchString(key):
		return refusal.Of("key", refusal.Invalid.Errorf("that is the name of a variable; paste the key itself"))
	}
	return nil
}

var namesKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$?\{?[A-Z_]+_API_KEY\}?=?$`) })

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
