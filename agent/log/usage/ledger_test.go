package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

var (
	now    = time.Date(2026, 3, 15, 18, 0, 0, 0, time.UTC)
	dollar = event.Request{Model: "p/m", Purpose: event.ForStep, Usage: providers.Usage{Prompt: 1e6, CacheHit: 64}, CostUSD: new(1.0)}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func holding(t testing.TB, content []byte) *Ledger {
	l := Open(t.TempDir())
	if err := os.WriteFile(l.path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTheFixtureRollsUpHoweverItWasSaved(t *testing.T) {
	clean := must(os.ReadFile("testdata/usage.jsonl"))
	resaved := append([]byte("\uFEFF"), bytes.TrimSpace(bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n\r\n")))...)
	for _, content := range [][]byte{clean, resaved} {
		r := must(holding(t, content).Report(now))
		var got []string
		for _, p := range r.Periods {
			got = append(got, fmt.Sprintf("%s %d $%g+%d? saved %g claude %g %s %q", p.Name, p.Requests, p.CostUSD, p.Unpriced, p.SavedUSD, p.ClaudeUSD, p.Models[0].Name, p.Sessions[0].Name))
		}
		want := `today 2 $1+1? saved 1 claude 3 deepseek/deepseek-v4-pro "c"
week 3 $3+1? saved 2 claude 7 deepseek/deepseek-v4-pro "b"
month 4 $7+1? saved 3 claude 15 deepseek/deepseek-v4-pro "a"
all-time 5 $15+1? saved 3 claude 31 deepseek-chat ""`
		if strings.Join(got, "\n") != want || r.Skipped != (Skipped{Unreadable: 2, Newer: 1}) {
			t.Errorf("got %q, %+v", got, r.Skipped)
		}
		if len(r.Days) != 30 || r.Days[29].Name != "2026-03-15" || r.Days[26].CostUSD != 2 || r.Days[27].Requests != 0 {
			t.Errorf("days: %+v", r.Days)
		}
	}
	// The title at midnight UTC was yesterday's in New York.
	if r := must(holding(t, clean).Report(now.In(time.FixedZone("EDT", -4*3600)))); r.Periods[0].Requests != 1 {
		t.Errorf("%d requests today", r.Periods[0].Requests)
	}
}

func TestALineHasCountsAndNullForAnUnknownCost(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "new"))
	if must(l.SpentToday(now)) != 0 || must(l.Report(now)).Periods[3].Requests != 0 {
		t.Error("a missing ledger is not empty")
	}
	l.Append(now, "s", event.Request{Model: "p/m", Usage: providers.Usage{Prompt: 2e6, CacheHit: 1e6}})
	want := `{"v":1,"ts":1773597600000,"session":"s","model":"p/m","promptTokens":2000000,"completionTokens":0,` +
		`"cacheHitTokens":1000000,"cacheMissTokens":1000000,"costUsd":null,"savedUsd":0,"claudeEquivUsd":3.3}` + "\n"
	if got := string(must(os.ReadFile(l.path))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestALedgerCutAtAnyByteTakesTheNextLine(t *testing.T) {
	l := Open(t.TempDir())
	l.Append(now, "s", dollar)
	line := must(os.ReadFile(l.path))
	for end := range len(line) + 1 {
		os.WriteFile(l.path, line[:end], 0o600)
		cut, want := Open(filepath.Dir(l.path)), 1.0
		if end >= len(line)-1 {
			want++
		}
		must(cut.SpentToday(now))
		cut.Append(now, "s", dollar)
		if spent, report := must(cut.SpentToday(now)), must(cut.Report(now)); spent != want || report.Periods[0].CostUSD != want {
			t.Fatalf("cut at %d: spent %g, reported %g", end, spent, report.Periods[0].CostUSD)
		}
	}
}

func TestWritersThatShareOnlyTheFile(t *testing.T) {
	home := t.TempDir()
	watcher := Open(home)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			l := Open(home)
			for range 200 {
				if err := l.Append(now, "s", dollar); err != nil {
					t.Error(err)
				}
				must(watcher.SpentToday(now))
			}
		})
	}
	writers.Wait()
	if spent, r := must(watcher.SpentToday(now)), must(watcher.Report(now)); spent != 1600 || r.Skipped != (Skipped{}) {
		t.Errorf("spent %g, skipped %+v", spent, r.Skipped)
	}
}

func TestSpentTodayFollowsTheDayAndTheFile(t *testing.T) {
	l := Open(t.TempDir())
	for _, day := range []int{-3, 0} {
		for range 1000 {
			l.Append(now.AddDate(0, 0, day), "s", dollar)
		}
	}
	info := must(os.Stat(l.path))
	f := must(os.Open(l.path))
	defer f.Close()
	if from := offsetBefore(f, info.Size(), midnight(now)); from == 0 || from > info.Size()/2 {
		t.Errorf("would read from byte %d of %d", from, info.Size())
	}
	for i, want := range []float64{1000, 0} {
		if got := must(l.SpentToday(now.AddDate(0, 0, i))); got != want {
			t.Errorf("day %d: spent %g", i, got)
		}
	}
	os.Truncate(l.path, 0)
	l.Append(now.AddDate(0, 0, 1), "s", dollar)
	if got := must(l.SpentToday(now.AddDate(0, 0, 1))); got != 1 {
		t.Errorf("after emptying: spent %g", got)
	}
}

func FuzzLedger(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/usage.jsonl")))
	f.Fuzz(func(t *testing.T, content []byte) {
		l := holding(t, content[:min(len(content), 64<<10)])
		if spent, today := must(l.SpentToday(now)), must(l.Report(now)).Periods[0]; spent != today.CostUSD {
			t.Errorf("spent %g, reported %g", spent, today.CostUSD)
		}
	})
}
