package terminal

import (
	"context"
	"errors"
	"io"
	"slices"
)

// errBehind ends a watcher that has missed output. A new one starts from the screen as it is.
var errBehind = errors.New("the watcher fell behind")

// Watcher is one window on a terminal. However slow, it never holds the program up.
type Watcher struct {
	terminal *Terminal
	ready    chan struct{}

	// These are guarded by the terminal's mutex.
	past    []Piece
	waiting tape
}

func (w *Watcher) give(size Size, output []byte) {
	w.waiting.add(size, output)
	select {
	case w.ready <- struct{}{}:
	default:
	}
}

// Next waits for output or a change of size. After the last of a shell that has gone, its
// error is io.EOF.
func (w *Watcher) Next(ctx context.Context) ([]Piece, error) {
	for {
		if pieces, err := w.take(); len(pieces) > 0 || err != nil {
			return pieces, err
		}
		select {
		case <-w.ready:
		case <-w.terminal.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (w *Watcher) take() ([]Piece, error) {
	w.terminal.mu.Lock()
	defer w.terminal.mu.Unlock()
	if w.waiting.cut {
		return nil, errBehind
	}
	pieces := append(w.past, w.waiting.pieces...)
	if w.past, w.waiting = nil, (tape{}); len(pieces) == 0 && w.terminal.exit != nil {
		return nil, io.EOF
	}
	return pieces, nil
}

// Type sends keys, unless too many wait for a program that does not read. Those for a shell
// that has gone are dropped.
func (w *Watcher) Type(keys []byte) (accepted bool) {
	t := w.terminal
	t.mu.Lock()
	t.prefer(w)
	t.mu.Unlock()
	return t.keys.press(keys)
}

// Resize gives the terminal this window's size, which all its watchers then follow.
func (w *Watcher) Resize(size Size) {
	t := w.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.prefer(w); size.Check() != nil || size == t.screen.size {
		return
	}
	t.screen.size = size
	resize(t.device, size)
	for _, each := range t.watchers {
		each.give(size, nil)
	}
}

// Close stops watching. The shell goes on.
func (w *Watcher) Close() {
	t := w.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watchers = slices.DeleteFunc(t.watchers, func(other *Watcher) bool { return other == w })
}
