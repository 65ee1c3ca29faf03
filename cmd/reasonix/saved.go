package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"reasonix/agent/host"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/tools/disk"
)

// savedFormat is the newest format of a log, and of a JSON export, that is read here.
const savedFormat = 1

// readSaved returns the events of a conversation named by its id, its folder, its
// log or its JSON export.
func readSaved(h *host.Host, name string) ([]event.Event, error) {
	_, events, err := h.Catalog.Read(name)
	if !errors.Is(err, refusal.NotFound) {
		return events, err
	}
	info, statErr := os.Stat(name)
	if statErr != nil {
		return nil, fmt.Errorf("%q is neither a conversation nor a file; `reasonix session list` shows the stored ones", name)
	}
	if info.IsDir() {
		name = filepath.Join(name, "log.jsonl")
	}
	text, err := disk.ReadText(name)
	if err != nil {
		return nil, err
	}
	if events, err = parseSaved(text); err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return events, nil
}

// parseSaved reads a header, and the events that either lie in it or follow it.
// Unlike the store it takes a file that an editor or a mail has been through.
func parseSaved(text string) ([]event.Event, error) {
	var header struct {
		Format int
		Events []json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&header)
	if header.Format > savedFormat {
		return nil, fmt.Errorf("has format %d, newer than the %d that this Reasonix reads; update Reasonix to open it", header.Format, savedFormat)
	}
	if err != nil || header.Format < 1 {
		return nil, errors.New("is not a Reasonix conversation; give a log.jsonl, or what `reasonix session export --json` prints")
	}
	lines := header.Events
	for {
		var line json.RawMessage
		// A log may have been copied while its last line was being written.
		if err = decoder.Decode(&line); err == io.EOF || err == io.ErrUnexpectedEOF {
			break
		}
		if lines = append(lines, line); err != nil {
			return nil, damagedAt(len(lines))
		}
	}
	events := make([]event.Event, len(lines))
	for i, line := range lines {
		if events[i].UnmarshalJSON(line) != nil || events[i].Seq != i+1 {
			return nil, damagedAt(i + 1)
		}
	}
	return events, nil
}

func damagedAt(number int) error {
	return fmt.Errorf("is damaged at event %d; copy it again, or remove that event and those after it", number)
}
