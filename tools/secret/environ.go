package secret

import (
	"path"
	"slices"
	"strings"
)

// buildWords mark the variables that a build needs even without their secret.
var buildWords = []string{"proxy", "goproxy", "index", "registry", "mirror", "repository", "opts", "options", "args", "flags", "goflags"}

// Passes reports whether one of the names, which may hold a *, is that of a variable.
func Passes(names []string, name string) bool {
	return slices.ContainsFunc(names, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// Withhold returns an environment without the variables that hold a secret, by name or
// by value, other than those to pass. One that says where packages come from loses only
// its secret.
func (m *Masker) Withhold(environ, pass []string) (kept []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case Passes(pass, name) || isPlain(value) && !isSecret(name, value):
		case strings.HasPrefix(name, "GIT_CONFIG_") || signOf(name) != certain && hasAny(wordsOf(name), buildWords...):
			// Git refuses to run if one of its numbered settings is missing.
			if value, _ = Scrub(value); m.Find(value) != nil {
				value = ""
			}
		case isSecret(name, value) || m.holds(value):
			continue
		}
		kept = append(kept, name+"="+value)
	}
	return kept
}

// holds reports whether a variable's value has a secret anywhere in it.
func (m *Masker) holds(value string) bool {
	if logins(value) != nil || m.Find(value) != nil {
		return true
	}
	// As in a connection string: Server=db;Password=x
	return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(";&? ", r) }), func(part string) bool {
		name, value, _ := strings.Cut(part, "=")
		return signOf(name) == certain && !isPlain(value) && !isStandIn(value)
	})
}
