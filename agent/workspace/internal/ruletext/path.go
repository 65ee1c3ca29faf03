package ruletext

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"sync"

	"reasonix/providers/phrase"
)

// variable takes a name without braces only in capitals, so that routes/$id.tsx is a file.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\$([A-Z][A-Z0-9_]+)\b|%([A-Z][A-Z0-9_]+)%`)
})

// Path returns the specifier as a path or glob, in which "~" is the user's home and "." the workspace.
func (r Parts) Path() (path string, err error) {
	if r.Literal {
		return r.Specifier, nil
	}
	path = r.Specifier
	if n := len(path); n > 2 && path[0] == path[n-1] && (path[0] == '"' || path[0] == '\'') {
		path = path[1 : n-1]
	}
	if head, ok := strings.CutSuffix(path, ":*"); ok {
		path = head + "*"
	}
	path = variable().ReplaceAllStringFunc(path, func(reference string) string {
		found := variable().FindStringSubmatch(reference)
		name := found[1] + found[3] + found[4]
		switch leads := strings.HasPrefix(path, reference); name {
		case "HOME", "USERPROFILE", "userHome":
			if leads {
				return "~"
			}
		case "PWD", "REASONIX_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "workspaceFolder", "workspaceRoot":
			if leads {
				return "."
			}
		}
		value := cmp.Or(os.Getenv(name), found[2])
		if value == "" {
			err = phrase.Errorf("%s is not set; set it, or write the path out", name)
		}
		return value
	})
	return path, err
}
