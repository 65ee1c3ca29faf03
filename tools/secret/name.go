package secret

import (
	"slices"
	"strings"
)

// sign is what a name says of its value.
type sign int

const (
	ordinary sign = iota
	// doubtful names, such as CACHE_KEY, hold a secret if the value looks like one.
	doubtful
	certain
)

var (
	// secretEndings mark a word, alone or as in PGPASSWORD and authtoken.
	secretEndings = []string{"token", "secret", "secrets", "password", "passwd", "passphrase", "apikey", "accesskey", "privatekey", "credential", "credentials", "sshpass"}
	// secretWords mark a name that they end.
	secretWords = []string{"pass", "pwd", "pw", "auth", "authorization", "bearer", "pat", "jwt", "creds"}
	// keyKinds make the word "key" a secret one.
	keyKinds      = []string{"api", "access", "private", "signing", "encryption", "master", "license", "licence", "app", "auth", "admin", "account", "service", "deploy", "client", "subscription", "ssh"}
	doubtfulWords = []string{"key", "keys", "tokens", "dsn", "salt", "pepper", "cookie", "session", "webhook", "seed", "mnemonic"}
	// aboutWords end a name that only says something about a secret.
	aboutWords = strings.Fields(`file path dir store url uri endpoint host port name names id type kind length len size count limit ttl
		expiry expires expiration lifetime timeout enabled required helper provider providers command cmd mode method algorithm header
		prefix pattern regex format hash sha sha1 sha256 md5 digest checksum fingerprint version user username arn ref`)
)

func signOf(name string) sign {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" {
		return ordinary
	}
	last := words[len(words)-1]
	switch {
	case slices.Contains(words, "webhook") && (last == "url" || last == "uri"):
		return doubtful
	case slices.Contains(aboutWords, last), last == "key" && hasAny(words, "public", "pub", "publishable", "site"):
		return ordinary
	case slices.Contains(secretWords, last), last == "key" && hasAny(words, keyKinds...), last == "ident" && hasAny(words, "auth"):
		return certain
	case slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}):
		return certain
	case hasAny(words, doubtfulWords...):
		return doubtful
	}
	return ordinary
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// wordsOf splits a name in any of the usual styles, and drops its numbers.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		parts := i == len(name) || !isAlphanumeric(name[i])
		if parts || i > 0 && isUpper(name[i]) && isLower(name[i-1]) {
			if word := strings.ToLower(name[start:i]); strings.Trim(word, digits) != "" {
				words = append(words, word)
			}
			if start = i; parts {
				start++
			}
		}
	}
	return words
}
