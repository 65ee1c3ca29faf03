package shell

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"reasonix/tools"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
)

const (
	// A watcher gets at most liveBytes in each liveInterval: nobody reads faster.
	liveBytes    = 8 << 10
	liveInterval = 50 * time.Millisecond
)

// output receives what one command prints.
type output struct {
	mu sync.Mutex
	// whole covers the entire stream, and unread what came since the last call of news.
	whole, unread window
	copy          fullCopy
	// job is set for a background job.
	job bool
	// masking comes before all that cuts, keeps or shows the stream.
	masking *secret.Writer

	progress func(string)
	// live is what the watcher has yet to get; flush is set while that is planned.
	live  []byte
	flush *time.Timer
}

func newOutput(b *sandbox.Boundary, progress func(string)) *output {
	o := &output{copy: fullCopy{boundary: b}, progress: progress}
	o.masking = b.Secrets.Masker.Writer((*maskedOutput)(o))
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.progress != nil && o.flush == nil {
		o.flush = time.AfterFunc(liveInterval, o.showLive)
	}
	return o.masking.Write(p)
}

// maskedOutput is an output whose lock is held, which takes what has been masked.
type maskedOutput output

func (o *maskedOutput) Write(p []byte) (int, error) {
	if o.whole.total+int64(len(p)) > maxShown {
		if o.whole.total <= maxShown {
			o.copy.create()
			o.copy.write(o.whole.head)
		}
		o.copy.write(p)
	}
	o.whole.add(p)
	o.unread.add(p)
	if o.progress != nil {
		if o.live = append(o.live, p...); len(o.live) > liveBytes {
			o.live = append(append(o.live[:0], "\n…\n"...), fromRuneStart(o.live[len(o.live)-liveBytes/2:])...)
		}
	}
	return len(p), nil
}

// showLive passes on all but a character or an escape that has not arrived whole.
func (o *output) showLive() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flush = nil
	o.masking.Flush()
	n := wholeRunes(o.live)
	if i := bytes.LastIndexByte(o.live, 0x1b); i >= 0 && len(bytes.TrimLeft(o.live[i+1:], "[0123456789;?")) == 0 {
		n = i
	}
	if text := clean(o.live[:n]); text != "" {
		o.progress(text)
	}
	o.live = append(o.live[:0], o.live[n:]...)
}

func (o *output) close() {
	o.mu.Lock()
	o.masking.Close()
	o.mu.Unlock()
	o.showLive()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.live = nil
	o.copy.close()
}

// all returns the output so far and, if that is cut, the name of its copy in Tmp.
func (o *output) all() (text, copyName string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.masking.Flush()
	return o.render(&o.whole)
}

// news is all for the part that came since the last call.
func (o *output) news() (text, copyName string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.masking.Flush()
	text, copyName = o.render(&o.unread)
	o.unread = window{}
	return text, copyName
}

func (o *output) render(w *window) (text, copyName string) {
	text, cut := w.text(o.copy.marker(o.whole.total))
	if cut {
		copyName = o.copy.name
	}
	return text, copyName
}

// fullCopy is the file in Tmp that holds an output too long for a result.
type fullCopy struct {
	boundary *sandbox.Boundary
	file     *os.File
	// name is the file's name in Tmp, and display the path by which tools reach it.
	name, display string
	size          int64
	err           error
}

// create makes a new file and never opens an old one, which could be a link that
// a command has planted.
func (c *fullCopy) create() {
	name := "output-" + strings.ToLower(rand.Text()[:8]) + ".txt"
	var path sandbox.Path
	if path, c.err = c.boundary.Resolve(filepath.Join(c.boundary.Tmp, name)); c.err != nil {
		return
	}
	var dir *os.Root
	if dir, c.err = c.boundary.OpenParent(path); c.err != nil {
		return
	}
	defer dir.Close()
	if c.file, c.err = dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); c.err == nil {
		c.name, c.display = name, path.Display
	}
}

func (c *fullCopy) write(p []byte) {
	if p = p[:min(int64(len(p)), tools.MaxKept-c.size)]; c.err == nil && len(p) > 0 {
		var n int
		n, c.err = c.file.Write(p)
		c.size += int64(n)
	}
}

func (c *fullCopy) close() {
	if c.file != nil {
		c.file.Close()
	}
}

func (c *fullCopy) marker(total int64) string {
	switch {
	case c.err != nil:
		return fmt.Sprintf("[… cut; the %d bytes could not be kept: %v …]", total, c.err)
	case c.size < total:
		return fmt.Sprintf("[… cut; the first %d of %d bytes are in %s …]", c.size, total, c.display)
	}
	return fmt.Sprintf("[… cut; all %d bytes are in %s …]", total, c.display)
}
