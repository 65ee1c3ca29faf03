package terminal

import (
	"os"
	"sync"
	"time"
)

const (
	// maxTyped bounds the keys that wait for a program to read them.
	maxTyped = 4 << 20
	// patience is how long further keys wait for a program that reads nothing.
	patience = time.Second
)

// keyboard holds keys until the program reads them, so that whoever types can go on to
// interrupt or resize it.
type keyboard struct {
	device *os.File
	// far is the path of the program's end.
	far string

	mu      sync.Mutex
	waiting []byte
	writing bool
	// taken is closed when the device next takes some keys. It is nil while nobody cares.
	taken chan struct{}
	// overtaken is set when what the device has been given is to be thrown away.
	overtaken bool
	refused   time.Time
}

// press reports whether the keys were accepted.
func (k *keyboard) press(keys []byte) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(keys) == 1 && signals(k.device, keys[0]) {
		// The system drops unread input at such a key too, but never sees one behind a full buffer.
		k.waiting, k.overtaken, k.refused = nil, true, time.Time{}
		k.device.SetWriteDeadline(time.Now())
	}
	// A paste comes in parts. Those after a refused one would leave it with a hole.
	if time.Since(k.refused) < patience || !k.awaitRoom() {
		k.refused = time.Now()
		return false
	}
	if k.waiting = append(k.waiting, keys...); !k.writing {
		k.writing = true
		go k.write()
	}
	return true
}

// awaitRoom waits for as long as the program goes on reading. It needs mu.
func (k *keyboard) awaitRoom() bool {
	for len(k.waiting) >= maxTyped {
		if k.taken == nil {
			k.taken = make(chan struct{})
		}
		taken := k.taken
		k.mu.Unlock()
		select {
		case <-taken:
			k.mu.Lock()
		case <-time.After(patience):
			k.mu.Lock()
			return false
		}
	}
	return true
}

func (k *keyboard) write() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for len(k.waiting) > 0 {
		if k.overtaken {
			k.overtaken = false
			k.device.SetWriteDeadline(time.Time{})
			dropInput(k.far)
		}
		keys := k.waiting[:min(len(k.waiting), 1<<10)]
		k.mu.Unlock()
		_, err := k.device.Write(keys)
		k.mu.Lock()
		switch {
		case k.overtaken:
		case err != nil: // The shell has gone.
			k.waiting = nil
		default:
			k.waiting = k.waiting[len(keys):]
		}
		if k.taken != nil {
			close(k.taken)
			k.taken = nil
		}
	}
	k.waiting, k.writing = nil, false
}
