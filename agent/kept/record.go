package kept

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	format = 1
	// maxNamed bounds the paths in an entry's first line, which every listing reads.
	maxNamed = 100
)

// ErrNotFound is wrapped by the error for an id that names no entry.
var ErrNotFound = refusal.NotFound.Errorf("nothing is kept under that id")

// record is the file of an entry.
type record struct {
	Entry
	body
	// listed says that the record has become an entry.
	listed bool
}

type body struct {
	// Rollback marks the taking back of another action, which is not taken back in turn.
	Rollback bool     `json:"rollback,omitempty"`
	Targets  []target `json:"targets,omitempty"`
	// Nodes are sorted, so a folder comes before its content.
	Nodes []node    `json:"nodes"`
	Repos []history `json:"repos,omitempty"`
}

// target is a path that an action may change.
type target struct {
	Path rawPath `json:"path"`
	// Alone leaves out what lies in a folder.
	Alone bool `json:"alone,omitempty"`
}

// node is what a path held.
type node struct {
	Path rawPath `json:"path"`
	state
	Size  int64  `json:"size,omitempty"`
	Owner *owner `json:"owner,omitempty"`
	// Left marks what was skipped or could not be kept. Nothing at or below it is touched.
	Left bool `json:"left,omitempty"`
	// Plain is for Action.Plain.
	Plain bool `json:"plain,omitempty"`
	// After has a digest of each line as the action left the file, for Action.ByLine.
	After *string `json:"after,omitempty"`
}

// state is the part of a node that tells whether it has changed. The zero value is nothing.
type state struct {
	Type Type        `json:"type,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// Sum names the object with a file's content or a link's target.
	Sum string `json:"sum,omitempty"`
}

type owner struct {
	User  int `json:"user"`
	Group int `json:"group"`
}

// rawPath survives JSON even if it is not UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(p), nil
	}
	return base64.StdEncoding.AppendEncode([]byte{0}, []byte(p)), nil
}

func (p *rawPath) UnmarshalText(text []byte) (err error) {
	if encoded, ok := bytes.CutPrefix(text, []byte{0}); ok {
		text, err = base64.StdEncoding.AppendDecode(nil, encoded)
	}
	*p = rawPath(text)
	return err
}

func newRecord(about About) *record {
	now := time.Now().UTC()
	return &record{Entry: Entry{Format: format, ID: now.Format("060102-150405-") + strings.ToLower(rand.Text()[:6]), At: now, About: about}}
}

// holdsWork reports whether anything would be gone without the record.
func (r *record) holdsWork() bool {
	return slices.ContainsFunc(r.Nodes, func(n node) bool { return n.Type != "" && !n.Left }) ||
		slices.ContainsFunc(r.Repos, func(h history) bool { return slices.ContainsFunc(h.Refs, func(r ref) bool { return r.Commit != "" }) })
}

// sumUp fills in the entry from the nodes. Those in git's own folders go unnamed.
func (r *record) sumUp() {
	r.Paths, r.More, r.Refs, r.Size = []string{}, 0, nil, 0
	named := map[string]bool{}
	for _, n := range r.Nodes {
		path := string(n.Path)
		if n.Left || r.inRepo(path) {
			continue
		}
		r.Size += n.Size
		if n.Plain {
			continue
		} else if named[path] = true; named[filepath.Dir(path)] {
			continue
		} else if len(r.Paths) == maxNamed {
			r.More++
		} else {
			r.Paths = append(r.Paths, r.Name(path))
		}
	}
	for _, h := range r.Repos {
		for _, ref := range h.Refs {
			r.Refs = append(r.Refs, ref.Name)
		}
	}
}

func (s *Store) save(dir string, r *record) error {
	r.sumUp()
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	if err := errors.Join(lines.Encode(r.Entry), lines.Encode(r.body)); err != nil {
		return err
	}
	if err := disk.Replace(s.path(dir, r.ID), text.Bytes(), 0o600); err != nil {
		return err
	}
	return syncFolder(s.path(dir))
}

// load reads a record, or only its entry.
func (s *Store) load(dir, id string, whole bool) (*record, error) {
	file, err := os.Open(s.path(dir, id))
	if err == nil {
		defer file.Close()
	}
	if !isID(id) || errors.Is(err, fs.ErrNotExist) {
		return nil, phrase.Errorf("%w: %q may have expired or been erased; `reasonix kept` lists what there is", ErrNotFound, id)
	} else if err != nil {
		return nil, err
	}
	r, lines := &record{}, json.NewDecoder(bufio.NewReader(file))
	if err = lines.Decode(&r.Entry); r.Format > format {
		return nil, refusal.Conflict.Errorf("%s is kept in format %d, and this Reasonix reads up to %d; update Reasonix", id, r.Format, format)
	}
	if err == nil && whole {
		err = lines.Decode(&r.body)
	}
	if err != nil {
		return nil, refusal.Conflict.Errorf("%s is damaged and cannot be restored; erase it (%v)", file.Name(), err)
	}
	r.ID = id
	return r, nil
}

// isID leaves out drafts and locks, whose names have a dot, and what would lead elsewhere.
func isID(name string) bool { return name != "" && !strings.ContainsAny(name, `./\:`+"\x00") }

func (s *Store) ids(dir string) ([]string, error) {
	files, err := os.ReadDir(s.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, file := range files {
		if isID(file.Name()) {
			ids = append(ids, file.Name())
		}
	}
	return ids, err
}

// List returns the entries, newest first, and why any others cannot be read.
func (s *Store) List() (entries []Entry, problems []error) {
	ids, err := s.ids(entriesDir)
	if err != nil {
		problems = append(problems, err)
	}
	for _, id := range ids {
		if r, err := s.load(entriesDir, id, false); err == nil {
			entries = append(entries, r.Entry)
		} else if !errors.Is(err, ErrNotFound) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.At.Compare(a.At) })
	return entries, problems
}

// Get returns one entry.
func (s *Store) Get(id string) (Entry, error) {
	r, err := s.load(entriesDir, id, false)
	if err != nil {
		return Entry{}, err
	}
	return r.Entry, nil
}
