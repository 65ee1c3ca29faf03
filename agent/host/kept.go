package host

import (
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/salvage"
)

// openKept takes back what a killed process left half done, before anything builds on it.
func (h *Host) openKept() {
	h.Home.Kept.Tell = func(e kept.Entry) { salvage.Tell(h.Shared, e) }
	if err := salvage.Recover(h.Life, h.Shared); err != nil {
		h.Logger.Warn("an interrupted action was not taken back", "error", err)
	}
	h.Life.Go(h.expireKept)
}

// expireKept erases what has had its time, for as long as the host is open.
func (h *Host) expireKept() {
	for hours := time.Tick(time.Hour); ; {
		if err := h.Home.Kept.Expire(h.Life, time.Now()); err != nil && h.Life.Err() == nil {
			h.Logger.Warn("kept work did not expire", "error", err)
		}
		select {
		case <-hours:
		case <-h.Life.Done():
			return
		}
	}
}
