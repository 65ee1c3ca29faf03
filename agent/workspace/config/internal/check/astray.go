package check

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/spelling"
)

// Astray finds a list of guards under a misspelt key or in the wrong table, as a line that
// is added at the end of a file is. As a mere unknown key it would guard nothing. Keys are
// where such lists belong, as in "permissions.deny".
func Astray(value any, at tomldoc.Path, keys ...string) *bind.Error {
	if table, ok := value.(bind.Table); ok {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if bad := Astray(table[key], at.With(key), keys...); bad != nil {
				return bad
			}
		}
		return nil
	}
	items, _ := tomldoc.List(value)
	for i, item := range items {
		if _, isText := item.(string); isText {
			return misplaced(at, keys)
		} else if bad := Astray(item, at.With(strconv.Itoa(i)), keys...); bad != nil {
			return bad
		}
	}
	return nil
}

func misplaced(at tomldoc.Path, keys []string) *bind.Error {
	written := at[len(at)-1]
	for _, whole := range keys {
		section, key, _ := strings.Cut(whole, ".")
		inSection := len(at) == 2 && tomldoc.SameKey(at[0], section)
		if same := tomldoc.SameKey(written, key); same && !inSection || !same && inSection && spelling.Nearest(written, []string{key}) != "" {
			return &bind.Error{Path: at, Problem: phrase.New("guards nothing there; write it as %s under [%s]", key, section)}
		}
	}
	return nil
}
