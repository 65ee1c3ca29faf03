package phrase

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"pgregory.net/rapid"
)

func shout(key string) string {
	return map[string]string{
		"%s has %d files at %.0f%%": "%[3]s%% OF %[2]s IN %[1]s",
		"open %q: %v":               "OPEN %s: %s",
		"it is gone":                "GONE",
	}[key]
}

func TestAStoredPhraseIsTranslatedWithItsValuesAsWritten(t *testing.T) {
	stored, _ := json.Marshal(New("%s has %d files at %.0f%%", "100%s", 3, 49.6))
	var p Phrase
	if err := json.Unmarshal(stored, &p); err != nil {
		t.Fatal(err)
	}
	if p.String() != "100%s has 3 files at 50%" || p.In(shout) != "50% OF 3 IN 100%s" {
		t.Errorf("got %q and %q", p, p.In(shout))
	}
}

func TestAnErrorKeepsItsKeysThroughAnyWrapper(t *testing.T) {
	gone := Errorf("it is gone")
	for want, err := range map[string]error{
		`OPEN "a": GONE`:                Errorf("open %q: %w", "a", gone),
		`OPEN "a": file does not exist`: Errorf("open %q: %w", "a", fs.ErrNotExist),
		"x: GONE!":                      fmt.Errorf("x: %w!", gone),
		"GONE\nplain\nGONE":             errors.Join(gone, errors.New("plain"), gone),
	} {
		if got := Of(err); got.In(shout) != want || got.String() != err.Error() {
			t.Errorf("got %q and %q, want %q and %q", got.In(shout), got, want, err)
		}
	}
	if !errors.Is(Errorf("open %q: %w", "a", fs.ErrNotExist), fs.ErrNotExist) {
		t.Error("the wrapped error is lost")
	}
}

func TestEnglishIsWhatSprintfWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, number := rapid.String().Draw(t, "text"), rapid.Int().Draw(t, "number")
		if got, want := New("%q %5d %s", text, number, Verbatim(text)).String(), fmt.Sprintf("%q %5d %s", text, number, text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAPhraseFromElsewhereCannotMultiplyItself(t *testing.T) {
	for depth, want := range map[int]string{20: "word", 5000: "…"} {
		p := Verbatim("word")
		for range depth {
			p = Phrase{Key: "%[1]s%[1]s%[1]s", Values: []Phrase{p}}
		}
		if got := p.String(); got != want {
			t.Errorf("at a depth of %d, got %d bytes", depth, len(got))
		}
	}
}
