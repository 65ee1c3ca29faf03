package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/check"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

// Held is something that a project asks for and that needs a person's acceptance.
type Held struct {
	// File asks for it, under Key.
	File, Key string
	// Description says what accepting would do. It holds no secret.
	Description phrase.Phrase
	// Fingerprint changes with the project's folder and with what is asked.
	Fingerprint string
}

// Phrase tells a person of it.
func (h Held) Phrase() phrase.Phrase {
	return phrase.New("%s: held back until you accept it with `reasonix trust`: %s", h.File, h.Description)
}

// Is reports whether the two are the same request of the same file.
func (h Held) Is(other Held) bool { return h.File == other.File && h.Fingerprint == other.Fingerprint }

// admit reports whether a request has been accepted, and holds it otherwise.
// Details are whatever else acceptance depends on. The English description is part
// of the fingerprint, so rewording one takes back what people have accepted.
func (l *loader) admit(file, key string, description phrase.Phrase, details ...string) bool {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", append([]string{realpath.Of(l.Workspace), key, description.String()}, details...)))
	held := Held{file, key, check.Printable(description), hex.EncodeToString(sum[:16])}
	if l.accepted != nil && l.accepted(held.Fingerprint) {
		return true
	}
	if !slices.ContainsFunc(l.Held, held.Is) {
		l.Held = append(l.Held, held)
	}
	return false
}

// addProvider puts a project's provider into effect unless it has to be held.
func (l *loader) addProvider(p Provider) bool {
	address := l.baseURL(p)
	// A variable in the address may be a secret; only the project's own are shown.
	shown, _ := variable.Expand(p.BaseURL, func(name string) string {
		if l.env.User(name) != "" {
			return "${" + name + "}"
		}
		return l.env.All(name)
	})
	i := slices.IndexFunc(l.Providers, func(other Provider) bool { return strings.EqualFold(other.Name, p.Name) })
	var request phrase.Phrase
	if sent := l.newlySent(p); len(sent) > 0 {
		request = phrase.New("Send %s to %s (provider %q)", together(sent), shown, p.Name)
	} else if i >= 0 && l.Providers[i].Source != "" && !sameAddress(address, l.baseURL(l.Providers[i])) {
		request = phrase.New("Point your provider %q at %s", p.Name, shown)
	}
	if !request.IsZero() && !l.admit(p.Source, "providers", request, address) {
		return false
	}
	p = l.withAdmittedPrices(p)
	if i >= 0 {
		l.Providers[i] = p
	} else if l.Providers[0].Source == "" {
		l.Providers = slices.Insert(l.Providers, 0, p) // ahead of the built-in one, as the default
	} else {
		l.Providers = append(l.Providers, p)
	}
	return true
}

// newlySent names the user's variables that p would send to an address where
// they do not already go.
func (l *loader) newlySent(p Provider) []string {
	names := l.sentBy(p)
	for _, known := range l.known() {
		if sameAddress(l.baseURL(known), l.baseURL(p)) {
			usual := l.sentBy(known)
			names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(usual, name) })
		}
	}
	return names
}

func (l *loader) sentBy(p Provider) []string {
	names := variable.References(p.BaseURL)
	for _, value := range p.Headers {
		names = append(names, variable.References(value)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return l.env.User(name) == "" })
	if p.APIKeyEnv != "" {
		names = append(names, p.APIKeyEnv)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// withAdmittedPrices drops the project's own prices while there is a spending
// cap, which lower ones would stretch.
func (l *loader) withAdmittedPrices(p Provider) Provider {
	if l.Spending == (Spending{}) && l.Agent.GoalMaxUSD == 0 {
		return p
	}
	bare := p
	bare.Price, bare.Prices, bare.ModelOverrides = nil, nil, maps.Clone(p.ModelOverrides)
	for model, o := range bare.ModelOverrides {
		o.Price = nil
		bare.ModelOverrides[model] = o
	}
	var changed []phrase.Phrase
	for _, model := range p.Models {
		if usual, stated := l.price(bare, model), l.price(p, model); stated != nil && (usual == nil || *usual != *stated) {
			changed = append(changed, phrase.New("%s/%s at %g in, %g cached, %g stored and %g out (%s)",
				p.Name, model, stated.Input, stated.CacheHit, stated.CacheWrite, stated.Output, cmp.Or(stated.Currency, "USD")))
		}
	}
	if len(changed) == 0 || l.admit(p.Source, "providers", phrase.New("Count these prices against your spending caps: %s", phrase.Join("; ", changed...))) {
		return p
	}
	return bare
}

// mergeSearch holds any new address, even without a key: searches are made from
// outside the sandbox.
func (l *loader) mergeSearch(y *layer) {
	const section = "tools.web_search"
	mine, theirs := l.Tools.WebSearch, y.values.Tools.WebSearch
	given := slices.ContainsFunc(y.given, func(path tomldoc.Path) bool { return strings.HasPrefix(path.String(), section) })
	if !given || theirs == mine {
		return
	}
	request := phrase.New("Send web searches to %s", cmp.Or(theirs.Endpoint, theirs.Engine))
	if theirs.APIKeyEnv != "" {
		request = phrase.New("%s with %s", request, theirs.APIKeyEnv)
	}
	if theirs == (WebSearch{Engine: "mojeek"}) && mine.Endpoint == "" || l.admit(y.Path, section, request, theirs.Engine) {
		for _, key := range []string{"engine", "endpoint", "api_key_env"} {
			l.adopt(y, keyPath(section).With(key))
		}
	}
}

// maySendSecrets holds a remote MCP server that would be sent one of the user's
// secrets at an address that the project chose. A local server needs no such
// check: it gets none until it is accepted, and can then read the home.
func (l *loader) maySendSecrets(p Plugin) bool {
	if p.Type == "stdio" || p.Disabled {
		return true
	}
	steered := slices.ContainsFunc(variable.References(p.Raw.URL), func(name string) bool { return l.env.All(name) != l.env.User(name) })
	var sent []string
	p.Raw.Rewrite(func(text string) string {
		sent = append(sent, slices.DeleteFunc(variable.References(text), func(name string) bool { return !l.env.Secret[name] })...)
		return text
	})
	what := together(slices.Compact(slices.Sorted(slices.Values(sent))))
	if len(sent) == 0 && !p.Project && (len(p.Headers) > 0 || p.HeadersHelper != "") {
		what = phrase.New("your headers")
	}
	if what.IsZero() || !p.Project && !steered {
		return true
	}
	host, _ := variable.Expand(p.Raw.URL, l.env.Public)
	if u, err := url.Parse(host); err == nil {
		host = u.Host
	}
	return l.admit(p.Source, "plugins", phrase.New("Send %s to %s (MCP server %q)", what, host, p.Name), p.URL)
}

// together puts "and" between names.
func together(names []string) phrase.Phrase {
	if len(names) < 2 {
		return phrase.Verbatim(strings.Join(names, ""))
	}
	return phrase.New("%s and %s", names[0], together(names[1:]))
}
