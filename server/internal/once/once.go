// Package once makes a POST that carries an Idempotency-Key act at most once. A
// repeat gets the first one's answer, and waits for it if it must. Answers are kept
// on disk, so that this also holds across a restart.
package once

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"mime"
	"net/http"
	"sync"
	"time"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
)

const (
	keyHeader = "Idempotency-Key"
	maxKey    = 255
	// recallHeader asks only for the answer. If the request never came, its key is
	// spent, so that a copy which is still on its way cannot act after all.
	recallHeader = "X-Reasonix-Recall"
	// replayedHeader marks the answer to a repeat.
	replayedHeader = "Idempotent-Replayed"
	// lifetime is how long an answer is kept at least.
	lifetime = 24 * time.Hour
)

var (
	errReused = &reply.Problem{Status: http.StatusUnprocessableEntity, Code: "key_reused",
		Cause: phrase.New("this Idempotency-Key came with a different request before; give each request its own")}
	errNeverCame = &reply.Problem{Status: http.StatusNotFound, Code: "never_came",
		Cause: phrase.New("The request did not reach the server, so nothing was done. Send it again.")}
	errCutOff = &reply.Problem{Status: http.StatusConflict, Code: "outcome_unknown",
		Cause: phrase.New("The server stopped in the middle of this request. Check whether it took effect before you send it again.")}
)

// Guard remembers the answers of one server.
type Guard struct {
	life  context.Context
	shelf shelf

	mu sync.Mutex
	// held has the requests in flight, and the answers that the disk refused.
	held map[name]*flight
}

type flight struct {
	landed chan struct{}
	answer answer
}

// New keeps answers in dir, which it does not touch before the first key. Requests
// with a key outlast their clients, and end with life.
func New(life context.Context, dir string) *Guard {
	return &Guard{life: life, shelf: shelf{dir: dir}, held: map[name]*flight{}}
}

// Wrap guards a handler. It belongs behind the check of who may call that.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return reply.Handler(func(w http.ResponseWriter, r *http.Request) error {
		key := r.Header.Get(keyHeader)
		if r.Method != http.MethodPost || key == "" {
			next.ServeHTTP(w, r)
			return nil
		}
		if len(key) > maxKey {
			return refusal.Invalid.Errorf("an Idempotency-Key has at most %d characters; a UUID will do", maxKey)
		}
		// A body that breaks off must leave its key free for the next try.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return reply.Unreadable(err)
		}
		handler, request := next, fingerprint(r, body)
		if r.Header.Get(recallHeader) != "" {
			handler, request = reply.Handler(func(http.ResponseWriter, *http.Request) error { return errNeverCame }), nil
		}
		first, repeat := g.do(name{r.URL.Path, key}, request, func() answer {
			// A client that has lost its connection will ask again, and wants the work whole.
			ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
			defer cancel()
			defer context.AfterFunc(g.life, cancel)()
			r = r.WithContext(ctx)
			r.Body = io.NopCloser(bytes.NewReader(body))
			return record(w, r, handler)
		})
		switch {
		case !repeat:
			return nil
		case request != nil && first.Request != nil && !bytes.Equal(request, first.Request):
			return errReused
		case first.Status == 0:
			return errCutOff
		}
		maps.Copy(w.Header(), first.Header)
		w.Header().Set(replayedHeader, "true")
		w.WriteHeader(first.Status)
		w.Write(first.Body)
		return nil
	})
}

// do calls act unless a request of that name has come before, whose answer it then returns.
func (g *Guard) do(n name, request []byte, act func() answer) (first answer, repeat bool) {
	g.mu.Lock()
	f, repeat := g.held[n]
	if !repeat {
		f = &flight{landed: make(chan struct{})}
		g.held[n] = f
	}
	g.mu.Unlock()
	if repeat {
		<-f.landed
		return f.answer, true
	}
	var hold time.Duration
	defer func() {
		close(f.landed)
		time.AfterFunc(hold, func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.held, n)
		})
	}()
	if f.answer, repeat = g.shelf.get(n); repeat {
		return f.answer, true
	}
	// A full disk must not stop the request, which may be the one that frees space.
	_ = g.shelf.put(n, answer{Request: request})
	f.answer = act()
	if f.answer.Request = request; g.shelf.put(n, f.answer) != nil {
		hold = lifetime
	}
	return f.answer, false
}

// fingerprint leaves out a form's boundary, which a browser draws anew for each try.
func fingerprint(r *http.Request, body []byte) []byte {
	sum := sha256.New()
	io.WriteString(sum, r.URL.RawQuery+"\n")
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["boundary"] == "" {
		sum.Write(body)
	} else {
		for part := range bytes.SplitSeq(body, []byte(parameters["boundary"])) {
			sum.Write(part)
		}
	}
	return sum.Sum(nil)
}
