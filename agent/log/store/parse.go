package store

import (
	"bufio"
	"encoding/json"
	"io"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// contents is the whole lines of a log, which end at size.
type contents struct {
	header Header
	events []event.Event
	size   int64
}

func (s *Store) parse(id string, r io.Reader) (contents, error) {
	found, err := parseLog(r)
	if err != nil {
		return found, phrase.Errorf("conversation %s %w: %s %w", id, ErrUnreadable, s.LogPath(id), err)
	}
	if found.size == 0 {
		// The log was cut within its header, of which the sidecar has a copy.
		meta, _ := s.readMeta(id)
		found.header = meta.Header
		found.header.Format = format
	}
	// The folder's name wins, so that a copied folder is a conversation of its own.
	found.header.ID = id
	return found, nil
}

// parseLog reads up to the last line end. What follows is a write that a crash
// cut short, and was never acknowledged.
func parseLog(r io.Reader) (contents, error) {
	var found contents
	lines := bufio.NewReaderSize(r, 64<<10)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return found, nil
		}
		if err != nil {
			return found, phrase.Errorf("cannot be read: %w", err)
		}
		if number == 1 {
			if err := found.readHeader(line); err != nil {
				return found, err
			}
		} else if !found.readEvent(line) {
			if _, err := lines.Peek(1); err == io.EOF {
				return found, nil
			}
			return found, phrase.Errorf("is damaged at line %d and was left as it is; remove that line and those after it to keep the rest", number)
		}
		found.size += int64(len(line))
	}
}

func (c *contents) readHeader(line []byte) error {
	err := json.Unmarshal(line, &c.header)
	if c.header.Format > format {
		return newerFormat(c.header.Format)
	}
	if err != nil || c.header.Format < 1 {
		return phrase.Errorf("does not start with a Reasonix header and was left as it is; restore it from a backup or delete it")
	}
	return nil
}

func (c *contents) readEvent(line []byte) bool {
	var e event.Event
	if e.UnmarshalJSON(line) != nil || e.Seq != len(c.events)+1 {
		return false
	}
	c.events = append(c.events, e)
	return true
}

func newerFormat(found int) error {
	return phrase.Errorf("has format %d, newer than the %d that this Reasonix reads; update Reasonix to open it", found, format)
}
