package credential

import (
	"os"
	"runtime"
	"slices"
	"time"

	"reasonix/tools/disk/realpath"
	"reasonix/tools/secret"
)

// OfProject marks the .env file of one of the user's projects.
const OfProject = ".env"

// neighboursLast is how long one search of the home is relied on. It is too slow for every call.
const neighboursLast = 10 * time.Second

// Neighbours lists the .env files with a secret that lie in the folders of the home. The
// caller leaves out those of the project at hand.
func (f *Finder) Neighbours() (found []Found) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if home, err := os.UserHomeDir(); err == nil && time.Since(f.searched) > neighboursLast {
		f.searched, f.neighbours = time.Now(), nil
		secret.Search(&f.lister, []string{realpath.Of(home)}, guarded, func(path string) {
			if secret.HoldsVariables(path) {
				f.neighbours = append(f.neighbours, path)
			}
		})
	}
	for _, path := range f.neighbours {
		if at := spotAt(path); at.kind.IsRegular() {
			found = append(found, Found{Name: at.name, Real: at.real, Of: OfProject})
		}
	}
	return found
}

// guarded reports whether macOS would ask the user before it lets a folder be listed.
func guarded(name string) bool {
	return runtime.GOOS == "darwin" && slices.Contains([]string{"Library", "Desktop", "Documents", "Downloads", "Pictures", "Music", "Movies"}, name)
}
