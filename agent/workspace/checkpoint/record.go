package checkpoint

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/providers/phrase"
)

// Errors about the turns asked for wrap these.
var (
	ErrNothing = refusal.Conflict.Errorf("no files were changed")
	ErrEvicted = refusal.Conflict.Errorf("its copies were removed to stay within the disk cap")
)

// A journal's steps are stored in a record as they are.
type (
	step    = ledger.Step
	rawPath = ledger.Path
)

// record is an ended turn. Its file holds the contents that the steps name, each once, then
// the changes in git and the record as JSON, then the offset of the latter in eight bytes.
type record struct {
	// Steps are in order of path, and those of one path in order of time.
	Steps []step `json:"steps"`
	// Notes is how format 1 has Phrases.
	Notes   []string        `json:"notes,omitempty"`
	Phrases []phrase.Phrase `json:"phrases,omitempty"`
	// Began is when the first tool that changed anything did, in Unix nanoseconds.
	Began int64 `json:"began,omitempty"`
	// GitNames sums up git, which may be a whole index and is read only to be restored.
	GitNames []string `json:"git,omitempty"`
	GitAt    int64    `json:"gitAt,omitempty"`
	git      []repos.Change
}

// turnOf reads the name of a record.
func turnOf(name string) (turn int, ok bool) {
	first, later, _ := strings.Cut(name, ".")
	turn, err := strconv.Atoi(first)
	return turn, err == nil && strings.Trim(later, "0123456789") == ""
}

func (t *Tracker) recordPath(turn int) string {
	return filepath.Join(t.store.records(t.conversation), strconv.Itoa(turn))
}

// source returns the copy of a state, or nil if it has no content.
type source func(mirror.State) ([]byte, error)

// write stores the record durably with the contents that it gets from source.
func (r *record) write(path string, source source) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriter(file) // It keeps its first error for Flush.
	size := r.copyContents(out, source)
	var git []byte
	if len(r.git) > 0 {
		r.GitAt = size
		git, err = json.Marshal(r.git)
	}
	index, failed := json.Marshal(r)
	out.Write(git)
	out.Write(binary.BigEndian.AppendUint64(index, uint64(size)+uint64(len(git))))
	if err := errors.Join(err, failed, out.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// copyContents points the steps at their copies in out, and gives up those whose
// content cannot be had.
func (r *record) copyContents(out io.Writer, source source) (size int64) {
	offsets := map[mirror.Sum]int64{}
	move := func(state *mirror.State) bool {
		if _, ok := offsets[state.Sum]; !ok && state.HasContent() {
			data, err := source(*state)
			if err != nil {
				return false
			}
			out.Write(data)
			offsets[state.Sum], size = size, size+state.Size
		}
		state.Offset = offsets[state.Sum]
		return true
	}
	var lost []string
	kept := r.Steps[:0]
	for _, s := range r.Steps {
		if move(&s.Before) && move(&s.After) {
			kept = append(kept, s)
		} else {
			lost = append(lost, string(s.Path))
		}
	}
	if r.Steps = kept; len(lost) > 0 {
		r.Phrases = append(r.Phrases, phrase.New("The copies of these were damaged: %s", enumerate(lost)))
	}
	return size
}

// history is the records of some turns, oldest first.
type history struct {
	steps    []step
	notes    []phrase.Phrase
	gitNames []string
	began    time.Time
	// copies tells which record holds a content, and where, and git the same of its changes.
	copies map[mirror.Sum]location
	git    []location
	// evicted is ErrEvicted, naming a turn, if any were.
	evicted error
}

type location struct {
	path   string
	offset int64
}

// recordsIn lists a conversation's records in order of turn, and then of time.
func recordsIn(dir string) (names []string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if _, ok := turnOf(file.Name()); ok {
			names = append(names, file.Name())
		}
	}
	slices.SortStableFunc(names, func(a, b string) int {
		first, _ := turnOf(a)
		second, _ := turnOf(b)
		return first - second
	})
	return names
}

// history reads the records of turns, less the paths that are now hidden.
func (t *Tracker) history(turns []int) (*history, error) {
	h, dir, late := &history{copies: map[mirror.Sum]location{}}, t.store.records(t.conversation), false
	for _, name := range recordsIn(dir) {
		if turn, _ := turnOf(name); !slices.Contains(turns, turn) {
			continue
		}
		if err := t.store.check(); err != nil {
			return nil, err
		}
		path := filepath.Join(dir, name)
		r, err := readRecord(path)
		if errors.Is(err, ErrEvicted) {
			h.evicted = phrase.Errorf("a turn is too old: %w", err)
			continue
		} else if err != nil {
			return nil, phrase.Errorf("the checkpoint %s cannot be read: %w", path, err)
		}
		h.add(r, path, func(rel rawPath) bool { return t.hidden.Has(filepath.Join(t.path, string(rel))) })
		late = late || strings.Contains(name, ".")
	}
	if late {
		slices.SortStableFunc(h.steps, func(a, b step) int { return cmp.Compare(a.At, b.At) })
	}
	if len(h.steps)+len(h.notes)+len(h.git) == 0 && h.evicted == nil {
		return nil, ErrNothing
	}
	return h, nil
}

func (h *history) add(r *record, path string, hidden func(rawPath) bool) {
	if len(r.Phrases) == 0 {
		r.Phrases = phrase.OrEach(nil, r.Notes)
	}
	if h.notes = append(h.notes, r.Phrases...); len(r.GitNames) > 0 {
		if len(h.git) == 0 {
			h.began = time.Unix(0, r.Began)
		}
		h.git, h.gitNames = append(h.git, location{path, r.GitAt}), append(h.gitNames, r.GitNames...)
	}
	for _, s := range r.Steps {
		if hidden(s.Path) || !filepath.IsLocal(string(s.Path)) {
			h.notes = append(h.notes, phrase.New("Files that are now hidden from tools are left out."))
			continue
		}
		h.steps = append(h.steps, s)
		for _, state := range []mirror.State{s.Before, s.After} {
			h.copies[state.Sum] = location{path, state.Offset}
		}
	}
}

func (h *history) gitChanges(workspace string) (all []repos.Change, err error) {
	for _, at := range h.git {
		file, err := os.Open(at.path)
		if err != nil {
			return nil, err
		}
		var changes []repos.Change
		if err := errors.Join(json.NewDecoder(io.NewSectionReader(file, at.offset, 1<<40)).Decode(&changes), file.Close()); err != nil {
			return nil, phrase.Errorf("the checkpoint %s cannot be read: %w", at.path, err)
		}
		for _, change := range changes {
			if !filepath.IsAbs(change.Repo) {
				change.Repo = filepath.Join(workspace, change.Repo)
			}
			all = append(all, change)
		}
	}
	return all, nil
}

func readRecord(path string) (*record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size == 0 {
		return nil, ErrEvicted
	}
	var tail [8]byte
	if _, err := file.ReadAt(tail[:], size-8); err != nil {
		return nil, err
	}
	start := binary.BigEndian.Uint64(tail[:])
	if start >= uint64(size) {
		return nil, fs.ErrInvalid
	}
	r := &record{}
	return r, json.NewDecoder(io.NewSectionReader(file, int64(start), size-int64(start))).Decode(r)
}

func (h *history) content(state mirror.State) ([]byte, error) {
	if !state.HasContent() {
		return nil, nil
	}
	at := h.copies[state.Sum]
	file, err := os.Open(at.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	state.Offset = at.offset
	return mirror.ReadCopy(file, state)
}
