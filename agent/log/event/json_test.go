package event

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/providers/phrase"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// again decodes a line and encodes it.
func again(t rapid.TB, line []byte) (Event, string) {
	var e Event
	if err := e.UnmarshalJSON(line); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	written, err := e.MarshalJSON()
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return e, string(written)
}

func TestTheLinesOfEveryFixtureAreWrittenAsTheyWereRead(t *testing.T) {
	seen := map[reflect.Type]bool{}
	err := filepath.WalkDir("../..", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.Name() != "log.jsonl" {
			return err
		}
		log, err := os.ReadFile(path)
		_, lines, _ := bytes.Cut(log, []byte("\n"))
		for line := range bytes.Lines(lines) {
			e, written := again(t, line)
			if seen[reflect.TypeOf(e.Payload)] = true; written+"\n" != string(line) {
				t.Errorf("%s has\n%swhich became\n%s", path, line, written)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kinds[:slices.IndexFunc(kinds, func(k kind) bool { return k.zero == Delta{} })] {
		if !seen[reflect.TypeOf(k.zero)] {
			t.Errorf("no fixture has a %s event", k.zero.Type())
		}
	}
}

func draw[P Payload]() *rapid.Generator[Payload] {
	text := rapid.SampledFrom([]string{"", "a", `<b>&"\`, "汉\n\u2028", `","ts":1,`})
	of := rapid.MakeCustom[P](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[string]():          text.AsAny(),
		reflect.TypeFor[json.RawMessage](): rapid.Just(json.RawMessage(`{"a":"<"}`)).AsAny(),
		reflect.TypeFor[phrase.Phrase]():   rapid.SampledFrom([]phrase.Phrase{{}, phrase.Verbatim("x")}).AsAny(),
	}})
	return rapid.Map(of, func(p P) Payload { return p })
}

func TestAnyEventSurvivesTheRoundTrip(t *testing.T) {
	payloads := rapid.OneOf(draw[Prefix](), draw[Configured](), draw[Labelled](), draw[User](), draw[Queued](), draw[Withdrawn](),
		draw[Note](), draw[Ran](), draw[Assistant](), draw[ToolResult](), draw[Billed](), draw[Asked](), draw[Decided](), draw[Notice](),
		draw[Compacted](), draw[Rewound](), draw[Undone](), draw[Redone](), draw[TurnEnd](), draw[GoalSet](), draw[Routed](),
		draw[Planned](), draw[Amended](), draw[Spawned](), draw[Returned](), draw[Branched](), draw[Harvested](),
		draw[Delta](), draw[Thinking](), draw[Discarded](), draw[Progress](), draw[Changed]())
	rapid.Check(t, func(t *rapid.T) {
		for _, p := range rapid.SliceOfN(payloads, 5, 5).Draw(t, "payloads") {
			e := Event{rapid.IntMin(0).Draw(t, "seq"), rapid.Int64().Draw(t, "time"), p}
			line, err := e.MarshalJSON()
			var indented bytes.Buffer
			if err != nil || json.Indent(&indented, line, "", " ") != nil || bytes.Contains(line, []byte(`\u003c`)) {
				t.Fatalf("%+v became %s, %v", e, line, err)
			}
			for _, form := range [][]byte{line, indented.Bytes()} {
				read, written := again(t, form)
				if read.Seq != e.Seq || read.Time != e.Time || reflect.TypeOf(read.Payload) != reflect.TypeOf(p) || written != string(line) {
					t.Fatalf("%s was read as %+v, and written as %s", form, read, written)
				}
			}
		}
	})
}

func TestAKindOfALaterReleaseIsPassedOn(t *testing.T) {
	for _, line := range []string{`{"seq":7,"type":"later","ts":1,"detail":[1,{"a":"<"}],"text":5}`, `{"type":"later"}`} {
		if e, written := again(t, []byte(line)); !Is[Unknown](e) || written != line {
			t.Errorf("%s was read as %+v, and written as %s", line, e, written)
		}
	}
}

func TestADamagedLineIsRefused(t *testing.T) {
	for _, line := range strings.Fields(`{"seq":1,"ts":1} {"seq":1,"type":"settings","ts":1} {"seq":1,"type":"decision","ts":1,"card":{}}
		{"seq":1,"type":"user","ts":1,"text":5} {"seq":1,"type":"user","ts":1,"text":"cut {"seq":1,"type":"later","ts":1, null`) {
		if e := new(Event); e.UnmarshalJSON([]byte(line)) == nil {
			t.Errorf("%s was read as %+v", line, e)
		}
	}
}
