package checkpoint

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"slices"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
)

const (
	// heartbeat is how often a running command's claim is touched, so that the time
	// of a crash is known afterwards. One that is stale has lost its process.
	heartbeat = 200 * time.Millisecond
	stale     = 5 * time.Second
	// clockSlack allows for the coarse clock that files are stamped by.
	clockSlack = 20 * time.Millisecond
	running    = math.MaxInt64

	// overlapNote is the only note that a journal holds.
	overlapNote = "Another conversation ran a command here at the same time, so some of these changes may be its own, or be listed there."
)

// claim says when a turn's commands ran.
type claim struct {
	key   string
	spans []span
}

// span is in Unix nanoseconds.
type span struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// covers reports whether the commands can have made a change at a time. An unknown
// time is a deletion's, and an early one that of a file in a renamed folder.
func (c claim) covers(at int64) bool {
	return at < c.spans[0].From || slices.ContainsFunc(c.spans, func(s span) bool {
		return at >= s.From-int64(clockSlack) && at <= s.To
	})
}

func (c claim) last() span { return c.spans[len(c.spans)-1] }

func (l ledger) stake(c claim) error {
	data, err := json.Marshal(c.spans)
	if err != nil {
		return err
	}
	// Truncating would make some file systems flush; the decoder ignores a tail.
	file, err := os.OpenFile(l.file(c.key, claimExt), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(data)
	return err
}

// claim reads a turn's claim. A command that seems to run ended with its last
// heartbeat if that is older than patience.
func (l ledger) claim(key string, patience time.Duration) (claim, bool) {
	c := claim{key: key}
	file, err := os.Open(l.file(key, claimExt))
	if err != nil {
		return c, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || json.NewDecoder(file).Decode(&c.spans) != nil || len(c.spans) == 0 {
		return c, false
	}
	if c.last().To == running && time.Since(info.ModTime()) >= patience {
		c.spans[len(c.spans)-1].To = info.ModTime().Add(heartbeat + clockSlack).UnixNano()
	}
	return c, true
}

// claims returns first, if given, and then the other claims, latest first.
func (l ledger) claims(first *claim) []claim {
	var claims []claim
	for _, key := range l.keys(claimExt) {
		if c, ok := l.claim(key, stale); ok && (first == nil || key != first.key) {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(b.last().From, a.last().From) })
	if first != nil {
		claims = slices.Insert(claims, 0, *first)
	}
	return claims
}

// reporter returns what enters each change in the journal of the first claim that
// covers it, or nil if there are no claims. Other changes are the user's.
func (l ledger) reporter(first *claim) func([]mirror.Change) error {
	if first == nil && len(l.keys(claimExt)) == 0 {
		return nil
	}
	return func(changes []mirror.Change) error {
		if len(changes) == 0 {
			return nil
		}
		for key, lines := range attribute(changes, l.claims(first)) {
			if err := l.add(key, lines...); err != nil {
				return err
			}
		}
		return nil
	}
}

func attribute(changes []mirror.Change, claims []claim) map[string][]line {
	journals, contested := map[string][]line{}, map[string]bool{}
	for _, change := range changes {
		owner := slices.IndexFunc(claims, func(c claim) bool { return c.covers(change.At) })
		for i, c := range claims {
			switch {
			case i == owner:
				journals[c.key] = append(journals[c.key], line{Step: &step{Path: rawPath(change.Path), Before: change.Before, After: change.After}})
			case owner < 0 && change.After.Gap == 0:
				journals[c.key] = append(journals[c.key], line{Foreign: rawPath(change.Path)})
			case c.covers(change.At):
				contested[c.key], contested[claims[owner].key] = true, true
			}
		}
	}
	for key := range contested {
		journals[key] = append(journals[key], line{Note: overlapNote})
	}
	return journals
}

// release removes the claims whose commands had ended when a full scan began.
func (l ledger) release(scanned time.Time) {
	for _, key := range l.keys(claimExt) {
		if c, ok := l.claim(key, stale); !ok || c.last().To < scanned.UnixNano() {
			os.Remove(l.file(key, claimExt))
		}
	}
}
