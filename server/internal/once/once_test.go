package once

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// counter answers with how often it has acted.
type counter struct {
	times  int
	during func(*http.Request)
}

func (c *counter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c.times++; c.during != nil {
		c.during(r)
	}
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Location", "/made")
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "%d: %s", c.times, body)
}

func request(path, key, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	r.Header.Set(keyHeader, key)
	return r
}

func recall(path, key string) *http.Request {
	r := request(path, key, "")
	r.Header.Set(recallHeader, "1")
	return r
}

func expect(t *testing.T, h http.Handler, r *http.Request, status int, text string) *httptest.ResponseRecorder {
	t.Helper()
	w := httptest.NewRecorder()
	if h.ServeHTTP(w, r); w.Code != status || !strings.Contains(w.Body.String(), text) {
		t.Errorf("got %d %s, want %d with %q", w.Code, w.Body, status, text)
	}
	return w
}

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	dir, acts := t.TempDir(), &counter{}
	h := New(t.Context(), dir).Wrap(acts)
	expect(t, h, request("/a", "k", "swordfish"), 201, "1: swordfish")
	restarted := New(t.Context(), dir).Wrap(acts)
	for _, h := range []http.Handler{h, restarted} {
		if header := expect(t, h, request("/a", "k", "swordfish"), 201, "1: swordfish").Header(); header.Get("Location") != "/made" || header.Get(replayedHeader) != "true" {
			t.Errorf("the repeat's headers: %v", header)
		}
		expect(t, h, recall("/a", "k"), 201, "1: swordfish")
		expect(t, h, request("/a", "k", "other"), 422, "key_reused")
		expect(t, h, request("/a?other", "k", "swordfish"), 422, "key_reused")
	}
	stored, err := os.ReadFile((&shelf{dir: dir}).file(name{"/a", "k"}))
	if err != nil || bytes.Contains(stored, []byte("status")) {
		t.Errorf("the answer on disk is not sealed: %q, %v", stored, err)
	}
	expect(t, h, request("/b", "k", "x"), 201, "2: x")
	expect(t, h, request("/a", "", "x"), 201, "3: x")
	expect(t, h, request("/a", "", "x"), 201, "4: x")
	expect(t, h, request("/a", strings.Repeat("k", 256), "x"), 400, "255")

	expect(t, h, recall("/a", "late"), 404, "never_came")
	expect(t, h, request("/a", "late", "x"), 404, "never_came")
	broken := request("/a", "cut", "")
	broken.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
	expect(t, h, broken, 400, "could not be read")
	expect(t, h, request("/a", "cut", "x"), 201, "5: x")
}

func TestAFormIsTheSameWithAnotherBoundary(t *testing.T) {
	h := New(t.Context(), t.TempDir()).Wrap(&counter{})
	form := func(text string) *http.Request {
		var body strings.Builder
		parts := multipart.NewWriter(&body)
		parts.WriteField("text", text)
		parts.Close()
		r := request("/a", "k", body.String())
		r.Header.Set("Content-Type", parts.FormDataContentType())
		return r
	}
	expect(t, h, form("one"), 201, "1: ")
	expect(t, h, form("one"), 201, "1: ")
	expect(t, h, form("two"), 422, "key_reused")
}

func TestRepeatsWaitForAFirstWhoseClientHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, release := t.TempDir(), make(chan struct{})
		acts := &counter{during: func(r *http.Request) {
			if <-release; r.Context().Err() != nil {
				t.Error("the work ended with its client")
			}
		}}
		h := New(t.Context(), dir).Wrap(acts)
		connected, hangUp := context.WithCancel(t.Context())
		var all sync.WaitGroup
		for range 5 {
			all.Go(func() { expect(t, h, request("/a", "k", "x").WithContext(connected), 201, "1: x") })
		}
		synctest.Wait()
		hangUp()
		// This is what the next server finds if this one is killed now.
		expect(t, New(t.Context(), dir).Wrap(acts), request("/a", "k", "x"), 409, "outcome_unknown")
		close(release)
		all.Wait()
	})
}

func TestWithoutADiskAnswersStayInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := New(t.Context(), filepath.Join(os.DevNull, "answers")).Wrap(&counter{})
		expect(t, h, request("/a", "k", "x"), 201, "1: x")
		synctest.Wait()
		expect(t, h, request("/a", "k", "x"), 201, "1: x")
	})
}

func TestFormat1OpensUntilItIsADayOld(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	g := New(t.Context(), dir)
	h := g.Wrap(&counter{})
	expect(t, h, request("/a", "k", "stored"), 201, "7: stored")
	old := time.Now().Add(-lifetime - time.Minute)
	if err := os.Chtimes(g.shelf.file(name{"/a", "k"}), old, old); err != nil {
		t.Fatal(err)
	}
	expect(t, h, request("/a", "next", "x"), 201, "1: x")
	expect(t, New(t.Context(), dir).Wrap(&counter{}), request("/a", "k", "stored"), 201, "1: stored")
}
