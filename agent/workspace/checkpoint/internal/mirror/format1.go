package mirror

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/internal/confined"
)

// Upgrade turns a mirror of format 1, whose manifest has a record for each path, into
// one of today's in the same folder. Scanned says that it had been through a whole scan.
// It may be repeated after a crash.
func Upgrade(dir string, scanned bool) error {
	m := &Mirror{Dir: dir}
	old, current := filepath.Join(dir, "manifest1"), filepath.Join(dir, "manifest")
	if _, err := os.Lstat(filepath.Join(dir, "pack")); err != nil {
		return nil
	}
	if _, err := os.Lstat(old); errors.Is(err, fs.ErrNotExist) {
		os.Rename(current, old)
	}
	data, err := os.ReadFile(old)
	if err != nil {
		return err
	}
	os.Remove(current)
	next, err := catchUp(nil, current)
	if err != nil {
		return err
	}
	if err := errors.Join(next.record(folders1(data[min(len(data), 16):], scanned)...), next.file.Sync(), next.file.Close()); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(dir, "pack"), m.packPath(next)); err != nil {
		return err
	}
	return os.Remove(old)
}

func folders1(data []byte, scanned bool) (folders []*folder) {
	entries := map[string]entry{}
	for len(data) >= recordHeader && int64(le.Uint32(data)) <= int64(len(data)-recordHeader) {
		body := data[recordHeader:][:le.Uint32(data)]
		var stored struct {
			State
			Stamp confined.Stamp
			Racy  bool
		}
		n, err := binary.Decode(body, le, &stored)
		if err != nil || crc32.ChecksumIEEE(body) != le.Uint32(data[4:]) {
			break
		}
		if stored.Mode.IsDir() {
			stored.Sum = Sum{}
		} else if stored.Gap == Generated {
			stored.Gap = Postponed // an ignored file
		}
		entries[string(body[n:])] = entry{name: path.Base(string(body[n:])), State: stored.State, stamp: stored.Stamp, racy: stored.Racy}
		data = data[recordHeader+len(body):]
	}
	byPath := map[string]*folder{}
	of := func(dir string) *folder {
		closed := !scanned
		for outer := dir; outer != "."; outer = path.Dir(outer) {
			closed = closed || entries[outer].Gap != 0
		}
		byPath[dir] = cmp.Or(byPath[dir], &folder{path: dir, marks: when(closed, partial)})
		return byPath[dir]
	}
	of(".")
	for _, p := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[p]; e.Exists && e.Gap != Repository {
			if of(path.Dir(p)).entries = append(of(path.Dir(p)).entries, e); e.Mode.IsDir() {
				of(p)
			}
		}
	}
	return slices.Collect(maps.Values(byPath))
}
