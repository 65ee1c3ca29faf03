// Package check judges the values of settings, as far as that needs no other setting.
package check

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

// Positive refuses zero for a key such as "agent.compact_ratio".
func Positive(key string, n float64) *bind.Error {
	if n == 0 {
		return &bind.Error{Path: tomldoc.Path(strings.Split(key, ".")), Problem: phrase.New("must be more than 0; remove it for the default")}
	}
	return nil
}

// Name refuses an entry's name that is empty or taken.
func Name(entry tomldoc.Path, name string, taken bool) *bind.Error {
	switch {
	case strings.TrimSpace(name) == "":
		return &bind.Error{Path: entry.With("name"), Problem: phrase.New(`is missing; add name = "..." to this entry`)}
	case taken:
		return &bind.Error{Path: entry.With("name"), Problem: phrase.New("%q is used twice; rename or remove one entry", name)}
	}
	return nil
}

// URL refuses what is no web address.
func URL(at tomldoc.Path, address string) *bind.Error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return &bind.Error{Path: at, Problem: phrase.New("must be an address that starts with https:// or http://")}
	}
	return nil
}

// OptionalURL is URL for one that may be left out.
func OptionalURL(at tomldoc.Path, address string) *bind.Error {
	if address == "" {
		return nil
	}
	return URL(at, address)
}

// Variable catches a key pasted where its variable's name belongs.
func Variable(at tomldoc.Path, name string) *bind.Error {
	if name != "" && !variable.IsName(name) {
		return &bind.Error{Path: at, Problem: phrase.New("must be the name of a variable, such as MY_API_KEY; the key itself goes in the .env file of the Reasonix home")}
	}
	return nil
}

// Rules names the first entry of a list that a check refuses.
func Rules(key string, rules []string, check func(string) error) *bind.Error {
	for i, text := range rules {
		if err := check(text); err != nil {
			return &bind.Error{Path: tomldoc.Path(strings.Split(key, ".")).With(strconv.Itoa(i)), Problem: phrase.New("has a bad entry: %v", err)}
		}
	}
	return nil
}

// Hosts refuses a bad entry of allow_hosts.
func Hosts(hosts []string) *bind.Error {
	for _, text := range hosts {
		if _, err := egress.ParsePattern(text); err != nil {
			return &bind.Error{Path: tomldoc.Path{"sandbox", "allow_hosts"}, Problem: phrase.New("has a bad entry: %v; write host, *.domain, host:port or *", err)}
		}
	}
	return nil
}

// Printable keeps a project's text from steering the terminal that shows it.
func Printable(p phrase.Phrase) phrase.Phrase {
	p.Values = slices.Clone(p.Values)
	for i, value := range p.Values {
		p.Values[i] = Printable(value)
	}
	p.Text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, p.Text)
	return p
}
