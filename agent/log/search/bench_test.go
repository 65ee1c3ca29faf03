package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"reasonix/agent/log/event"
)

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

// Each conversation has ten turns and about 30 KB of text.
func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s, zipf := newShelf(b), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.2, 3, 300_000)
			for range size {
				var events []event.Payload
				for range 10 {
					events = append(events, user(prose(zipf, 30)), result("read_file", prose(zipf, 400)), answer(prose(zipf, 100)))
				}
				s.add(prose(zipf, 5), events...)
			}
			before, began := heapMB(), time.Now()
			s.search("first", false)
			cold, held := time.Since(began), heapMB()-before
			for _, query := range []string{"yab zab 一一", "b"} {
				b.Run(query, func(b *testing.B) {
					for b.Loop() {
						if len(s.search(query, true)) == 0 {
							b.Fatal("no hits")
						}
					}
					b.ReportMetric(held, "index-MB")
					b.ReportMetric(cold.Seconds(), "cold-s")
				})
			}
		})
	}
}
