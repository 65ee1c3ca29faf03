package settings

import (
	"reasonix/agent/workspace/config"
	"reasonix/tools/script"
)

// CommandLine writes a server's command and arguments on the one line in which they
// are typed, so that script.Fields reads them back.
func CommandLine(server config.Plugin) string {
	if server.Command == "" {
		return ""
	}
	return script.Line(append([]string{server.Command}, server.Args...))
}
