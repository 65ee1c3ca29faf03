package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/providers"
)

// shelf is a real store and an index of it.
type shelf struct {
	t     testing.TB
	store store.Store
	index *Index
	all   []Conversation
}

func newShelf(t testing.TB) *shelf {
	s := &shelf{t: t, store: store.Store{Dir: t.TempDir()}}
	s.index = &Index{Dir: t.TempDir(), Log: s.store.LogPath}
	return s
}

func (s *shelf) add(title string, events ...event.Payload) {
	id := fmt.Sprint(len(s.all))
	log, err := s.store.Create(store.Header{ID: id}, nil, events...)
	if err != nil {
		s.t.Fatal(err)
	}
	log.Close()
	s.all = append(s.all, Conversation{id, title})
}

func (s *shelf) extend(id string, events ...event.Payload) {
	log, err := s.store.Open(id)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	if err := log.Append(events...); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shelf) search(text string, typing bool) []Result {
	results, _, err := s.index.Search(context.Background(), s.all, Query{Text: text, Typing: typing, Limit: 50, Matches: 2, Width: 120})
	if err != nil {
		s.t.Fatal(err)
	}
	return results
}

func (s *shelf) expect(text string, typing bool, want ...int) {
	s.t.Helper()
	var got []int
	for _, result := range s.search(text, typing) {
		got = append(got, result.Index)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%q (typing %v) finds %v, want %v", text, typing, got, want)
	}
}

func user(text string) event.Payload   { return event.User{Text: text} }
func answer(text string) event.Payload { return event.Assistant{Text: text} }
func result(tool, text string) event.Payload {
	return event.ToolResult{Tool: tool, Text: text}
}

func call(tool, arguments string) event.Payload {
	return event.Assistant{Calls: []providers.ToolCall{{Name: tool, Arguments: arguments}}}
}

func TestWordsMatchHoweverTheyAreWritten(t *testing.T) {
	s := newShelf(t)
	s.add("", answer("数据库的迁移已经完成with quince. Call parseHTTPHeader on max_steps, see github. Größe ПРИВЕТ migrations URLs"))
	s.add("", answer("移动设备"))
	for _, query := range []string{
		"迁移", "迁", "数据库迁移", "QUINCE", "ｑｕｉｎｃｅ", "with", "完成 quince", "http header", "parsehttpheader", "parse_http_header",
		"maxSteps", "steps", "GitHub", "größe", "привет", "migration", "url", "quin", "parseHTTPHea", "quince migr",
	} {
		s.expect(query, true, 0)
	}
	for _, query := range []string{"", " ?! ", "quin ", "quin migr", "uince", "迁移设备", "quince absent"} {
		s.expect(query, true)
	}
	s.expect("quin", false)
	s.expect("quince absent", false, 0)
	s.expect("迁移", false, 0)
}

func TestWhatIsSearched(t *testing.T) {
	s := newShelf(t)
	filler := strings.Repeat("filler ", maxIndexed)
	s.add("Titled",
		event.Prefix{System: "prefixed"}, user(filler+"asked "+filler), event.Note{Text: "noted"},
		call("bash", `{"command":"echo\nescaped"}`), result("bash", "head "+filler+"middle "+filler+"tail"),
		call(ToolName, `{"query":"sought"}`), result(ToolName, "recalled"),
		event.Compacted{Summary: "summarised", Compaction: event.Compaction{Through: 7}})
	for _, query := range []string{"titled", "asked", "escaped", "head", "tail", "summarised"} {
		s.expect(query, false, 0)
	}
	for _, query := range []string{"prefixed", "noted", "command", "middle", "sought", "recalled"} {
		s.expect(query, false)
	}
}

func TestRanking(t *testing.T) {
	s := newShelf(t)
	s.add("", user("the cache "+strings.Repeat("and other things ", 200)))
	s.add("", user("the cache is cold"))
	s.add("", user("the zebra is striped"))
	s.add("Cache", user("the rest is silence"))
	s.expect("cache", false, 3, 1, 0)
	s.expect("cache zebra", false, 2, 3, 1, 0)
}

func TestSnippetShowsWhereTheWordsMeet(t *testing.T) {
	s := newShelf(t)
	far := strings.Repeat("远处的文字 ", 4000)
	s.add("", user("red"), answer(far), answer("red "+far+"before the red\n\x1bfox after "+far))
	got := s.search("red fox", true)[0].Matches[0]
	if got.Seq != 3 || !strings.Contains(got.Snippet, "before the red fox after") || !utf8.ValidString(got.Snippet) || len(got.Snippet) > 160 {
		t.Errorf("got %+v", got)
	}
}

func TestFollowsTheLogs(t *testing.T) {
	s := newShelf(t)
	s.add("", user("first"))
	s.add("", user("other"))
	s.expect("second", false)
	s.extend("0", user("second"), answer("third"))
	s.expect("first second", true, 0)

	s.extend("0", event.Rewound{From: 2}, user("fourth"))
	s.expect("second third", false)
	s.expect("first fourth", true, 0)

	log, _ := os.OpenFile(s.store.LogPath("0"), os.O_WRONLY|os.O_APPEND, 0)
	defer log.Close()
	log.WriteString(`{"seq":6,"type":"user","text":"torn`)
	s.expect("torn", false)
	log.WriteString("\"}\n")
	s.expect("torn", false, 0)

	if err := os.RemoveAll(filepath.Dir(s.store.LogPath("0"))); err != nil {
		t.Fatal(err)
	}
	s.expect("first other", false, 1)
	s.expect("first other", false, 1)
	if s.holds("first") || !s.holds("other") {
		t.Error("the index does not hold just the words of the conversation that is left")
	}
}

// Whatever the order of writes and searches, the index agrees with reading the text.
func TestAgreesWithAScan(t *testing.T) {
	words := []string{"ab", "abc", "b", "Abd", "a_b", "迁", "迁移", "移", "x1"}
	phrase := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 1, 3), func(w []string) string { return strings.Join(w, " ") })
	rapid.Check(t, func(r *rapid.T) {
		s, texts := newShelf(t), []string{"", ""}
		s.add("")
		s.add("")
		for range 4 {
			i, text, query := rapid.IntRange(0, 1).Draw(r, "log"), phrase.Draw(r, "text"), phrase.Draw(r, "query")
			s.extend(fmt.Sprint(i), user(text))
			texts[i] += " " + text
			p, results := compile(query, true), s.search(query, true)
			for i, text := range texts {
				found := slices.ContainsFunc(results, func(r Result) bool { return r.Index == i && len(r.Matches) > 0 })
				if found != p.satisfied(p.in(text)) {
					r.Fatalf("%q in %q: found is %v", query, text, found)
				}
			}
		}
	})
}

func FuzzTextFindsItself(f *testing.F) {
	for _, seed := range []string{"parseHTTPHeader_", "__init__", "数据库a1迁移", "\xff\xe4\xb8", "İstanbul ǅ", strings.Repeat("aB3", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := compile(text, true)
		if !p.satisfied(p.in(text)) {
			t.Errorf("%q does not find itself", text)
		}
		p.weigh(nil, 1)
		if snippet := p.snippet(text, 20); utf8.ValidString(text) && !utf8.ValidString(snippet) {
			t.Errorf("%q is cut within a character", snippet)
		}
	})
}

func TestAPersonsOwnCommandsAreFound(t *testing.T) {
	s := newShelf(t)
	s.add("", event.Ran{Command: "make migrate", Text: "relation quinces does not exist"})
	s.expect("migrate quinces", true, 0)
}
