package shell

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
	"reasonix/tools/shell/internal/printout"
)

// liveInterval is how often a watcher gets a screenful: nobody reads faster.
const liveInterval = 50 * time.Millisecond

// output receives what one command prints.
type output struct {
	mu sync.Mutex
	// whole covers the entire stream, and unread what of a job's came since the last call of news.
	whole, unread printout.Printout
	copy          fullCopy
	// job is set for a background job.
	job bool
	// masking comes before all that cuts, keeps or shows the stream.
	masking *secret.Writer

	progress func(string)
	// live is what the watcher has yet to get; flush is set while that is planned.
	live  printout.Live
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
	o.copy.add(p)
	if o.whole.Write(p); o.job {
		o.unread.Write(p)
	}
	if o.progress != nil {
		o.live.Write(p)
	}
	return len(p), nil
}

func (o *output) showLive() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flush = nil
	o.masking.Flush()
	if text := o.live.Take(); text != "" {
		o.progress(text)
	}
}

func (o *output) close() {
	o.mu.Lock()
	o.masking.Close()
	o.mu.Unlock()
	o.showLive()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.copy.close()
}

// all returns the output so far and, if that is cut, has d name its copy in Tmp.
func (o *output) all(d *tools.Detail) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.masking.Flush()
	return o.render(&o.whole, d)
}

// news is all for the part that came since the last call.
func (o *output) news(d *tools.Detail) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.masking.Flush()
	text := o.render(&o.unread, d)
	o.unread = printout.Printout{}
	return text
}

// keep says where the output of a job that has ended can be read without the job.
func (o *output) keep() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.copy.early) > 0 {
		o.copy.create()
		o.copy.close()
	}
	if o.copy.name == "" {
		return ""
	}
	return "Its output is in " + o.copy.display + "."
}

func (o *output) render(p *printout.Printout, d *tools.Detail) string {
	marker := o.copy.marker()
	text, cut := p.Text(marker.String())
	if cut {
		d.Whole = o.copy.name
		d.Note(marker)
	}
	return text
}

// fullCopy is the file in Tmp that holds an output too long for a result.
type fullCopy struct {
	boundary *sandbox.Boundary
	file     *os.File
	// name is the file's name in Tmp, and display the path by which tools reach it.
	name, display string
	// early is the output while it is short, size the bytes in the file and total all that came.
	early       []byte
	size, total int64
	err         error
}

func (c *fullCopy) add(p []byte) {
	if c.total += int64(len(p)); c.file != nil || c.err != nil {
		c.write(p)
	} else if c.early = append(c.early, p...); c.total > printout.Max {
		c.create()
	}
}

// create makes a new file and never opens an old one, which could be a link that
// a command has planted.
func (c *fullCopy) create() {
	early := c.early
	c.early = nil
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
		c.write(early)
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

func (c *fullCopy) marker() phrase.Phrase {
	switch {
	case c.err != nil:
		return phrase.New("[… cut; the %d bytes could not be kept: %v …]", c.total, c.err)
	case c.size < c.total:
		return phrase.New("[… cut; the first %d of %d bytes are in %s …]", c.size, c.total, c.display)
	}
	return phrase.New("[… cut; all %d bytes are in %s …]", c.total, c.display)
}
