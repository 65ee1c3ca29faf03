package usage

import (
	"bytes"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"

	"reasonix/agent/log/internal/memo"
)

const (
	digestVersion = 1
	// worthSaving is how much of the ledger must have been read for a new digest to pay.
	worthSaving = 256 << 10
)

// digest is the ledger summed up to an offset. It is kept beside the search index, so that a
// report reads only the lines that have come since.
type digest struct {
	Offset int64
	// Modified is the ledger's time as it was read, and Sum the checksum of some of what was.
	Modified int64
	Sum      uint32
	Skipped  Skipped
	AllTime  sums
	// Days are those from Horizon on that have a request. Times are in Unix milliseconds.
	Horizon int64
	Days    []day
}

// day is from one midnight to the next, in the time zone of whoever read it.
type day struct {
	From, Until int64
	Sums        sums
}

type sums struct {
	Totals           Totals
	Models, Sessions groups
}

func (s *sums) add(r *record) {
	s.Totals.add(r)
	s.Models.named(r.Model).add(r)
	s.Sessions.named(r.Session).add(r)
}

func (s *sums) merge(other sums) {
	s.Totals.merge(other.Totals)
	s.Models.merge(other.Models)
	s.Sessions.merge(other.Sessions)
}

// groups has one of each name.
type groups struct {
	List []Group
	at   map[string]int
}

func (g *groups) named(name string) *Totals {
	if g.at == nil {
		g.at = make(map[string]int, len(g.List))
		for i, group := range g.List {
			g.at[group.Name] = i
		}
	}
	i, ok := g.at[name]
	if !ok {
		i, g.List = len(g.List), append(g.List, Group{Name: name})
		g.at[name] = i
	}
	return &g.List[i].Totals
}

func (g *groups) merge(other groups) {
	for _, group := range other.List {
		g.named(group.Name).merge(group.Totals)
	}
}

// digest returns all of the ledger, by day from a midnight on.
func (l *Ledger) digest(f *os.File, horizon time.Time) (*digest, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	d := &digest{}
	if saved, _ := memo.Load[digest](l.digestPath, digestVersion); len(saved) == 1 && saved[0].fits(f, info, horizon) {
		d = &saved[0]
	}
	d.Horizon, d.Modified = horizon.UnixMilli(), info.ModTime().UnixNano()
	d.Days = slices.DeleteFunc(d.Days, func(day day) bool { return day.From < d.Horizon })
	take := func(r *record) bool {
		if d.AllTime.add(r); r.Millis >= d.Horizon {
			d.dayOf(r.Millis, horizon.Location()).add(r)
		}
		return true
	}
	// A last line without its end may still be being written, so it is read each time.
	end := endOfLines(f, d.Offset, info.Size())
	read, err := scan(io.NewSectionReader(f, d.Offset, end-d.Offset), &d.Skipped, take)
	if err != nil {
		return nil, err
	}
	if d.Offset += read; read >= worthSaving {
		d.Sum = sumBefore(f, d.Offset)
		memo.Save(l.digestPath, digestVersion, []digest{*d})
	}
	_, err = scan(io.NewSectionReader(f, d.Offset, info.Size()-d.Offset), &d.Skipped, take)
	return d, err
}

// fits reports whether the ledger has only been appended to since, and the days are those wanted.
func (d *digest) fits(f *os.File, info os.FileInfo, horizon time.Time) bool {
	elsewhere := slices.ContainsFunc(d.Days, func(saved day) bool {
		here := dayAround(saved.From, horizon.Location())
		return here.From != saved.From || here.Until != saved.Until
	})
	appended := info.Size() > d.Offset || info.Size() == d.Offset && info.ModTime().UnixNano() == d.Modified
	return !elsewhere && d.Horizon <= horizon.UnixMilli() && appended && sumBefore(f, d.Offset) == d.Sum
}

func (d *digest) dayOf(millis int64, zone *time.Location) *sums {
	i, found := slices.BinarySearchFunc(d.Days, millis, func(day day, millis int64) int {
		switch {
		case millis < day.From:
			return 1
		case millis >= day.Until:
			return -1
		}
		return 0
	})
	if !found {
		d.Days = slices.Insert(d.Days, i, dayAround(millis, zone))
	}
	return &d.Days[i].Sums
}

func dayAround(millis int64, zone *time.Location) day {
	start := midnight(time.UnixMilli(millis).In(zone))
	return day{From: start.UnixMilli(), Until: midnight(start.Add(36 * time.Hour)).UnixMilli()}
}

// window is how much of the ledger is read to recognise it.
const window = 64 << 10

func before(f io.ReaderAt, start, end int64) []byte {
	data := make([]byte, min(end-start, window))
	n, _ := f.ReadAt(data, end-int64(len(data)))
	return data[:n]
}

// sumBefore changes with any line that is added or taken out earlier on, which shifts the rest.
func sumBefore(f io.ReaderAt, end int64) uint32 { return crc32.ChecksumIEEE(before(f, 0, end)) }

// endOfLines returns where the last whole line between two offsets ends.
func endOfLines(f io.ReaderAt, start, end int64) int64 {
	for ; end > start; end -= window {
		data := before(f, start, end)
		if at := bytes.LastIndexByte(data, '\n'); at >= 0 {
			return end - int64(len(data)-at-1)
		}
	}
	return start
}
