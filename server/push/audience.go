package push

import (
	"maps"
	"sync"
	"time"
)

// lapse is how long a tab counts as looking after it last said so. It says so every 10 seconds.
const lapse = 25 * time.Second

// Audience knows which conversations are on a screen that has the focus.
type Audience struct {
	mu    sync.Mutex
	looks map[look]time.Time
	// held is the news of each conversation that a tab is believed to show.
	held map[string]*time.Timer
}

type look struct{ conversation, tab string }

// Look records that a tab shows a conversation, or has just stopped to.
func (a *Audience) Look(conversation, tab string, looking bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Either way the tab was there until now, so its person has seen what was held back.
	if held := a.held[conversation]; held != nil {
		held.Stop()
		delete(a.held, conversation)
	}
	maps.DeleteFunc(a.looks, func(l look, until time.Time) bool { return l == look{conversation, tab} || time.Now().After(until) })
	if a.looks == nil {
		a.looks, a.held = map[look]time.Time{}, map[string]*time.Timer{}
	}
	if looking {
		a.looks[look{conversation, tab}] = time.Now().Add(lapse)
	}
}

// unlessSeen calls tell if nobody is looking at a conversation. A phone may fall asleep
// without a word, so it does that also if those who were are not heard from again.
func (a *Audience) unlessSeen(conversation string, tell func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var wait time.Duration
	for l, until := range a.looks {
		if l.conversation == conversation {
			wait = max(wait, time.Until(until))
		}
	}
	if held := a.held[conversation]; held != nil {
		held.Stop()
		delete(a.held, conversation)
	}
	if wait == 0 {
		tell()
		return
	}
	a.held[conversation] = time.AfterFunc(wait, tell)
}
