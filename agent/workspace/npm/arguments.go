package npm

import (
	"slices"
	"strings"
)

// Arguments respells the command lines of scripts and editors that were set up for
// the npm package, which has flags where Reasonix has commands.
func Arguments(args []string) []string {
	switch {
	case len(args) == 0 || !strings.HasPrefix(args[0], "-"):
	case args[0] == "--acp":
		return append([]string{"acp"}, args[1:]...)
	case slices.Contains(args, "-p"), slices.Contains(args, "--print"):
		return append([]string{"run"}, args...)
	}
	return args
}
