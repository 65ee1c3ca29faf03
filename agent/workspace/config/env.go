package config

import (
	"cmp"
	"maps"
	"os"
	"strings"

	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
)

// environment is where variables come from, beside the process.
type environment struct {
	home map[string]string
	// project reads the project's .env on first use. Most of those files are
	// meant for other programs, so they are not judged unless they are needed.
	project func() map[string]string
	secret  map[string]bool
}

// user looks a variable up in the places that only the user controls.
func (e *environment) user(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv(name), e.home[name]))
}

// all adds the project's .env, which cannot stand in for a secret.
func (e *environment) all(name string) string {
	if value := e.user(name); value != "" || e.project == nil || e.secret[name] {
		return value
	}
	return e.project()[name]
}

// public is all without the secrets, for values that the model gets to see.
func (e *environment) public(name string) string {
	if e.secret[name] {
		return ""
	}
	return e.all(name)
}

func (e *environment) keepSecret(names ...string) {
	for _, name := range names {
		if name != "" {
			e.secret[name] = true
		}
	}
}

// readEnv reads a .env file, skipping the lines that make no sense. The
// parser's own errors are not shown because they quote the file.
func (l *loader) readEnv(path string) map[string]string {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return nil // Python's virtual environments are often called .env
	}
	text, err := readText(path, maxFileSize)
	if err != nil {
		l.warn(phrase.Of(err))
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	if values, err := variable.Parse(text); err == nil {
		return values
	}
	values := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		one, err := variable.Parse(line)
		if err != nil {
			l.warn(phrase.Of(&Error{path, i + 1, phrase.New("skipped; write it as NAME=value")}))
		}
		maps.Copy(values, one)
	}
	return values
}
