package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
)

func create(t testing.TB, events ...event.Payload) (*Store, *Log) {
	t.Helper()
	s := &Store{Dir: t.TempDir()}
	l, err := s.Create(Header{ID: "c", Workspace: "/project"}, nil, events...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return s, l
}

func say(text string) event.User { return event.User{Text: text} }

func TestEventsReadBackAsTheyAreInMemory(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		l, err := s.Create(Header{ID: NewID()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 1, 8).Draw(t, "texts") {
			if err := l.Append(say(string(text) + "\n\u2028<&>")); err != nil {
				t.Fatal(err)
			}
		}
		l.Close()
		_, read, err := s.Read(l.Meta().ID)
		if err != nil || !reflect.DeepEqual(read, l.Since(0)) {
			t.Fatalf("read %+v, %v; want %+v", read, err, l.Since(0))
		}
	})
}

func TestALogCutAtAnyByteOpensAndGrows(t *testing.T) {
	s, l := create(t, say("第一"), event.Assistant{Text: "two"}, event.TurnEnd{Turn: 1})
	l.Close()
	path := filepath.Join(s.Dir, "c", logFile)
	whole, _ := os.ReadFile(path)
	for size := range len(whole) + 1 {
		os.WriteFile(path, whole[:size], 0o600)
		l, err := s.Open("c")
		if err != nil {
			t.Fatalf("cut at %d: %v", size, err)
		}
		kept := max(bytes.Count(whole[:size], []byte("\n"))-1, 0)
		if err := l.Append(say("next")); err != nil {
			t.Fatal(err)
		}
		l.Close()
		header, events, err := s.Read("c")
		if err != nil || len(events) != kept+1 || events[kept].Payload.(event.User).Text != "next" || header.Workspace != "/project" {
			t.Fatalf("cut at %d: %+v, %+v, %v; want %d whole events and the new one", size, header, events, err, kept)
		}
	}
}

func TestAnUnreadableLogIsRefusedUntouchedAndHidesNoOther(t *testing.T) {
	for name, tc := range map[string]struct{ log, want string }{
		"newer":   {`{"format":7,"id":"bad"}` + "\n" + `{"torn`, "format 7"},
		"damaged": {`{"format":1}` + "\nnonsense\n" + `{"seq":2,"type":"user"}` + "\n", "line 2"},
		"gap":     {`{"format":1}` + "\n" + `{"seq":2,"type":"user"}` + "\n" + `{"seq":3,"type":"user"}` + "\n", "line 2"},
		"foreign": {"hello\n", "header"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := create(t, say("fine"))
			path := filepath.Join(s.Dir, "bad", logFile)
			os.Mkdir(filepath.Dir(path), 0o700)
			os.WriteFile(path, []byte(tc.log), 0o600)
			if _, err := s.Open("bad"); !errors.Is(err, ErrUnreadable) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Open = %v, want it to name %q", err, tc.want)
			}
			if after, _ := os.ReadFile(path); string(after) != tc.log {
				t.Errorf("the log became %q", after)
			}
			bad, _ := s.Meta("bad")
			good, err := s.Meta("c")
			if !strings.Contains(bad.Problem.String(), tc.want) || err != nil || good.Messages != 1 {
				t.Errorf("listed %+v and %+v, %v", bad, good, err)
			}
		})
	}
}

func TestListingUsesTheSidecarAndRebuildsALostOne(t *testing.T) {
	s, l := create(t, event.Labelled{Label: event.Label{Title: "Named"}}, say("hi"))
	l.Close()
	dir := filepath.Join(s.Dir, "c")
	log, _ := os.ReadFile(filepath.Join(dir, logFile))
	os.WriteFile(filepath.Join(dir, logFile), []byte("not read\n"), 0o600)
	if meta, err := s.Meta("c"); err != nil || !reflect.DeepEqual(meta, l.Meta()) {
		t.Errorf("from the sidecar: %+v, %v", meta, err)
	}
	os.WriteFile(filepath.Join(dir, logFile), log, 0o600)
	os.WriteFile(filepath.Join(dir, metaFile), nil, 0o600)
	if meta, err := s.Meta("c"); err != nil || !reflect.DeepEqual(meta, l.Meta()) {
		t.Errorf("from the log: %+v, %v", meta, err)
	}
}

func TestASecondHolderIsRefusedWithTheLink(t *testing.T) {
	first := &Store{Dir: t.TempDir(), Link: func(id string) string { return "http://localhost/s/" + id }}
	l, err := first.Create(Header{ID: "c"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	second := &Store{Dir: first.Dir}
	if _, err := second.Open("c"); !errors.Is(err, ErrHeld) || !strings.Contains(err.Error(), "http://localhost/s/c") {
		t.Errorf("Open = %v", err)
	}
	if _, err := second.Lock("c"); !errors.Is(err, ErrHeld) {
		t.Errorf("Lock = %v", err)
	}
	l.Close()
	if lock, err := second.Lock("c"); err != nil || lock.Close() != nil {
		t.Errorf("Lock once free = %v", err)
	}
}

func TestIDsAndBlobNamesCannotLeaveTheStore(t *testing.T) {
	s, l := create(t)
	inner := &Store{Dir: filepath.Join(s.Dir, "c", tmpDir)}
	for _, id := range []string{"..", "../../c", "", "."} {
		if _, _, err := inner.Read(id); !errors.Is(err, ErrNotFound) {
			t.Errorf("Read(%q) = %v", id, err)
		}
	}
	name, size, err := l.PutBlob(strings.NewReader("picture"))
	if f, openErr := l.OpenBlob(name); err != nil || openErr != nil || size != 7 {
		t.Fatalf("PutBlob = %d, %v; OpenBlob = %v", size, err, openErr)
	} else {
		f.Close()
	}
	if _, err := l.OpenBlob("../" + logFile); err == nil {
		t.Error("OpenBlob opened the log")
	}
}

func TestFilesArePrivate(t *testing.T) {
	s, l := create(t, say("secret"))
	l.PutBlob(strings.NewReader("picture"))
	filepath.Walk(filepath.Join(s.Dir, "c"), func(path string, info os.FileInfo, _ error) error {
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	})
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(`{"format":1}` + "\n" + `{"seq":1,"type":"user","text":"hi"}` + "\n" + `{"seq":2,"ty`))
	f.Add([]byte(`{"format":1}` + "\n" + `{"seq":1,"type":"usage"}` + "\n"))
	f.Add([]byte(`{"format":1}` + "\r\n" + `{"seq":1,"type":"rewind","target":-4}` + "\r\n\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		found, err := parseLog(bytes.NewReader(data))
		if err != nil {
			return
		}
		summarise(contents{events: event.Visible(found.events)})
		again, err := parseLog(bytes.NewReader(data[:found.size]))
		if err != nil || again.size != found.size || len(again.events) != len(found.events) {
			t.Fatalf("the kept part reads differently: %+v, %v", again, err)
		}
	})
}

func TestAForkKeepsTheTimesAndAKindOfALaterRelease(t *testing.T) {
	s, l := create(t)
	l.Close()
	const lines = `{"seq":1,"type":"user","ts":5,"text":"<a>"}` + "\n" + `{"seq":2,"type":"later","ts":6,"more":[1]}` + "\n"
	header, _ := os.ReadFile(s.LogPath("c"))
	if err := os.WriteFile(s.LogPath("c"), append(header, lines...), 0o600); err != nil {
		t.Fatal(err)
	}
	_, events, err := s.Read("c")
	if err != nil {
		t.Fatal(err)
	}
	fork, err := s.Create(Header{ID: "fork"}, events, say("next"))
	if err != nil {
		t.Fatal(err)
	}
	defer fork.Close()
	if written, _ := os.ReadFile(s.LogPath("fork")); !strings.Contains(string(written), lines+`{"seq":3,"type":"user"`) {
		t.Errorf("the fork has\n%s", written)
	}
}
