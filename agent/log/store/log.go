package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Log is an open conversation. Its methods are safe for concurrent use, and
// none waits on a subscriber.
type Log struct {
	dir  string
	file *os.File
	lock *flock.Flock

	mu          sync.Mutex
	meta        Meta
	events      []event.Event
	size        int64
	live        unfinished
	subscribers map[*Subscription]struct{}
	closed      bool

	syncMu sync.Mutex
	synced int64
	// unlinked is set until a new conversation's folder entries are durable.
	unlinked bool
}

// adopt takes over what was read from the file, and cuts off what follows it.
func (l *Log) adopt(found contents) error {
	l.meta, l.events, l.size = summarise(found), found.events, found.size
	if info, err := l.file.Stat(); err == nil && info.Size() > l.size {
		if err := l.file.Truncate(l.size); err != nil {
			return disk.Explain(err)
		}
	}
	if l.size > 0 {
		return nil
	}
	line, err := json.Marshal(found.header)
	if err != nil {
		return err
	}
	return l.write(append(line, '\n'))
}

// Meta returns what a list shows of the conversation.
func (l *Log) Meta() Meta {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.meta
}

// Since returns the events after the given number. Callers must not change them.
func (l *Log) Since(after int) []event.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.since(after)
}

func (l *Log) since(after int) []event.Event {
	return slices.Clip(l.events[min(max(after, 0), len(l.events)):])
}

// Append numbers the events, writes them and hands them to the subscribers:
// all of them, or on an error none.
func (l *Log) Append(payloads ...event.Payload) error { return l.add(nil, payloads) }

// add takes over events, which keep their times, and makes new ones of payloads.
func (l *Log) add(events []event.Event, payloads []event.Payload) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	events = slices.Clone(events)
	for _, p := range payloads {
		events = append(events, event.Event{Time: time.Now().UnixMilli(), Payload: cleanText(p)})
	}
	var lines bytes.Buffer
	for i := range events {
		events[i].Seq = len(l.events) + i + 1
		line, err := events[i].MarshalJSON()
		if err != nil {
			return err
		}
		lines.Write(line)
		lines.WriteByte('\n')
	}
	if err := l.write(lines.Bytes()); err != nil {
		return err
	}
	l.events = append(l.events, events...)
	listed := false
	for _, e := range events {
		listed = l.meta.apply(e) || listed
		l.publish(e)
	}
	if listed {
		// The log holds the truth: a sidecar that could not be written is only stale.
		_ = l.saveMeta()
	}
	return nil
}

func (l *Log) write(lines []byte) error {
	if _, err := l.file.WriteAt(lines, l.size); err != nil {
		// Half a line would otherwise lie behind the next, shorter write.
		_ = l.file.Truncate(l.size)
		return phrase.Errorf("save the conversation: %w", disk.Explain(err))
	}
	l.size += int64(len(lines))
	return nil
}

// Sync makes everything appended so far survive a power cut. It does not hold
// up Append.
func (l *Log) Sync() error {
	l.syncMu.Lock()
	defer l.syncMu.Unlock()
	l.mu.Lock()
	size := l.size
	l.mu.Unlock()
	if size == l.synced {
		return nil
	}
	if err := l.file.Sync(); err != nil {
		return phrase.Errorf("save the conversation: %w", disk.Explain(err))
	}
	if l.unlinked {
		syncDir(l.dir)
		syncDir(filepath.Dir(l.dir))
	}
	l.synced, l.unlinked = size, false
	return nil
}

// syncDir is best effort, because Windows cannot sync a folder.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// Close ends the subscriptions and lets other processes take the conversation.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for s := range l.subscribers {
		s.end()
	}
	return errors.Join(l.file.Close(), l.lock.Close())
}
