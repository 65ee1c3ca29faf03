package usage

import (
	"errors"
	"io"
	"os"
	"time"

	"reasonix/providers/phrase"
)

// tally is one day's spending, as far as the file has been read.
type tally struct {
	day    time.Time
	file   os.FileInfo
	offset int64
	spent  float64
}

// SpentToday is the known cost in dollars, by every process, of the day in now's
// time zone. The first call of a day reads the file's tail, and later ones only
// what has been appended since.
func (l *Ledger) SpentToday(now time.Time) (float64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f, err := os.Open(l.path)
	if errors.Is(err, os.ErrNotExist) {
		l.today = tally{}
		return 0, nil
	}
	if err == nil {
		defer f.Close()
		err = l.today.update(f, midnight(now))
	}
	if err != nil {
		return l.today.spent, phrase.Errorf("read usage: %w", err)
	}
	return l.today.spent, nil
}

func (t *tally) update(f *os.File, day time.Time) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !t.day.Equal(day) || !os.SameFile(t.file, info) || info.Size() < t.offset {
		// Lines are only roughly in order, so start a day early.
		*t = tally{day: day, file: info, offset: offsetBefore(f, info.Size(), day.AddDate(0, 0, -1))}
	}
	from, until := day.UnixMilli(), day.AddDate(0, 0, 1).UnixMilli()
	done, err := scan(io.NewSectionReader(f, t.offset, info.Size()-t.offset), &Skipped{}, func(r *record) bool {
		if r.Cost != nil && from <= r.Millis && r.Millis < until {
			t.spent += *r.Cost
		}
		return true
	})
	t.offset += done
	return err
}

// offsetBefore steps back from the end, ever further, to a place where the
// records are older than cutoff.
func offsetBefore(f io.ReaderAt, size int64, cutoff time.Time) int64 {
	for back := int64(64 << 10); back < size; back *= 2 {
		older := false
		scan(io.NewSectionReader(f, size-back, back), &Skipped{}, func(r *record) bool {
			older = r.Millis < cutoff.UnixMilli()
			return false
		})
		if older {
			return size - back
		}
	}
	return 0
}

func midnight(t time.Time) time.Time {
	year, month, day := t.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, t.Location())
	if start.Day() != day {
		// The clocks went forward at midnight, so the day began an hour later.
		_, start = start.ZoneBounds()
	}
	return start
}
