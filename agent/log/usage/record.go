package usage

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"github.com/segmentio/encoding/json"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

// version is that of the lines we write. The npm package's lines have none.
const version = 1

// record is one line of the ledger.
type record struct {
	Version    int           `json:"v"`
	Millis     int64         `json:"ts"`
	Session    string        `json:"session"`
	Model      string        `json:"model"`
	Purpose    event.Purpose `json:"purpose,omitempty"`
	Prompt     int           `json:"promptTokens"`
	Completion int           `json:"completionTokens"`
	CacheHit   int           `json:"cacheHitTokens"`
	CacheMiss  int           `json:"cacheMissTokens"`
	CacheWrite int           `json:"cacheWriteTokens,omitempty"`
	Estimated  bool          `json:"estimated,omitempty"`
	Cost       *float64      `json:"costUsd"`
	Saved      float64       `json:"savedUsd"`
	Claude     float64       `json:"claudeEquivUsd"`
}

func recordOf(at time.Time, session string, r event.Request) record {
	u := r.Usage
	return record{
		Version: version, Millis: at.UnixMilli(), Session: session, Model: r.Model, Purpose: r.Purpose,
		Prompt: u.Prompt, Completion: u.Completion, CacheHit: u.CacheHit, CacheMiss: u.Prompt - u.CacheHit, CacheWrite: u.CacheWrite,
		Estimated: r.Estimated, Cost: r.CostUSD, Saved: r.SavedUSD, Claude: claudeEquivalent(u),
	}
}

func (r *record) request() event.Request {
	counts := providers.Usage{Prompt: r.Prompt, Completion: r.Completion, CacheHit: r.CacheHit}
	return event.Request{Usage: counts, CostUSD: r.Cost, SavedUSD: r.Saved}
}

// Skipped counts the lines of a ledger that could not be used.
type Skipped struct {
	// Unreadable lines were torn by a crash, or written by something else.
	Unreadable int `json:"unreadable"`
	// Newer lines are in the format of a later Reasonix.
	Newer int `json:"newer"`
}

// parse returns nil, and counts why, for a line that is no record of ours.
func (s *Skipped) parse(line []byte) *record {
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
		return nil
	}
	var r record
	// The standard decoder takes four times as long, which a long ledger would show.
	switch err := json.Unmarshal(line, &r); {
	case r.Version > version:
		s.Newer++
	case err != nil, r.Millis <= 0, r.Model == "", min(r.Prompt, r.Completion, r.CacheHit) < 0, r.Cost != nil && *r.Cost < 0:
		s.Unreadable++
	default:
		return &r
	}
	return nil
}

// scan calls visit with each record until it returns false, and returns the
// number of bytes that it is done with. A last line that is neither ended nor a
// record may still be being written, so it is left for the next scan.
func scan(from io.Reader, skipped *Skipped, visit func(*record) bool) (done int64, err error) {
	lines := bufio.NewReaderSize(from, 32<<10)
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		r := skipped.parse(line)
		if r != nil || err == nil {
			done += int64(len(line))
		}
		if r != nil && !visit(r) {
			break
		}
	}
	if err == io.EOF {
		err = nil
	}
	return done, err
}
