package automation

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// format is the version of an automation's file.
const format = 1

// ErrNotFound is an id that names no automation.
var ErrNotFound = refusal.NotFound.Errorf("no such automation; it may have been deleted")

// Store is the folder of automations, one private file each. Processes may share it.
type Store struct{ dir string }

// Open returns the store of a Reasonix home. It touches no file.
func Open(home string) Store { return Store{filepath.Join(home, "automations")} }

type file struct {
	Format int `json:"format"`
	Automation
}

// path is empty for an id that is no file's name, since ids come from URLs.
func (s Store) path(id string) string {
	if !filepath.IsLocal(id) || filepath.Base(id) != id {
		return ""
	}
	return filepath.Join(s.dir, id+".json")
}

// List returns the automations by name. One that cannot be read has its Problem.
func (s Store) List() ([]Automation, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, phrase.Errorf("list automations: %w", err)
	}
	var list []Automation
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || strings.HasPrefix(id, ".") {
			continue
		}
		if a, err := s.Get(id); err == nil {
			list = append(list, a)
		} else if !errors.Is(err, ErrNotFound) {
			list = append(list, Automation{ID: id, Problem: phrase.Of(err)})
		}
	}
	slices.SortStableFunc(list, func(a, b Automation) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return list, nil
}

// Get reads one automation.
func (s Store) Get(id string) (Automation, error) {
	path := s.path(id)
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Automation{}, ErrNotFound
	}
	var f file
	if err == nil {
		err = json.Unmarshal([]byte(text), &f)
	}
	if f.Format > format {
		return Automation{}, phrase.Errorf("%s has format %d, newer than this Reasonix reads; update Reasonix", path, f.Format)
	}
	if err == nil {
		err = f.Clean()
	}
	if err != nil {
		return Automation{}, phrase.Errorf("%s cannot be used (%v); correct or delete it", path, err)
	}
	f.ID = id
	return f.Automation, nil
}

// Add stores a new automation, and gives it its ID.
func (s Store) Add(a *Automation) error {
	a.ID = strings.ToLower(rand.Text()[:12])
	return s.Save(a)
}

// Save writes an automation. Except for a new one, call it only from within Update.
func (s Store) Save(a *Automation) error {
	data, err := json.MarshalIndent(file{format, *a}, "", "  ")
	if err == nil {
		err = disk.Replace(s.path(a.ID), append(data, '\n'), 0o600)
	}
	if err != nil {
		return phrase.Errorf("save the automation: %w", err)
	}
	return nil
}

// Update reads an automation and saves it after change, unless that fails. No
// other goroutine or process updates it meanwhile.
func (s Store) Update(id string, change func(*Automation) error) error {
	lock, err := s.lock(id)
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.rewrite(id, change)
}

// rewrite needs the automation's lock.
func (s Store) rewrite(id string, change func(*Automation) error) error {
	a, err := s.Get(id)
	if err == nil {
		err = change(&a)
	}
	if err != nil {
		return err
	}
	return s.Save(&a)
}

func (s Store) lockPath(id string) string { return filepath.Join(s.dir, id+".lock") }

func (s Store) lock(id string) (*flock.Flock, error) {
	if _, err := os.Stat(s.path(id)); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	lock := flock.New(s.lockPath(id))
	if err := lock.Lock(); err != nil {
		return nil, phrase.Errorf("lock the automation: %w", disk.Explain(err))
	}
	return lock, nil
}
