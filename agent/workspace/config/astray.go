package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/toolname"
)

// astray finds a list of guards under a misspelt key or in the wrong table, as a line that
// is added at the end of a file is. As a mere unknown key it would guard nothing.
func astray(value any, at tomldoc.Path) *bind.Error {
	if table, ok := value.(bind.Table); ok {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if bad := astray(table[key], at.With(key)); bad != nil {
				return bad
			}
		}
		return nil
	}
	items, _ := tomldoc.List(value)
	for i, item := range items {
		if _, isText := item.(string); isText {
			return misplaced(at)
		} else if bad := astray(item, at.With(strconv.Itoa(i))); bad != nil {
			return bad
		}
	}
	return nil
}

func misplaced(at tomldoc.Path) *bind.Error {
	written := at[len(at)-1]
	for _, list := range (&Config{}).guardLists() {
		section, key, _ := strings.Cut(list.key, ".")
		inSection := len(at) == 2 && tomldoc.SameKey(at[0], section)
		if same := tomldoc.SameKey(written, key); same && !inSection || !same && inSection && toolname.Nearest(written, []string{key}) != "" {
			return problem(at, phrase.New("guards nothing there; write it as %s under [%s]", key, section))
		}
	}
	return nil
}
