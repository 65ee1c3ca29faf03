// Package memory holds what the agent knows before a conversation starts: facts
// that a person let it remember, one Markdown file each with an index to pin, and
// the standing instructions in REASONIX.md and AGENTS.md.
package memory

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/npm"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// Errors wrap these.
var (
	ErrNotFound = refusal.NotFound.Errorf("no such memory")
	ErrInvalid  = refusal.Invalid.Errorf("invalid memory")
	ErrOff      = refusal.Invalid.Errorf("memory is switched off by REASONIX_MEMORY")
)

// Off reports whether REASONIX_MEMORY switches every source off.
func Off() bool {
	return slices.Contains([]string{"off", "false", "0", "no"}, strings.ToLower(strings.TrimSpace(os.Getenv("REASONIX_MEMORY"))))
}

// Scope is how far a fact reaches.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	Global  Scope = "global"
)

// Store is the global memory and one project's. It keeps nothing in memory, so
// any number of stores and processes may share the folders.
type Store struct {
	// About says where changes come from, for the door that keeps what they replace.
	About kept.About
	door  *kept.Store
	dirs  map[Scope]string
}

// Open returns the memory of the project whose main checkout is at root.
func Open(door *kept.Store, home, root string) *Store {
	sum := sha1.Sum([]byte(root))
	project := filepath.Join(home, "memory", hex.EncodeToString(sum[:8]))
	// The npm package's folder for the project, if there is one, stays in use.
	if inherited := npm.MemoryFolder(home, root); !disk.Exists(project) && disk.Exists(inherited) {
		project = inherited
	}
	return &Store{door: door, dirs: map[Scope]string{Project: project, Global: filepath.Join(home, "memory", "global")}}
}

// List returns the project's facts and then the global ones, in order of name.
func (s *Store) List() ([]Fact, []document.Problem) {
	facts, problems := s.list(Project)
	global, more := s.list(Global)
	return append(facts, global...), append(problems, more...)
}

func (s *Store) list(scope Scope) (facts []Fact, problems []document.Problem) {
	paths, err := s.files(scope)
	if err != nil {
		problems = append(problems, document.Failed(s.dirs[scope], err))
	}
	for _, path := range paths {
		if fact, err := readFact(scope, path); err != nil {
			problems = append(problems, document.Failed(path, err))
		} else {
			facts = append(facts, fact)
		}
	}
	return facts, problems
}

func (s *Store) files(scope Scope) ([]string, error) {
	if Off() {
		return nil, nil
	}
	entries, err := os.ReadDir(s.dirs[scope])
	if document.Absent(err) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if _, ok := document.Stem(name); ok && name[0] != '.' && !strings.EqualFold(name, indexFile) {
			paths = append(paths, filepath.Join(s.dirs[scope], name))
		}
	}
	return paths, err
}

// Read returns a fact. With no scope, the project's comes before the global one.
// A name is only ever compared with a folder's listing, so it cannot lead out.
func (s *Store) Read(scope Scope, name string) (Fact, error) {
	if Off() {
		return Fact{}, ErrOff
	}
	for _, in := range []Scope{Project, Global} {
		if scope != "" && scope != in {
			continue
		}
		paths, err := s.files(in)
		if err != nil {
			return Fact{}, err
		}
		if i := slices.IndexFunc(paths, func(path string) bool { return sameName(filepath.Base(path), name) }); i >= 0 {
			fact, err := readFact(in, paths[i])
			if err != nil {
				err = fmt.Errorf("%s: %w", paths[i], err)
			}
			return fact, err
		}
	}
	return Fact{}, fmt.Errorf("%w: %s", ErrNotFound, document.Clip(name, 80))
}

// Save writes a fact in place of any of the same name and scope, and returns it
// as stored. The scope and the type default to "project".
func (s *Store) Save(ctx context.Context, fact Fact) (Fact, error) {
	fact, _, err := s.prepare(fact)
	if err != nil {
		return fact, err
	}
	data, err := fact.encode()
	if err != nil {
		return fact, err
	}
	why := phrase.New("Changed the memory %s", fact.Name)
	return fact, s.change(ctx, why, fact, fact.entry(), func() error { return disk.Replace(fact.Path, data, 0o600) })
}

// prepare checks a fact and gives it its file. It also returns the one that it
// would replace, if any.
func (s *Store) prepare(fact Fact) (prepared, old Fact, err error) {
	if err := fact.normalize(); err != nil {
		return fact, old, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	old, err = s.Read(fact.Scope, fact.Name)
	if !errors.Is(err, ErrNotFound) {
		fact.Name, fact.Path = old.Name, old.Path
		return fact, old, err
	}
	if err := document.CheckName(fact.Name); err != nil {
		return fact, old, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	fact.Path = filepath.Join(s.dirs[fact.Scope], fact.Name+".md")
	return fact, old, nil
}

// Delete removes a fact.
func (s *Store) Delete(ctx context.Context, scope Scope, name string) error {
	fact, err := s.Read(scope, name)
	if err != nil {
		return err
	}
	return s.change(ctx, phrase.New("Deleted the memory %s", fact.Name), fact, "", func() error { return kept.RemoveAll(realpath.Own(fact.Path)) })
}

// archive moves a fact to where only a person finds it, also after it has left kept work.
func (s *Store) archive(ctx context.Context, fact Fact) error {
	target := filepath.Join(s.dirs[fact.Scope], ".archive", time.Now().UTC().Format("20060102-150405.000000-")+filepath.Base(fact.Path))
	return s.change(ctx, phrase.New("Forgot the memory %s", fact.Name), fact, "", func() error {
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return os.Rename(fact.Path, target)
	}, target)
}

// change runs act on a fact's file and on any others, and sets its entry in the index, under a lock.
func (s *Store) change(ctx context.Context, why phrase.Phrase, fact Fact, entry string, act func() error, others ...string) error {
	dir := s.dirs[fact.Scope]
	lock, err := disk.Lock(filepath.Join(dir, ".lock"))
	if err != nil {
		return err
	}
	defer lock.Unlock()
	index, err := readIndex(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", index.path, err)
	}
	action := kept.Action{About: s.About, ByLine: true}
	action.Kind, action.Why, action.Folder = kept.Memory, why, ""
	for _, path := range append(others, fact.Path, index.path) {
		action.Paths = append(action.Paths, realpath.Own(path), realpath.Of(path))
	}
	_, err = s.door.Do(ctx, action, func() error {
		if err := act(); err != nil {
			return err
		}
		index.set(filepath.Base(fact.Path), entry)
		return index.write()
	})
	return err
}
