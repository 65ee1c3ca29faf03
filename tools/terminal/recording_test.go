package terminal

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func played(r *recording) (output string, complete bool) {
	pieces, complete := r.play()
	for _, piece := range pieces {
		output += string(piece.Bytes)
	}
	return output, complete
}

func TestOnlyQuestionsAreLeftOutHoweverTheOutputIsCut(t *testing.T) {
	questions := []string{"\x1b[c", "\x1b[>0c", "\x1b[6n", "\x1b[?2026$p", "\x1b[>q", "\x1b[?u", "\x1b[18t", "\x1b]11;?\x07", "\x1b]4;1;?\x1b\\", "\x1bP+q544e\x1b\\", "\x1bZ"}
	others := []string{"a", "汉 c n", "\r\n", "\x1b[1;31m", "\x1b[2 q", "\x1b[u", "\x1b[!p", "\x1b(B", "\x1b7", "\x1b]0;why;?\x07", "\x1b]8;;https://a.test/;?\x1b\\", "\x1b]0;✜\x07"}
	rapid.Check(t, func(t *rapid.T) {
		var all, statements string
		for _, token := range rapid.SliceOf(rapid.SampledFrom(slices.Concat(questions, others))).Draw(t, "tokens") {
			if all += token; slices.Contains(others, token) {
				statements += token
			}
		}
		var r recording
		var whole, quiet []byte
		for chunk := range slices.Chunk([]byte(all), rapid.IntRange(1, 20).Draw(t, "cut")) {
			w, q := r.write(chunk)
			whole, quiet = append(whole, w...), append(quiet, q...)
		}
		if output, _ := played(&r); string(whole) != all || string(quiet) != statements || output != statements {
			t.Fatalf("%q gave %q, without questions %q, and played %q", all, whole, quiet, output)
		}
	})
}

func TestNoByteIsLostOrInvented(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r recording
		var all, whole []byte
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom([]byte("\x1b\x1b[]P\\?;$1hlqpu\a\x18\x80")))).Draw(t, "chunks") {
			w, _ := r.write(chunk)
			all, whole = append(all, chunk...), append(whole, w...)
		}
		if !bytes.Equal(append(whole, r.unfinished...), all) {
			t.Fatalf("%q became %q and %q", all, whole, r.unfinished)
		}
	})
}

func TestAFloodIsBoundedAndKeepsTheModes(t *testing.T) {
	for _, flood := range []string{"line\r\n", "\x80", "\x1b]0;never ended"} {
		var r recording
		r.write([]byte("\x1b[?2004h\x1b[?1000h\x1b[?1003l"))
		for range 3 * maxTape / 4096 {
			r.write([]byte(strings.Repeat(flood, 4096/len(flood))))
		}
		r.write([]byte("\x1b]0;"))
		for range 2 * maxSequence / 4096 {
			r.write(bytes.Repeat([]byte("x"), 4096))
		}
		if output, _ := played(&r); len(output) > maxTape+100 || len(r.unfinished) > maxSequence || !strings.HasSuffix(output, "\x1b[?1003l\x1b[?1000h\x1b[?2004h") {
			t.Errorf("%q left %d and %d bytes, ending %q", flood, len(output), len(r.unfinished), output[len(output)-40:])
		}
	}
}

func TestAnEditorDoesNotPushOutTheHistory(t *testing.T) {
	var r recording
	r.write([]byte("history\x1b[?1049h"))
	for range 2 * maxTape / 4096 {
		r.write(bytes.Repeat([]byte("x"), 4096))
	}
	if output, complete := played(&r); !strings.HasPrefix(output, "history\x1b[?1049hxx") || complete {
		t.Errorf("in the editor: %.30q, complete %v", output, complete)
	}
	r.write([]byte("\x1b[?1049l$ "))
	if output, complete := played(&r); output != "history\x1b[?1049h\x1b[?1049l$ " || !complete {
		t.Errorf("after it: %.60q, complete %v", output, complete)
	}
}
