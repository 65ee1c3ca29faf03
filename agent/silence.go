package agent

import (
	"sync"
	"time"
)

// patience is how long a model may send nothing before people are told.
const patience = 15 * time.Second

// Silence is a request whose model has sent nothing for a while.
type Silence struct {
	Model string `json:"model"`
	// Since is when it was last heard, or was asked, in Unix milliseconds.
	Since int64 `json:"since"`
	again func()
}

// Retry gives the request up, and has it made again at once.
func (s *Silence) Retry() { s.again() }

// listener reports the silences of one attempt.
type listener struct {
	report func(s *Silence, lasts bool)
	model  string
	again  func()

	mu      sync.Mutex
	timer   *time.Timer
	heard   time.Time
	silence *Silence
	stopped bool
}

func listen(report func(*Silence, bool), model string, again func()) *listener {
	l := &listener{report: report, model: model, again: again, heard: time.Now()}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(patience, l.check)
	return l
}

// check sets the timer anew, which is cheaper than doing so for each chunk.
func (l *listener) check() {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch left := patience - time.Since(l.heard); {
	case l.stopped:
	case left > 0:
		l.timer.Reset(left)
	default:
		l.silence = &Silence{l.model, l.heard.UnixMilli(), l.again}
		l.report(l.silence, true)
	}
}

func (l *listener) hear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.heard = time.Now(); l.silence != nil {
		l.report(l.silence, false)
		l.silence = nil
		l.timer.Reset(patience)
	}
}

func (l *listener) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer.Stop()
	if l.stopped = true; l.silence != nil {
		l.report(l.silence, false)
	}
}
