package lsp

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestFramesSurviveAnyCutting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("{}\r\n:1é")))).Draw(t, "messages")
		stream := []byte("a wrapper's greeting\n")
		for _, m := range messages {
			stream = append(stream, frame([]byte(m))...)
		}
		scanner := bufio.NewScanner(iotest.OneByteReader(bytes.NewReader(stream)))
		scanner.Split(unframe)
		var got []string
		for scanner.Scan() {
			got = append(got, scanner.Text())
		}
		if !slices.Equal(got, messages) {
			t.Fatalf("got %q, %v", got, scanner.Err())
		}
	})
}

func TestAMentionPointsAtTheName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab. \n😀"))).Draw(t, "text") + " b"
		places := mentions(text, "a.b", rapid.IntRange(0, 5).Draw(t, "line"))
		for _, at := range places {
			if units := utf16.Encode([]rune(strings.Split(text, "\n")[at.Line])); units[at.Character] != 'b' {
				t.Fatalf("%v is not at b", at)
			}
		}
		if len(places) == 0 {
			t.Fatal("none was found")
		}
	})
}

func TestOnlyAddedProblemsAreLeft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(codes ...string) *rapid.Generator[[]problem] {
			return rapid.SliceOf(rapid.Custom(func(t *rapid.T) problem {
				return problem{message: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "message"), code: rapid.SampledFrom(codes).Draw(t, "code")}
			}))
		}
		old, added := some("a", "b").Draw(t, "old"), some("c", "d").Draw(t, "added")
		if got := without(slices.Concat(added, old), old); !slices.Equal(got, added) {
			t.Fatalf("got %v", got)
		}
	})
}
