package browser

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"reasonix/tools"
	"reasonix/tools/disk/document"
	"reasonix/tools/piped"
)

const (
	// maxEntries and maxHeld bound what a page that logs without end can fill.
	maxEntries, maxHeld = 200, 16 << 10
	// maxShown is the characters of one entry, and maxNews the entries, that follow an action.
	maxShown, maxNews = 1000, 10
)

// importance says whether an entry is told unasked.
type importance bool

const remarkable importance = true

// console has what the pages have logged since the last was opened, and what was done for them.
type console struct {
	mu      sync.Mutex
	entries []entry
	dropped int
}

type entry struct {
	text    string
	repeats int
	// untold is set on a remarkable entry until the model has had it.
	untold bool
}

func (c *console) hear(m piped.Message) {
	switch m.Method {
	case "Runtime.consoleAPICalled":
		e := piped.Params[struct {
			Type string
			Args []remoteObject
		}](m)
		words := []string{e.Type + ":"}
		for _, arg := range e.Args {
			words = append(words, arg.String())
		}
		c.add(e.Type == "error" || e.Type == "assert", strings.Join(words, " "))
	case "Runtime.exceptionThrown":
		e := piped.Params[struct {
			ExceptionDetails struct {
				Text, URL  string
				LineNumber int
				Exception  remoteObject
			}
		}](m).ExceptionDetails
		text := e.Text + " " + e.Exception.String()
		if e.URL != "" && !strings.Contains(text, e.URL) {
			text += fmt.Sprintf(" (%s:%d)", e.URL, e.LineNumber+1)
		}
		c.add(remarkable, text)
	case "Log.entryAdded":
		e := piped.Params[struct {
			Entry struct{ Level, Text, URL string }
		}](m).Entry
		// Chromium asks for the icon by itself, and a refusal has its own entry.
		if e.Level != "verbose" && !strings.HasSuffix(e.URL, "/favicon.ico") && !strings.Contains(e.Text, "ERR_BLOCKED_BY_CLIENT") {
			c.add(e.Level == "error", strings.TrimSpace(e.Level+": "+e.Text+" "+e.URL))
		}
	}
}

func (c *console) add(weight importance, text string) {
	text = strings.Clone(text[:min(len(text), maxHeld)])
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.entries) - 1; last >= 0 && c.entries[last].text == text {
		c.entries[last].repeats++
		c.entries[last].untold = bool(weight)
		return
	}
	if len(c.entries) == maxEntries {
		// Chatter goes before an error does.
		i := max(0, slices.IndexFunc(c.entries, func(e entry) bool { return !e.untold }))
		c.entries, c.dropped = slices.Delete(c.entries, i, i+1), c.dropped+1
	}
	c.entries = append(c.entries, entry{text: text, untold: bool(weight)})
}

func (c *console) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.dropped = nil, 0
}

// tell returns the entries that pick chooses, and counts all as told.
func (c *console) tell(mask func(string) string, pick func(entry) bool) (lines []string, dropped int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range c.entries {
		if c.entries[i].untold = false; !pick(e) {
			continue
		}
		line := document.Clip(mask(e.text), maxShown)
		if e.repeats > 0 {
			line += fmt.Sprintf(" [%d times]", e.repeats+1)
		}
		lines = append(lines, line)
	}
	return lines, c.dropped
}

func (c *console) all(mask func(string) string) string {
	lines, dropped := c.tell(mask, func(entry) bool { return true })
	if dropped > 0 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("[%d earlier entries are left out.]", dropped))
	}
	return tools.Clip(strings.Join(lines, "\n"), tools.MaxResult/2, "")
}

// news is what went wrong since the model last heard, or "".
func (c *console) news(mask func(string) string) string {
	lines, _ := c.tell(mask, func(e entry) bool { return e.untold })
	if len(lines) == 0 {
		return ""
	} else if more := len(lines) - maxNews; more > 0 {
		lines = append(lines[:maxNews], fmt.Sprintf("[%d more; use console.]", more))
	}
	return "\nConsole:\n" + strings.Join(lines, "\n")
}
