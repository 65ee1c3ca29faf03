package agent

import (
	"encoding/json"
	"fmt"
	"hash/maphash"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// A turn ends after this many steps in a row that repeat calls and learn nothing,
// or this many repeats of one call whatever it brings. The one before draws a warning.
const (
	maxStale   = 3
	maxRepeats = 5
)

// storm notices a model that goes round in circles. Any call that is new in the
// turn starts the counts again, so the same test may follow every edit.
type storm struct {
	seed maphash.Seed
	// results holds the last result of each call of the turn, and repeats how often
	// each has come again since the last new one.
	results map[uint64]uint64
	repeats map[uint64]int
	stale   int
}

func newStorm() *storm {
	return &storm{seed: maphash.MakeSeed(), results: map[uint64]uint64{}, repeats: map[uint64]int{}}
}

// add counts a step, and returns how many more like it would end the turn.
func (s *storm) add(calls []providers.ToolCall, results []Result) (left int) {
	step := map[uint64]event.ToolResult{}
	for i, call := range calls {
		key := maphash.String(s.seed, Signature(call))
		if _, made := s.results[key]; !made {
			clear(s.repeats)
		}
		step[key] = results[i].ToolResult
	}
	stale, most := true, 0
	for key, e := range step {
		result := maphash.String(s.seed, e.Text)
		count, again := s.repeats[key]
		// Watching a background job takes repeating, and counts only while it is silent.
		same, watching := s.results[key] == result, e.Detail != nil && e.Detail.Job != ""
		if again && (same || !watching) {
			count++
		}
		s.results[key], s.repeats[key] = result, count
		stale, most = stale && again && same && !watching, max(most, count)
	}
	if s.stale++; !stale {
		s.stale = 0
	}
	return min(maxStale-s.stale, maxRepeats-most)
}

// Signature is the same for calls that differ only in id, spacing or the order of keys.
func Signature(call providers.ToolCall) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &fields) != nil {
		return call.Name + call.Arguments
	}
	sorted, _ := json.Marshal(fields)
	return call.Name + string(sorted)
}

// checkRepeats warns a model that repeats itself, and then ends its turn.
func (a *Agent) checkRepeats(s *storm, calls []providers.ToolCall, results []Result) error {
	switch name := calls[0].Name; s.add(calls, results) {
	case 0:
		return &Halt{HaltStorm, phrase.New("the model kept repeating the same %s call, so the turn was ended; tell it what to try instead", name)}
	case 1:
		return a.log.Append(event.Note{Code: HaltStorm,
			Text: fmt.Sprintf("You keep repeating the same %s call. Do something different, or tell the user what blocks you; more repeats end the turn.", name)})
	}
	return nil
}
