package access

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func words(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "word%d ", i)
	}
	return text.String()
}

func checkNumbers(t *testing.T, events []event.Event, after int) {
	t.Helper()
	for _, e := range events {
		if e.Seq == 0 {
			continue
		}
		if after++; e.Seq != after {
			t.Fatalf("event %d came in place of %d", e.Seq, after)
		}
	}
}

func TestEarlyAndLateJoinersGetTheSameText(t *testing.T) {
	t.Parallel()
	r, hold, text := rig.New(t), scripted.HoldAfter(20), words(100)
	r.Script(scripted.Reply{Text: text, Piece: 5, Hold: hold})
	c := r.Serve().Create(rig.Settings{})
	early := c.Events(0)
	c.Send("Go.")
	seen := early.Through(event.Delta{})
	late := c.Events(2)
	hold.Release()
	for after, events := range map[int][]event.Event{0: append(seen, early.Through(event.TurnEnd{})...), 2: late.Through(event.TurnEnd{})} {
		checkNumbers(t, events, after)
		if got := rig.Streamed(events); got != text {
			t.Errorf("after %d: %q", after, got)
		}
	}
}

// brackets is a megabyte that grows sixfold when it is escaped, and is no loop.
func brackets() string { return strings.ReplaceAll(words(1024), " ", strings.Repeat("<", 1024)) }

// The first reply is more than the kernel buffers, so the server's writes stall
// while the second brings more text than may wait for a subscriber.
func TestALaggardCatchesUpWithNoWordLostOrDoubled(t *testing.T) {
	if testing.Short() {
		t.Skip("it streams 17 MB")
	}
	t.Parallel()
	r, hold := rig.New(t), scripted.HoldAfter(230)
	flood, text := brackets(), words(1_400_000)
	r.Script(scripted.Reply{Text: flood, Piece: 1 << 16}, scripted.Reply{Text: text, Piece: 1 << 16, Hold: hold})
	c := r.Serve().Create(rig.Settings{})
	laggard := c.Events(0)
	c.Turn("Flood.")
	c.Send("Go.")
	rig.Await(t, hold.Reached(), "the hold")

	streamed := 0
	seen := laggard.Until(func(e event.Event) bool {
		if delta, ok := e.Payload.(event.Delta); ok {
			streamed += len(delta.Text)
		}
		return streamed > len(flood)
	})
	hold.Release()
	seen = append(seen, laggard.Through(event.TurnEnd{})...)
	checkNumbers(t, seen, 0)
	if got := rig.Streamed(seen); got != flood+text {
		t.Errorf("%d bytes were streamed, of %d", len(got), len(flood+text))
	}
}

func TestManyConversationsStreamAtOnce(t *testing.T) {
	t.Parallel()
	const crowd = 50
	r, hold := rig.New(t), scripted.HoldAfter(3)
	var started sync.WaitGroup
	started.Add(crowd)
	r.ScriptFunc(func(request scripted.Request) scripted.Reply {
		started.Done()
		return scripted.Reply{Text: regexp.MustCompile(`question\d+`).FindString(request.Text()) + words(50), Piece: 7, Hold: hold}
	})
	s := r.Serve()
	var sockets []*rig.Events
	for i := range crowd {
		c := s.Create(rig.Settings{})
		sockets = append(sockets, c.Events(0))
		c.Send(fmt.Sprint("question", i))
	}
	started.Wait()
	hold.Release()
	for i, live := range sockets {
		if got := rig.Streamed(live.Through(event.TurnEnd{})); got != fmt.Sprint("question", i)+words(50) {
			t.Errorf("conversation %d got %q", i, got)
		}
	}
}

func TestDroppedSocketsAndAReaderThatNeverReadsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Text("Warm."), scripted.Reply{Text: brackets(), Piece: 1 << 16})
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("Warm up.")
	goroutines, files := gauge(t, s, "go_goroutines"), openFiles(s)

	crowd := 1000
	if testing.Short() {
		crowd = 100
	}
	var sockets []func() error
	for range crowd {
		sockets = append(sockets, s.With(upgrade...).Open("GET", c.Path+"/events", nil).Body.Close)
	}
	if open := gauge(t, s, "reasonix_sockets"); open < crowd {
		t.Errorf("%d sockets are counted", open)
	}
	for _, drop := range sockets {
		drop()
	}
	deaf := s.With(upgrade...).Open("GET", c.Path+"/events", nil)
	c.Turn("The turn must not wait for the reader.")
	deaf.Body.Close()

	// Nothing announces that a goroutine has ended, so this one has to ask.
	const slack = 5
	for deadline := time.Now().Add(rig.Patience); ; {
		open, running, held := gauge(t, s, "reasonix_sockets"), gauge(t, s, "go_goroutines"), openFiles(s)
		if open == 0 && running <= goroutines+slack && held <= files+slack {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d sockets, %d goroutines (were %d), %d files (were %d)", open, running, goroutines, held, files)
		}
	}
}

func gauge(t *testing.T, s *rig.Server, name string) int {
	t.Helper()
	_, rest, _ := strings.Cut(s.Must("GET", "/metrics", nil).Text, "\n"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.Atoi(line)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// openFiles is zero where there is no /proc.
func openFiles(s *rig.Server) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.PID()))
	return len(entries)
}
