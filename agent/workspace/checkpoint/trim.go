package checkpoint

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
)

// abandoned is how long a turn that never ended keeps its mirror from eviction.
const abandoned = 24 * time.Hour

// holding is a record or a mirror, as eviction sees it.
type holding struct {
	path   string
	mirror bool
	size   int64
	used   time.Time
}

// grew notes that the store took more bytes, and past the cap evicts what was used
// longest ago, though never keep. It returns how many turns went.
//
// Measuring the store means listing all of it, so a running sum decides when to.
func (s *Store) grew(bytes int64, keep string) (turns int) {
	if bytes <= 0 {
		return 0
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	if lock.Lock() != nil {
		return 0
	}
	defer lock.Unlock()
	tally, err := os.OpenFile(filepath.Join(s.dir, "size"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return 0
	}
	defer tally.Close()
	var total int64
	_, err = fmt.Fscan(tally, &total)
	if total += bytes; err != nil || total > s.cap {
		total, turns = s.evict(keep)
	}
	tally.WriteAt(fmt.Appendf(nil, "%20d\n", total), 0)
	return turns
}

func (s *Store) evict(keep string) (total int64, turns int) {
	holdings := s.holdings()
	for _, h := range holdings {
		total += h.size
	}
	if total <= s.cap {
		return total, 0
	}
	slices.SortFunc(holdings, func(a, b holding) int { return a.used.Compare(b.used) })
	for _, h := range holdings {
		switch {
		case total <= s.cap-s.cap/10:
			return total, turns
		case h.path == keep, h.size == 0:
		case h.mirror:
			if mirror.Evict(h.path, func() bool { return ledger(h.path).busy(abandoned) }) {
				total -= h.size
			}
		case os.Remove(h.path) == nil:
			// An empty record tells an evicted turn from one that changed nothing.
			os.WriteFile(h.path, nil, 0o600)
			total -= h.size
			turns++
		}
	}
	return total, turns
}

func (s *Store) holdings() []holding {
	var all []holding
	eachFile(filepath.Join(s.dir, "turns"), func(path string, info fs.FileInfo) {
		all = append(all, holding{path: path, size: info.Size(), used: info.ModTime()})
	})
	entries, _ := os.ReadDir(filepath.Join(s.dir, "workspaces"))
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		h := holding{path: filepath.Join(s.dir, "workspaces", entry.Name()), mirror: true}
		eachFile(h.path, func(_ string, info fs.FileInfo) {
			if h.size += info.Size(); info.ModTime().After(h.used) {
				h.used = info.ModTime()
			}
		})
		all = append(all, h)
	}
	return all
}

// eachFile passes over what other processes remove meanwhile.
func eachFile(dir string, visit func(string, fs.FileInfo)) {
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			visit(path, info)
		}
		return nil
	})
}
