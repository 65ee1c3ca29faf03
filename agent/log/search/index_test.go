package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
)

func (s *shelf) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// another is the shelf as another process has it.
func (s *shelf) another() *shelf {
	other := *s
	other.index = &Index{Dir: s.index.Dir, Log: s.index.Log}
	return &other
}

func (s *shelf) files() []string {
	paths, _ := filepath.Glob(filepath.Join(s.index.Dir, "*"))
	return paths
}

// holds reports whether any file of the index has a word, in a live piece or not.
func (s *shelf) holds(word string) (found bool) {
	for _, path := range s.files() {
		data, err := os.ReadFile(path)
		s.must(err)
		segment, err := openSegment("", bytes.NewReader(data), int64(len(data)))
		s.must(err)
		s.must(segment.scan(new(termOf(word)), false, func(*term, []byte) { found = true }))
	}
	return found
}

func TestAnotherProcessReadsNoLogAgain(t *testing.T) {
	s := newShelf(t)
	s.add("", user("quince 迁移"))
	s.expect("quince", true, 0)
	before := s.files()
	s.another().expect("迁移", true, 0)
	if len(before) != 1 || !slices.Equal(before, s.files()) {
		t.Errorf("the index was %v, and is %v", before, s.files())
	}
	if info, err := os.Stat(before[0]); err != nil || info.Mode().Perm()&0o077 != 0 && os.PathSeparator == '/' {
		t.Errorf("others can read the index: %v", err)
	}
}

func TestDamageToAnyByteLosesNothing(t *testing.T) {
	s := newShelf(t)
	s.add("", user("quince"))
	s.add("", user("medlar"))
	s.expect("quince", true, 0)
	whole, err := os.ReadFile(s.files()[0])
	s.must(err)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x55
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			s.must(os.WriteFile(s.files()[0], damaged, 0o600))
			if s.expect("medlar", true, 1); len(s.files()) != 1 || !s.holds("quince") {
				t.Fatalf("after damage at byte %d the index is %v", at, s.files())
			}
		}
	}
	s.must(os.RemoveAll(s.index.Dir))
	s.expect("quince", true, 0)
}

func TestALogThatWasEditedIsReadAnew(t *testing.T) {
	s := newShelf(t)
	s.add("", user("password hunter"))
	for _, edit := range [][2]string{{"hunter", "nobody"}, {"nobody", "somebody"}, {"somebody", "none"}} {
		s.expect(edit[0], true, 0)
		path := s.store.LogPath("0")
		info, _ := os.Stat(path)
		log, _ := os.ReadFile(path)
		s.must(os.WriteFile(path, bytes.Replace(log, []byte(edit[0]), []byte(edit[1]), 1), 0o600))
		s.must(os.Chtimes(path, info.ModTime(), info.ModTime().Add(1e9)))
		if s.expect(edit[1], true, 0); s.holds(edit[0]) {
			t.Errorf("the index still holds %q", edit[0])
		}
	}
}

func TestPruningLeavesNoWordOfADeletedConversation(t *testing.T) {
	s := newShelf(t)
	s.add("", user("quince shared"))
	s.add("", user("medlar shared"))
	s.expect("shared", true, 0, 1)
	for _, name := range []string{"a.v2.new", "b.v99"} {
		s.must(os.WriteFile(filepath.Join(s.index.Dir, name), []byte("quince"), 0o600))
	}
	if s.expect("quince", true, 0); len(s.files()) != 3 {
		t.Errorf("a search touched what another process writes, or a newer format: %v", s.files())
	}
	s.must(os.Remove(s.store.LogPath("0")))
	s.another().index.Prune()
	if s.holds("quince") || !s.holds("medlar") {
		t.Error("the index does not hold just the words of the conversation that is left")
	}
	s.expect("shared", true, 1)
}

func TestALogDeletedWhileItIsIndexedLeavesNoWord(t *testing.T) {
	s := newShelf(t)
	s.add("", user("quince"))
	b := &builder{}
	s.index.survey(s.all).logs["0"].catchUp(s.store.LogPath("0"), b)
	s.must(os.Remove(s.store.LogPath("0")))
	s.another().index.Prune()
	if s.index.publish(b); s.holds("quince") {
		t.Error("the index holds its words")
	}
}

func TestSearchWorksWhereNothingCanBeWritten(t *testing.T) {
	s := newShelf(t)
	blocked := filepath.Join(s.index.Dir, "file")
	s.must(os.WriteFile(blocked, nil, 0o600))
	s.index.Dir = filepath.Join(blocked, "index")
	s.add("", user("quince"))
	s.expect("quince", true, 0)
	s.extend("0", user("medlar"))
	s.expect("quince medlar", true, 0)
	s.must(os.Remove(blocked))
	if s.expect("quince", true, 0); len(s.index.unsaved) > 0 || !s.holds("medlar") {
		t.Error("the index is not saved once it can be")
	}
}

func TestProcessesThatShareOnlyTheFolder(t *testing.T) {
	s := newShelf(t)
	const writers, turns = 4, 25
	for range writers {
		s.add("")
	}
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			own := s.another()
			for turn := range turns {
				word := fmt.Sprintf("word%c%c", 'a'+i, 'a'+turn) + "x"
				own.extend(fmt.Sprint(i), user(word))
				own.expect(word, false, i)
			}
		})
	}
	all.Wait()
	if s.expect("wordaax worddyx", false, 0, 3); len(s.files()) > mostSmall {
		t.Errorf("%d segments", len(s.files()))
	}
}

func TestAnImpatientSearchGetsFurtherEachTime(t *testing.T) {
	s := newShelf(t)
	s.index.Stint = 1
	for range 3 {
		s.add("", user("quince"))
	}
	for want := 1; want <= 3; want++ {
		results, progress, _ := s.index.Search(t.Context(), s.all, Query{Text: "quince", Limit: 9, Wait: func(Progress) bool { return false }})
		if len(results) != want || progress != (Progress{want, 3}) {
			t.Errorf("search %d finds %d, at %+v", want, len(results), progress)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := s.index.Search(ended, s.all, Query{Text: "quince"}); err == nil {
		t.Error("a search outlives its context")
	}
}

// Many terms fill many blocks, whose edges a lookup must cross.
func TestASegmentFindsEachTermAndPrefix(t *testing.T) {
	var words []string
	for i := range 9000 {
		words = append(words, string([]byte{'a' + byte(i%7), 'a' + byte(i/7%17), 'a' + byte(i/119%17), 'a' + byte(i/2023)}))
	}
	b := &builder{}
	b.add(piece{id: "a", to: 1}, []entry{{text: strings.Join(words, " ")}})
	s := inMemory("", b.encode())
	if len(s.blocks) < 4 {
		t.Fatalf("%d blocks", len(s.blocks))
	}
	rapid.Check(t, func(t *rapid.T) {
		edge := s.blocks[rapid.IntRange(0, len(s.blocks)-1).Draw(t, "block")].first
		prefix := rapid.OneOf(rapid.StringMatching(`[a-h]{1,4}`), rapid.Just(string(edge[:rapid.IntRange(1, 4).Draw(t, "letters")]))).Draw(t, "prefix")
		open, got, want := rapid.Bool().Draw(t, "open"), 0, 0
		for _, word := range words {
			if word == prefix || open && strings.HasPrefix(word, prefix) {
				want++
			}
		}
		if err := s.scan(new(termOf(prefix)), open, func(*term, []byte) { got++ }); err != nil || got != want {
			t.Fatalf("%d terms, want %d: %v", got, want, err)
		}
	})
}

// A change to these bytes needs a new format, or stored indexes would answer wrongly.
func TestTheFormatIsThatOfTheFixture(t *testing.T) {
	b := &builder{}
	text := indexedText(event.Event{Payload: call("bash", `{"command":"parseHTTPHeader max_steps 数据库迁移 Größe migrations again again"}`)})
	b.add(piece{id: "a", epoch: 1, to: 300, modified: 2, tail: 3, rewinds: []rewind{{4, 5}}}, []entry{{text: text, start: 100, end: 300}})
	if want, err := os.ReadFile(fmt.Sprint("testdata/segment.v", format)); err != nil || !bytes.Equal(b.encode(), want) {
		t.Errorf("the segment is %x (%v)", b.encode(), err)
	}
}

func TestAnIndexOfTheFirstFormatIsBuiltAnew(t *testing.T) {
	s := newShelf(t)
	s.add("", user("quinces"))
	old := filepath.Join(s.index.Dir, "old.v1")
	data, err := os.ReadFile("testdata/segment.v1")
	if err = errors.Join(err, os.WriteFile(old, data, 0o600), os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour))); err != nil {
		t.Fatal(err)
	}
	s.expect("quinces", true, 0)
	if files := s.files(); len(files) != 1 || formatOf(files[0]) != format {
		t.Errorf("the folder holds %v", files)
	}
}
