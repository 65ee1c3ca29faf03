package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"reasonix/agent/workspace/config/internal/place"
)

func TestACommandIsTakenAsPeopleWriteIt(t *testing.T) {
	s := newSetup(t, files{"my server": "", projectEnv: "DIR=a b"})
	s.must(os.Chmod(s.path("my server"), 0o755))
	for written, want := range map[string][]string{
		`"npx -y server '${DIR}' ${DIR}"`:          {"npx", "-y", "server", "a b", "a b"},
		`"./my server"`:                            {"./my server"},
		`"${workspaceFolder}/my server"`:           {s.workspace + "/my server"},
		`"./other server"`:                         {"./other", "server"},
		`"my program", "args": ["a"]`:              {"my program", "a"},
		`"${UNSET:-npx}"`:                          {"npx"},
		`"~/bin/server"`:                           {filepath.Join(place.UserHome(), "bin", "server")},
		`"node ${workspaceFolder}/s.js"`:           {"node", s.workspace + "/s.js"},
		`"${CLAUDE_PROJECT_DIR}/s", "args": ["~"]`: {s.workspace + "/s", "~"},
	} {
		s.write(files{MCPFile: fmt.Sprintf(`{"mcpServers": {"a": {"command": %s}}}`, written)})
		c := s.load()
		s.warns(c)
		if got := append([]string{c.Plugins[0].Command}, c.Plugins[0].Args...); !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", written, got, want)
		}
	}
}
