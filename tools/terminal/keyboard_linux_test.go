package terminal

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"time"
)

// running returns a window on a shell that has begun a command, and a way to wait for output.
func running(t *testing.T, command string) (*Watcher, func(string)) {
	t.Setenv("SHELL", "sh")
	terminal, err := Start(t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}, Size{80, 24})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(terminal.Close)
	w, shown := terminal.Watch(), ""
	await := func(text string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for !strings.Contains(shown, text) {
			pieces, err := w.Next(ctx)
			if err != nil {
				t.Fatalf("waiting for %q: %v; the screen has %.500q", text, err, shown)
			}
			for _, piece := range pieces {
				shown += string(piece.Bytes)
			}
		}
	}
	w.Type([]byte("stty -echo; sh -c 'echo begun-$((1+1)); " + command + "'\n"))
	await("begun-2")
	return w, await
}

var pastePart = bytes.Repeat([]byte("echo pasted-$((1+1))           \n"), 2<<10)

func TestAPasteThatNobodyReadsIsBoundedAndCanBeInterrupted(t *testing.T) {
	w, await := running(t, "exec sleep 999")
	accepted := 0
	for range 2 * maxTyped / len(pastePart) {
		if w.Type(pastePart) {
			accepted += len(pastePart)
		}
	}
	if accepted < maxTyped || accepted > maxTyped+4*len(pastePart) {
		t.Errorf("%d bytes were accepted", accepted)
	}
	w.Resize(Size{101, 33})
	w.Type([]byte{3})
	w.Type([]byte("stty size\n"))
	await("33 101")
	w.terminal.mu.Lock()
	defer w.terminal.mu.Unlock()
	pieces, _ := w.terminal.screen.play()
	for _, piece := range pieces {
		if bytes.Contains(piece.Bytes, []byte("pasted-2")) {
			t.Fatal("the shell ran what was pasted before the interrupt")
		}
	}
}

func TestAProgramThatReadsGetsAllOfAHugePaste(t *testing.T) {
	w, await := running(t, "wc -c")
	for range 80 {
		if !w.Type(pastePart) {
			t.Fatal("a part was refused")
		}
	}
	w.Type([]byte{4})
	await("5242880")
}
