package workspace

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/config"
)

// sound reports whether a text that a restore has put together would do for a file of
// settings. Any other file passes.
func sound(path, text string) bool {
	switch text = strings.TrimPrefix(text, "\uFEFF"); filepath.Ext(path) {
	case ".json":
		return json.Valid([]byte(text))
	case ".toml":
		return config.CheckTOML(path, text) == nil
	case config.EnvFile:
		for line := range strings.Lines(text) {
			// Of two lines for one name, only one would count.
			if name, _, ok := strings.Cut(line, "="); ok && strings.Count("\n"+text, "\n"+name+"=") > 1 {
				return false
			}
		}
	}
	return true
}
