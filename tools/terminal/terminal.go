// Package terminal runs a person's own shell on a pseudo-terminal, and remembers its screen
// for whoever looks next. It is no tool: nothing that a model can call leads here.
package terminal

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"reasonix/providers/phrase"
)

const (
	// watchedRate is the bytes a second that a watched program may print. A browser cannot
	// slow a socket down, and Ctrl+C must not wait behind minutes of output.
	watchedRate = 1 << 20
	// drainTime is how long output is read after the shell has gone, and hangUpTime how long
	// the shell has to go.
	drainTime  = 200 * time.Millisecond
	hangUpTime = 500 * time.Millisecond
	maxSide    = 1000
)

// Size is that of a screen, in characters.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// Check refuses a size that no screen has.
func (s Size) Check() error {
	if min(s.Cols, s.Rows) < 2 || max(s.Cols, s.Rows) > maxSide {
		return phrase.Errorf("a terminal has 2 to %d columns and rows, not %d by %d", maxSide, s.Cols, s.Rows)
	}
	return nil
}

// Terminal is safe for concurrent use.
type Terminal struct {
	shell  *exec.Cmd
	device *os.File
	keys   *keyboard
	// begin lets the output be read. Until the first watcher it waits in the device, so that
	// the questions which a shell asks as it starts get their answers.
	begin func()
	done  chan struct{}

	mu     sync.Mutex
	screen recording
	// watchers has last the one that was used last, which alone answers questions.
	watchers []*Watcher
	exit     *int
}

// Start starts the person's shell in a folder.
func Start(dir string, env []string, size Size) (*Terminal, error) {
	shell, keys, err := startShell(dir, env, size)
	if err != nil {
		return nil, err
	}
	device := keys.device
	begun, read := make(chan struct{}), make(chan struct{})
	t := &Terminal{shell: shell, device: device, keys: keys, begin: sync.OnceFunc(func() { close(begun) }), done: make(chan struct{}), screen: recording{size: size}}
	go func() {
		<-begun
		t.read()
		close(read)
	}()
	go func() {
		shell.Wait()
		t.begin()
		// A program that the shell left behind would keep the device open.
		late := time.AfterFunc(drainTime, func() { device.Close() })
		<-read
		late.Stop()
		device.Close()
		t.end(shell.ProcessState.ExitCode())
	}()
	return t, nil
}

func (t *Terminal) read() {
	pace := rate.NewLimiter(watchedRate, watchedRate/4)
	for buffer := make([]byte, 32<<10); ; {
		n, err := t.device.Read(buffer)
		if t.show(buffer[:n]) {
			pace.WaitN(context.Background(), n) // fails only past the burst
		}
		if err != nil {
			return
		}
	}
}

func (t *Terminal) show(output []byte) (watched bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	whole, quiet := t.screen.write(output)
	for i, w := range t.watchers {
		if i == len(t.watchers)-1 {
			quiet = whole
		}
		w.give(t.screen.size, quiet)
	}
	return len(t.watchers) > 0
}

func (t *Terminal) end(code int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exit = &code
	close(t.done)
}

// Program is the path of the shell.
func (t *Terminal) Program() string { return t.shell.Path }

// Pid is the shell's process, which leads a session.
func (t *Terminal) Pid() int { return t.shell.Process.Pid }

// Done is closed when the shell has gone.
func (t *Terminal) Done() <-chan struct{} { return t.done }

// Exit is the shell's exit code, which is -1 after a signal, or nil while it runs.
func (t *Terminal) Exit() *int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.exit
}

// Close hangs up, as closing a terminal's window does, and waits for the shell.
func (t *Terminal) Close() {
	t.device.Close()
	select {
	case <-t.done:
	case <-time.After(hangUpTime):
		t.shell.Process.Kill()
		<-t.done
	}
}

// Watch returns a watcher, which first gets the screen so far. The caller must Close it.
func (t *Terminal) Watch() *Watcher {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &Watcher{terminal: t, ready: make(chan struct{}, 1)}
	var complete bool
	if w.past, complete = t.screen.play(); !complete {
		t.askToRedraw()
	}
	t.watchers = append(t.watchers, w)
	t.begin()
	return w
}

// askToRedraw changes the size and back, since many programs ignore a signal that changes
// nothing. It needs mu.
func (t *Terminal) askToRedraw() {
	resize(t.device, Size{t.screen.size.Cols - 1, t.screen.size.Rows})
	time.AfterFunc(100*time.Millisecond, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		resize(t.device, t.screen.size)
	})
}

// prefer makes a watcher the one that answers. It needs mu.
func (t *Terminal) prefer(w *Watcher) {
	if i := slices.Index(t.watchers, w); i >= 0 {
		t.watchers = append(slices.Delete(t.watchers, i, i+1), w)
	}
}
