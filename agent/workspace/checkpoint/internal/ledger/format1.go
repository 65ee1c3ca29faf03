package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
)

// Upgrade moves the mirrors of format 1 from the folder old into mirrors. Only those matter
// that a crash left with an open turn, and their journals can be read as they are.
func Upgrade(old, mirrors string) (err error) {
	folders, _ := os.ReadDir(old)
	for _, folder := range folders {
		if folder.IsDir() {
			err = errors.Join(err, upgradeMirror(filepath.Join(old, folder.Name()), filepath.Join(mirrors, folder.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(old)
}

func upgradeMirror(from, to string) error {
	lock := mirror.Lock(from)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Unlock()
	old, next := Ledger(from), In(from)
	if _, begun := os.Lstat(string(next)); len(old.Names(JournalExt)) == 0 && begun != nil {
		return nil
	}
	if err := errors.Join(mirror.Upgrade(from, len(old.Names(ClaimExt)) > 0), os.MkdirAll(string(next), 0o700), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	for _, key := range old.Names(JournalExt) {
		for _, c := range claims1(old, key) {
			if err := next.Stake(&c); err != nil {
				return err
			}
		}
		if err := os.Rename(old.File(key, JournalExt), next.File(key, JournalExt)); err != nil {
			return err
		}
		os.Remove(old.File(key, ClaimExt))
	}
	return os.Rename(from, to)
}

// claims1 restates when a turn's commands ran, and the writes that its journal leaves open.
func claims1(old Ledger, key string) (claims []Claim) {
	var spans []struct{ From, To int64 }
	if data, err := os.ReadFile(old.File(key, ClaimExt)); err == nil && json.NewDecoder(bytes.NewReader(data)).Decode(&spans) == nil {
		for _, span := range spans {
			if info, err := os.Stat(old.File(key, ClaimExt)); err == nil && span.To == Running {
				span.To = info.ModTime().Add(heartbeat).UnixNano()
			}
			claims = append(claims, Claim{Key: key, Since: spans[0].From, From: span.From, To: span.To})
		}
	}
	journal, _ := os.ReadFile(old.File(key, JournalExt))
	open := map[int64]Claim{}
	for text := range strings.Lines(string(journal)) {
		var l struct {
			Closed int64
			Opened *struct {
				Started int64
				Path    Path
			}
		}
		if json.Unmarshal([]byte(text), &l) != nil {
			continue
		}
		if delete(open, l.Closed); l.Opened != nil {
			open[l.Opened.Started] = Claim{Key: key, To: l.Opened.Started + int64(5*time.Second), Targets: []Path{l.Opened.Path}, Only: true}
		}
	}
	return slices.AppendSeq(claims, maps.Values(open))
}
