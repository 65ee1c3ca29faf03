package usage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"
	_ "time/tzdata"

	"reasonix/agent/log/event"
	"reasonix/agent/log/internal/memo"
	"reasonix/providers"
)

// year is a ledger of so many requests in the year up to now, forty to a conversation.
// Its amounts are fractions that add up exactly, in any order.
func year(requests int) []byte {
	var lines bytes.Buffer
	for i := range requests {
		at := now.Add(-365 * 24 * time.Hour / time.Duration(requests) * time.Duration(requests-i))
		r := recordOf(at, fmt.Sprintf("260315-180000-%06d", i/40), event.Request{
			Model: fmt.Sprint("deepseek/model-", i%3), Purpose: event.ForStep, Usage: providers.Usage{Prompt: 40_000 + i, CacheHit: 38_000, Completion: 300},
			CostUSD: new(float64(i%7) / 1024), SavedUSD: 1.0 / 512,
		})
		r.Claude = 1.0 / 64
		json.NewEncoder(&lines).Encode(r)
	}
	return lines.Bytes()
}

func TestTheDigestNeverChangesAReport(t *testing.T) {
	content := append([]byte("not a record\n"), year(1500)...)
	l := holding(t, append(content, `{"v":1,"ts":`...))
	agrees := func(when string, at time.Time) {
		t.Helper()
		if got, want := must(l.Report(at)), must(holding(t, must(os.ReadFile(l.path))).Report(at)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v and %+v, want %+v and %+v", when, got.Periods[2].Totals, got.Skipped, want.Periods[2].Totals, want.Skipped)
		}
	}
	agrees("at first", now)
	saved := must(os.Stat(l.digestPath))
	agrees("from the digest", now)
	l.Append(now, "new", dollar)
	l.Append(now.AddDate(0, 0, 3), "ahead", dollar)
	agrees("after more", now)
	agrees("days later", now.AddDate(0, 0, 3))
	if !os.SameFile(saved, must(os.Stat(l.digestPath))) {
		t.Error("the ledger was read again")
	}
	agrees("days earlier", now.AddDate(0, 0, -9))
	agrees("in another zone", now.In(time.FixedZone("IST", 19800)))
	agrees("back home", now)

	os.WriteFile(l.digestPath, bytes.Replace(must(os.ReadFile(l.digestPath)), []byte(`"requests":1`), []byte(`"requests":2`), 1), 0o600)
	agrees("after damage", now)
	os.WriteFile(l.path, bytes.Replace(must(os.ReadFile(l.path)), []byte("model-1"), []byte("model-9"), 1), 0o600)
	os.Chtimes(l.path, now, now)
	agrees("after an edit", now)
	os.WriteFile(l.path, append(content[1000:], content...), 0o600)
	agrees("after lines were taken out, and more came", now)
	os.WriteFile(l.path, content[:5000], 0o600)
	agrees("after it was cut", now)
}

func TestADayWithoutAMidnightIsReported(t *testing.T) {
	l, at := Open(t.TempDir()), time.Date(2026, 9, 6, 12, 0, 0, 0, must(time.LoadLocation("America/Santiago")))
	l.Append(at.Add(-11*time.Hour-30*time.Minute), "yesterday", dollar)
	l.Append(at, "today", dollar)
	if days := must(l.Report(at)).Days; days[29].Name != "2026-09-06" || days[29].Requests != 1 || days[28].Requests != 1 {
		t.Errorf("the last days are %+v", days[28:])
	}
}

// BenchmarkLedger is a new process's first report and first look at the daily cap.
func BenchmarkLedger(b *testing.B) {
	for _, requests := range []int{40_000, 400_000} {
		b.Run(fmt.Sprint(requests), func(b *testing.B) {
			l := holding(b, year(requests))
			report := func() {
				if got := must(l.Report(now)).Periods[3].Requests; got != requests {
					b.Fatalf("%d requests", got)
				}
			}
			b.Run("report without a digest", func(b *testing.B) {
				for b.Loop() {
					os.Remove(l.digestPath)
					report()
				}
			})
			b.Run("report", func(b *testing.B) {
				report()
				for b.Loop() {
					report()
				}
			})
			b.Run("daily cap", func(b *testing.B) {
				for b.Loop() {
					must((&Ledger{path: l.path}).SpentToday(now))
				}
			})
		})
	}
}

// A change to the fields of a digest makes a new format: raise digestVersion, and save a fixture of it.
func TestTheDigestIsThatOfTheFixture(t *testing.T) {
	l := holding(t, must(os.ReadFile("testdata/usage.jsonl")))
	os.Chtimes(l.path, now, now)
	ledger := must(os.Open(l.path))
	defer ledger.Close()
	fresh := must(l.digest(ledger, midnight(now.AddDate(0, 0, -29))))
	fresh.Sum = sumBefore(ledger, fresh.Offset)
	saved, ok := memo.Load[digest](fmt.Sprint("testdata/digest.v", digestVersion), digestVersion)
	if !ok || len(saved) != 1 || len(saved[0].Days) == 0 {
		t.Fatalf("the fixture opens as %+v", saved)
	}
	if got, want := must(json.Marshal(saved[0])), must(json.Marshal(fresh)); !bytes.Equal(got, want) {
		t.Errorf("the fixture holds\n%s\nand the ledger gives\n%s", got, want)
	}
}
