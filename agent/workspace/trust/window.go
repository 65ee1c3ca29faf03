package trust

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/workspace/config"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
)

// forgetAfter is how long a folder that has been deleted stays on record.
const forgetAfter = 30 * 24 * time.Hour

// window is a period in which an agent can write under some roots. Its process
// holds a lock file for as long as it lasts.
type window struct {
	Roots []string `json:"roots"`
	Since int64    `json:"since"`
}

// span is the first and last moment of a window, in Unix nanoseconds.
type span [2]int64

func (s span) holds(moment int64) bool {
	if moment%int64(time.Second) == 0 {
		s[0] -= s[0] % int64(time.Second) // the file system keeps whole seconds
	}
	return s[0] <= moment && moment <= s[1]
}

// Writable opens a window on roots. Call it before an agent's first write of a
// turn, and do not let the agent write if it fails. Call release once the turn
// and its background jobs have ended. The window of a process that dies stays
// open until the store is next used.
func (s *Store) Writable(roots []string) (release func(), err error) {
	name := rand.Text() + ".window"
	lock, err := disk.Lock(filepath.Join(s.dir, name))
	if err != nil {
		return nil, err
	}
	unlock := func() {
		lock.Unlock()
		os.Remove(lock.Path())
	}
	if err := s.update(func(st *state) { st.open(name, roots) }); err != nil {
		unlock()
		return nil, err
	}
	return sync.OnceFunc(func() {
		s.update(func(st *state) { st.close(name) }) // if this fails, the window counts as abandoned
		unlock()
	}), nil
}

func (st *state) open(name string, roots []string) {
	var w window
	for _, root := range roots {
		root = realpath.Of(root)
		w.Roots = append(w.Roots, root)
		for _, file := range []string{config.ProjectFile, config.MCPFile, config.EnvFile, ".reasonix/settings.json"} {
			if path := filepath.Join(root, file); st.Files[path] == nil {
				st.observe(path)
			}
		}
	}
	st.observeUnder(w.Roots)
	w.Since = fileClock()
	st.Open[name] = w
}

func (st *state) close(name string) {
	w := st.Open[name]
	st.observeUnder(w.Roots)
	delete(st.Open, name)
	for _, root := range w.Roots {
		st.Closed[root] = addSpan(st.Closed[root], span{w.Since, time.Now().UnixNano()})
	}
	st.forgetDeleted()
}

func (s *Store) closeAbandoned(st *state) {
	for name := range st.Open {
		lock := flock.New(filepath.Join(s.dir, filepath.Base(name)))
		if free, _ := lock.TryLock(); free {
			st.close(name)
			lock.Unlock()
			os.Remove(lock.Path())
		}
	}
}

// addSpan keeps the list short by joining the two spans that are closest, which
// can only make more files wait.
func addSpan(spans []span, s span) []span {
	spans = append(spans, s)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a[0], b[0]) })
	if len(spans) <= maxSpans {
		return spans
	}
	best := 1
	for i := 2; i < len(spans); i++ {
		if spans[i][0]-spans[i-1][1] < spans[best][0]-spans[best-1][1] {
			best = i
		}
	}
	spans[best-1][1] = max(spans[best-1][1], spans[best][1])
	return slices.Delete(spans, best, best+1)
}

func (st *state) forgetDeleted() {
	for root, spans := range st.Closed {
		if len(spans) > 0 && time.Since(time.Unix(0, spans[len(spans)-1][1])) < forgetAfter {
			continue
		}
		if _, err := os.Lstat(root); errors.Is(err, fs.ErrNotExist) {
			delete(st.Closed, root)
			maps.DeleteFunc(st.Files, func(path string, _ *record) bool { return realpath.Within(path, root) })
			maps.DeleteFunc(st.Guards, func(path string, _ []sighting) bool { return realpath.Within(path, root) })
			maps.DeleteFunc(st.Unfiled, func(_ string, sub subject) bool { return sub.Root == root })
		}
	}
}

// spans lists the windows, open and closed, whose root passes a test.
func (st *state) spans(passes func(root string) bool) []span {
	var all []span
	for _, w := range st.Open {
		if slices.ContainsFunc(w.Roots, passes) {
			all = append(all, span{w.Since, math.MaxInt64})
		}
	}
	for root, spans := range st.Closed {
		if passes(root) {
			all = append(all, spans...)
		}
	}
	return all
}

func over(path string) func(root string) bool {
	return func(root string) bool { return realpath.Within(path, root) }
}

func (st *state) wasWritable(path string) bool { return len(st.spans(over(path))) > 0 }

func (st *state) isWritable(path string) bool {
	return slices.ContainsFunc(st.spans(over(path)), func(s span) bool { return s[1] == math.MaxInt64 })
}

func during(spans []span, moment int64) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.holds(moment) })
}
