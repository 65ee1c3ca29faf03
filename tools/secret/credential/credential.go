// Package credential knows where programs keep a user's secrets, and finds the places
// that exist. Where a file holds settings too, it makes a copy without the secrets.
package credential

import (
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"reasonix/tools/disk/pathglob"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/secret"
)

// Found is a file or folder that holds credentials.
type Found struct {
	// Name is where its program looks for it, and Real where that leads.
	Name, Real string
	// Of names the program or the kind of secret.
	Of string
	// Copy, for settings, is a file with the same less the secrets. Variable can name it to programs.
	Copy, Variable string
	// Programs may need the real thing.
	Programs []string
}

// Location is a path of the table.
type Location struct {
	// Start is ~, / or a variable with its $, and Parts are the names after it.
	Start    string
	Parts    []string
	Settings bool

	row *place
}

// Locations lists the table.
var Locations = sync.OnceValue(func() (all []Location) {
	for i := range table {
		for kind, list := range []string{table[i].secrets, table[i].settings} {
			for written := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
				parts := strings.Split(strings.TrimSpace(written), "/")
				if parts[0] == "" {
					parts[0] = "/"
				}
				all = append(all, Location{parts[0], parts[1:], kind == 1, &table[i]})
			}
		}
	}
	return all
})

// Finder is safe for concurrent use.
type Finder struct {
	// Copies is the folder for the copies of settings, which must be out of tools' reach.
	Copies string
	// Masker, if set, learns what is taken out of them.
	Masker *secret.Masker

	lister pathglob.Lister
	mu     sync.Mutex
	copies map[string]scrubbed

	neighbours []string
	searched   time.Time
}

// Find lists the credentials that exist now. The git files are those that the user's git
// config includes.
func (f *Finder) Find(gitFiles ...string) []Found {
	s := search{Finder: f, listed: map[string]listing{}, seen: map[string]int{}}
	starts := map[string][]spot{"/": nil, "~": nil}
	if os.Geteuid() == 0 {
		starts["/"] = []spot{spotAt("/")}
	}
	if home, err := os.UserHomeDir(); err == nil {
		s.home = realpath.Of(home)
		starts["~"] = []spot{{s.home, s.home, fs.ModeDir}}
	}
	for _, at := range Locations() {
		spots, known := starts[at.Start]
		if !known {
			spots = s.starts(at.Start[1:])
			starts[at.Start] = spots
		}
		for _, start := range spots {
			s.descend(at, start, at.Parts)
		}
		if at.Start == "$GIT_CONFIG_GLOBAL" {
			for _, file := range gitFiles {
				s.add(at, spotAt(file))
			}
		}
	}
	return s.found
}
