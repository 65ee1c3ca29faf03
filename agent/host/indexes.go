package host

import (
	"runtime/debug"
	"time"
)

const (
	// indexAfter is how long indexing follows a change to the list of conversations. It keeps
	// the work off the launch path, and out of short runs.
	indexAfter = time.Minute
	// indexRest bounds the share of the time that goes into indexing.
	indexRest = 100
)

// keepIndexes has the indexes ready before anyone asks, for as long as the host is open.
func (h *Host) keepIndexes() {
	changed, stop := h.Catalog.Watch()
	defer stop()
	for rest := indexAfter; ; {
		select {
		case <-changed:
		case <-h.Life.Done():
			return
		}
		select {
		case <-time.After(rest):
		case <-h.Life.Done():
			return
		}
		began := time.Now()
		if h.Catalog.Index(h.Life); h.Life.Err() != nil {
			return
		}
		// A report saves its sums. Whoever asks for one is told if it cannot be made.
		_, _ = h.Ledger.Report(began)
		debug.FreeOSMemory()
		rest = min(max(indexAfter, indexRest*time.Since(began)), time.Hour)
	}
}
