package catalog

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/log/internal/memo"
	"reasonix/agent/log/store"
	"reasonix/tools/disk"
)

// home is the folder of a store and its indexes.
type home struct {
	testing.TB
	dir string
}

// open is the catalog as a new process has it.
func (h home) open() *Catalog {
	return New(&store.Store{Dir: filepath.Join(h.dir, "conversations")}, filepath.Join(h.dir, "index"), slog.New(slog.DiscardHandler))
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// add stores a conversation of an hour ago.
func (h home) add(id, title string, events ...event.Payload) {
	s := h.open().Store
	log, err := s.Create(store.Header{ID: id, Workspace: "/home/someone/project"}, nil, append(events, event.Labelled{Label: event.Label{Title: title}})...)
	h.must(err)
	h.must(log.Close())
	h.must(os.Chtimes(filepath.Join(s.Dir, id), time.Now(), time.Now().Add(-time.Hour)))
}

func TestTheSnapshotNeverChangesTheList(t *testing.T) {
	h := home{t, t.TempDir()}
	for i := range worthSaving {
		h.add(fmt.Sprint(i), fmt.Sprint("Title ", i, " 标题."), event.User{Text: "Go."}, event.Billed{Request: event.Request{CostUSD: new(0.1)}})
	}
	c := h.open()
	saved := func(text string) bool {
		data, _ := os.ReadFile(c.snapshot)
		return bytes.Contains(data, []byte(text))
	}
	agrees := func(when string) {
		t.Helper()
		bare := h.open()
		bare.snapshot = filepath.Join(t.TempDir(), "none")
		if got, want := h.open().List(), bare.List(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d conversations from %+v, want %d from %+v", when, len(got), got[0], len(want), want[0])
		}
	}
	if c.List(); !saved("Title 7 ") {
		t.Fatal("no snapshot is saved")
	}
	agrees("at first")

	log, err := c.Store.Open("1")
	h.must(err)
	h.must(log.Append(event.Labelled{Label: event.Label{Title: "Renamed"}}))
	h.must(log.Close())
	h.must(os.Remove(c.Store.LogPath("2")))
	agrees("after changes")

	h.must(os.RemoveAll(filepath.Join(c.Store.Dir, "7")))
	if c.Prune(); saved("Title 7 ") || saved("Title 2 ") || !saved("Title 8 ") {
		t.Error("the snapshot does not hold just the conversations that are left")
	}
	data, _ := os.ReadFile(c.snapshot)
	h.must(os.WriteFile(c.snapshot, bytes.Replace(data, []byte("Title 8 "), []byte("Tatle 8 "), 1), 0o600))
	agrees("after damage")
}

// A change to the fields of a sidecar makes a new format: raise snapshotVersion, and save a fixture of it.
func TestTheSnapshotIsThatOfTheFixture(t *testing.T) {
	want := []listing{{Folder: 1, Stamp: 2, Meta: store.Meta{
		Header: store.Header{ID: "a", Workspace: "/srv/project", Created: 3, Worktree: &store.Worktree{Dir: "/w", Workspace: "/w/sub", Branch: "reasonix/a"}},
		Label:  event.Label{Title: "Title 标题", Archived: true}, Updated: 4, Messages: 5, Totals: event.Totals{Requests: 6, CostUSD: 0.5},
		LeftWorktree: true, Asking: true, Stalled: true,
	}}}
	if got, _ := memo.Load[listing](fmt.Sprint("testdata/list.v", snapshotVersion), snapshotVersion); !reflect.DeepEqual(got, want) {
		t.Errorf("the fixture opens as %+v", got)
	}
}

func TestAHitFromBeforeAClearCanBeRead(t *testing.T) {
	h := home{t, t.TempDir()}
	h.add("a", "Fruit", event.Configured{}, event.User{Text: "Peel the quinces."}, event.Rewound{From: 1}, event.User{Text: "Now the medlars."})
	c := h.open()
	for _, args := range []historyArguments{{Query: "quinces"}, {Conversation: "a", Seq: 2}} {
		if text, err := c.history(t.Context(), c.List(), "b", args); !strings.Contains(text, "seq 2 user:") || !strings.Contains(text, "quinces") {
			t.Errorf("%+v gives %q, %v", args, text, err)
		}
	}
}

// prose draws words by Zipf's law, a tenth of them Chinese.
func prose(zipf *rand.Zipf, words int) string {
	var text strings.Builder
	for i := range words {
		n := zipf.Uint64()
		if i%10 == 0 {
			text.WriteString(string([]rune{'一' + rune(n%3000), '一' + rune(n/7%3000)}))
		}
		for n += 700; n > 0; n /= 26 {
			text.WriteByte('a' + byte(n%26))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkFirstSearch is a new process's first search, with its first list, from the
// indexes on disk. Each conversation has ten turns and about 30 KB of text.
func BenchmarkFirstSearch(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			h, zipf := home{b, b.TempDir()}, rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.2, 3, 300_000)
			for i := range size {
				var events []event.Payload
				for range 10 {
					events = append(events, event.User{Text: prose(zipf, 30)}, event.ToolResult{Tool: "read_file", Text: prose(zipf, 400)}, event.Assistant{Text: prose(zipf, 100)})
				}
				h.add(fmt.Sprint(i), prose(zipf, 5), events...)
			}
			listed := h.open()
			listed.List()
			before, began := heapMB(), time.Now()
			listed.Index(b.Context())
			built, held := time.Since(began), heapMB()-before
			onDisk, _ := disk.Measure(filepath.Join(h.dir, "index"), b.Context().Err)
			for _, query := range []string{"yab zab 一一", "b"} {
				for name, catalog := range map[string]func() *Catalog{"new process": h.open, "listed": func() *Catalog { return listed }} {
					b.Run(query+"/"+name, func(b *testing.B) {
						for b.Loop() {
							if len(catalog().Search(b.Context(), "", query, nil)) == 0 {
								b.Fatal("no hits")
							}
						}
						b.ReportMetric(built.Seconds(), "build-s")
						b.ReportMetric(float64(onDisk)/1e6, "disk-MB")
						b.ReportMetric(held, "held-MB")
					})
				}
			}
		})
	}
}
