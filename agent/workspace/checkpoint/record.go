package checkpoint

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/providers/phrase"
)

// Errors about the turns asked for wrap these.
var (
	ErrNothing = refusal.Conflict.Errorf("no files were changed")
	ErrEvicted = refusal.Conflict.Errorf("its copies were removed to stay within the disk cap")
)

// record is an ended turn. Its file holds the contents that the steps name, each
// once, then the record as JSON, then the offset of that JSON in eight bytes.
type record struct {
	Steps []step `json:"steps"`
	// Notes is the English of Phrases, which the first release did not write.
	Notes   []string        `json:"notes,omitempty"`
	Phrases []phrase.Phrase `json:"phrases,omitempty"`
}

func (t *Tracker) recordPath(turn int) string {
	return filepath.Join(t.store.records(t.conversation), strconv.Itoa(turn))
}

// write stores the record durably with the contents that it gets from source.
func (r *record) write(path string, source func(mirror.State) ([]byte, error)) (int64, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriter(file) // It keeps its first error for Flush.
	size := r.copyContents(out, source)
	r.Notes = phrase.English(r.Phrases)
	index, err := json.Marshal(r)
	out.Write(binary.BigEndian.AppendUint64(index, uint64(size)))
	if err := errors.Join(err, out.Flush(), file.Sync(), file.Close()); err != nil {
		return 0, err
	}
	return size + int64(len(index)) + 8, os.Rename(file.Name(), path)
}

// copyContents points the steps at their copies in out, and gives up those whose
// content cannot be had.
func (r *record) copyContents(out io.Writer, source func(mirror.State) ([]byte, error)) (size int64) {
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
	steps []step
	notes []phrase.Phrase
	// copies tells which record holds a content, and where.
	copies map[mirror.Sum]location
	// evicted is ErrEvicted, naming a turn, if any were.
	evicted error
}

type location struct {
	path   string
	offset int64
}

// history reads the records of turns, less the paths that are now hidden.
func (t *Tracker) history(turns []int) (*history, error) {
	h := &history{copies: map[mirror.Sum]location{}}
	for _, turn := range slices.Compact(slices.Sorted(slices.Values(turns))) {
		path := t.recordPath(turn)
		if !exists(path) {
			continue
		}
		if err := t.store.check(); err != nil {
			return nil, err
		}
		r, err := readRecord(path)
		if errors.Is(err, ErrEvicted) {
			h.evicted = phrase.Errorf("a turn is too old: %w", err)
			continue
		} else if err != nil {
			return nil, phrase.Errorf("the checkpoint %s cannot be read: %w", path, err)
		}
		h.add(r, path, func(rel rawPath) bool { return t.skip(filepath.Join(t.workspace.path, string(rel))) })
	}
	if len(h.steps)+len(h.notes) == 0 && h.evicted == nil {
		return nil, ErrNothing
	}
	return h, nil
}

func (h *history) add(r *record, path string, hidden func(rawPath) bool) {
	h.notes = append(h.notes, phrase.OrEach(r.Phrases, r.Notes)...)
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

// content returns the copy of a state, or nil if it has no content.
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
