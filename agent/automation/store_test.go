package automation

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
)

// stored returns a store with the fixture as "nightly", and the fixture's text.
func stored(t *testing.T) (Store, string) {
	s := Open(t.TempDir())
	if err := os.CopyFS(s.dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	return s, read(s, "nightly")
}

func read(s Store, id string) string {
	data, _ := os.ReadFile(s.path(id))
	return string(data)
}

func TestFormat1IsReadAndWrittenBackUnchanged(t *testing.T) {
	s, fixture := stored(t)
	err := s.Update("nightly", func(a *Automation) error {
		if !a.Admits("rxhook_fixture") || a.Admits("") || a.Admits(a.SecretHash) || a.Latest().CostUSD != 0.004 {
			t.Errorf("%+v", a)
		}
		return nil
	})
	if got := read(s, "nightly"); err != nil || got != fixture {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestOneBadFileIsNamedLeftAloneAndHidesNoOther(t *testing.T) {
	s, fixture := stored(t)
	for content, want := range map[string]string{
		`{"format": 2, "schedule": 7}`:                       "format 2",
		fixture[:100]:                                        "correct or delete it",
		strings.Replace(fixture, "0 3 * * *", "often", 1):    `"often"`,
		"\ufeff" + strings.ReplaceAll(fixture, "\n", "\r\n"): "",
	} {
		os.WriteFile(s.path("other"), []byte(content), 0o600)
		other, _ := s.List()
		if len(other) != 2 || !strings.Contains(other[0].Problem.String(), want) || (want == "") != (other[0].Problem.String() == "") || !other[1].Problem.IsZero() {
			t.Errorf("want %q in %+v", want, other)
		}
		if err := s.Update("other", func(*Automation) error { return nil }); want != "" && (err == nil || read(s, "other") != content) {
			t.Errorf("a file with %q was written to: %v", want, err)
		}
	}
}

func TestUpdatesTakeTurnsAndDeleteLeavesNothing(t *testing.T) {
	s, _ := stored(t)
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			s.Update("nightly", func(a *Automation) error {
				a.Record(Run{State: Skipped, Times: 1})
				return nil
			})
		})
	}
	all.Wait()
	if a, err := s.Get("nightly"); err != nil || len(a.Runs) != 3 || a.Runs[0].Times != 20 {
		t.Errorf("%+v %v", a.Runs, err)
	}
	for _, id := range []string{"", "gone", "../automations/nightly"} {
		if err := s.Update(id, func(*Automation) error { return nil }); !errors.Is(err, ErrNotFound) {
			t.Errorf("updating %q: %v", id, err)
		}
	}
}

func TestTheHistoryIsBoundedAndKeepsTheLastConversation(t *testing.T) {
	var a Automation
	a.Record(Run{State: Waiting, Conversation: "first"})
	for range 2 * maxRuns {
		a.Record(Run{State: Failed})
	}
	if len(a.Runs) != maxRuns || a.Latest() == nil {
		t.Errorf("%+v", a.Runs)
	}
}
