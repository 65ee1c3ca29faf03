package settings

import (
	"strings"
	"unicode"

	"reasonix/agent/workspace/config"
)

// CommandLine writes a server's command and arguments on the one line in which they
// are typed, so that script.Fields reads them back.
func CommandLine(server config.Plugin) string {
	if server.Command == "" {
		return ""
	}
	words := append([]string{server.Command}, server.Args...)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, unicode.IsSpace) || strings.ContainsAny(word, `'"`) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(words, " ")
}
