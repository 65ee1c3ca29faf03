package page

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestASearchGoesOnUntilTheIndexIsWhole(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	stored(t, r, "Oldest", event.User{Text: "The quince is ripe."})
	// Most machines need several stints for this much.
	text := filled("word%d ", 1<<20)
	for i := range 8 {
		stored(t, r, fmt.Sprint("Long ", i), event.User{Text: text})
	}
	r.Script()
	tab := visit(t, r.Serve(), "/")
	tab.Fill("#list-filter [name=q]", "quince")
	tab.Until(`document.querySelector("#list .indexing") || document.getElementById("list").textContent.includes("is ripe")`)
	tab.Screenshot("building")
	tab.Audit("building the index")
	tab.See("#list .row", "The quince is ripe.")
	tab.Gone("#list .indexing", "")
}

func TestDeletingAConversationTakesItsWordsOutOfTheIndex(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	id := stored(t, r, "Doomed", event.User{Text: "zyzzyva"})
	stored(t, r, "Spared", event.User{Text: "quince"})
	r.Script()
	s := r.Serve()
	indexed := func(word string) (found bool) {
		filepath.WalkDir(filepath.Join(r.Home, "index"), func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			found = found || bytes.Contains(data, []byte(word))
			return nil
		})
		return found
	}
	if hits := s.Must(http.MethodGet, "/api/v1/search?q=zyzzyva", nil).Text; !strings.Contains(hits, id) || !indexed("zyzzyva") {
		t.Fatalf("not found, or not from the index: %s", hits)
	}
	s.Must(http.MethodDelete, "/api/v1/sessions/"+id, nil)
	if indexed("zyzzyva") || !indexed("quince") {
		t.Error("the index does not hold just the words of the conversation that is left")
	}
}

// BenchmarkUsagePage is the server's time for the page, with forty requests to a conversation.
func BenchmarkUsagePage(b *testing.B) {
	for _, requests := range []int{40_000, 400_000} {
		b.Run(fmt.Sprint(requests), func(b *testing.B) {
			r := rig.New(b)
			var ledger bytes.Buffer
			const line = `{"v":1,"ts":%d,"session":%q,"model":"deepseek/deepseek-v4-pro","purpose":"step","promptTokens":40000,"completionTokens":300,` +
				`"cacheHitTokens":38000,"cacheMissTokens":2000,"costUsd":0.00123,"savedUsd":0.01596,"claudeEquivUsd":0.0219}` + "\n"
			var id string
			for i := range requests {
				if i%40 == 0 {
					id = stored(b, r, fmt.Sprint("Task ", i/40), exchanges(1)...)
				}
				fmt.Fprintf(&ledger, line, time.Now().Add(-365*24*time.Hour/time.Duration(requests)*time.Duration(requests-i)).UnixMilli(), id)
			}
			r.Write(filepath.Join(r.Home, "usage.jsonl"), ledger.String())
			r.Script()
			s := r.Serve()
			s.Must(http.MethodGet, "/usage", nil)
			for b.Loop() {
				if page := s.Must(http.MethodGet, "/usage?period=all-time", nil).Text; !strings.Contains(page, fmt.Sprint("Show all ", requests/40)) {
					b.Fatal(page)
				}
			}
		})
	}
}
