package host

import "time"

// recoverKept takes back what a killed process left half done, before anything builds on it.
func (h *Host) recoverKept() {
	if _, err := h.Home.Kept.Recover(h.Life); err != nil {
		h.Logger.Warn("an interrupted action was not taken back", "error", err)
	}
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
