package variable

import (
	"cmp"
	"os"
	"strings"
)

// Environment is where variables come from, beside the process.
type Environment struct {
	Home map[string]string
	// Project reads the project's .env on first use. Most of those files are
	// meant for other programs, so they are not judged unless they are needed.
	Project func() map[string]string
	Secret  map[string]bool
}

// User looks a variable up in the places that only the user controls.
func (e *Environment) User(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv(name), e.Home[name]))
}

// All adds the project's .env, which cannot stand in for a secret.
func (e *Environment) All(name string) string {
	if value := e.User(name); value != "" || e.Project == nil || e.Secret[name] {
		return value
	}
	return e.Project()[name]
}

// Public is All without the secrets, for values that the model gets to see.
func (e *Environment) Public(name string) string {
	if e.Secret[name] {
		return ""
	}
	return e.All(name)
}

// KeepSecret marks variables that neither a project nor the model may get.
func (e *Environment) KeepSecret(names ...string) {
	for _, name := range names {
		if name != "" {
			e.Secret[name] = true
		}
	}
}
