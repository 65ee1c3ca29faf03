// Package browser lets the model use the Chromium that the user has installed, headless and
// inside the conversation's boundary. It speaks the DevTools protocol over a pipe, so there
// is no debugging port for a command to find.
package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"reasonix/tools"
)

//go:embed browser.md
var description string

const schema = `{"type":"object","required":["action"],"properties":{
	"action":{"type":"string","enum":["open","click","type","press","read","console","screenshot"]},
	"url":{"type":"string"},"target":{"type":"string"},"text":{"type":"string"},"width":{"type":"integer"},"full":{"type":"boolean"}}}`

type arguments struct {
	Action string  `json:"action"`
	URL    string  `json:"url"`
	Target string  `json:"target"`
	Text   *string `json:"text"`
	Width  int     `json:"width"`
	Full   bool    `json:"full"`
}

const (
	// patience is how long one call may take, less the time that a person takes over cards.
	patience = 60 * time.Second
	// glance is how much of the outline follows an action.
	glance = 8000
)

var errHung = fmt.Errorf("the page did not respond for %g seconds, so the browser was closed; look for an endless loop or a server that never answers", patience.Seconds())

// Tool returns the browser tool.
func (s *Session) Tool() tools.Tool {
	return tools.New(tools.Spec{Name: "browser", Description: description, Schema: schema, Guarded: true}, s.run)
}

func (a arguments) check() error {
	switch acts := a.Action == "click" || a.Action == "type"; {
	case a.Action == "open" && strings.TrimSpace(a.URL) == "":
		return errors.New(`open needs "url"`)
	case acts && strings.TrimSpace(a.Target) == "":
		return fmt.Errorf(`%s needs "target": a ref from the outline, or an element's name`, a.Action)
	case (a.Action == "type" || a.Action == "press") && a.Text == nil:
		return fmt.Errorf(`%s needs "text"`, a.Action)
	case a.Width != 0 && (a.Width < minWidth || a.Width > maxWidth):
		return fmt.Errorf("width is %d; give %d to %d pixels", a.Width, minWidth, maxWidth)
	}
	return nil
}

func (s *Session) run(ctx context.Context, call *tools.Call, args arguments) (string, error) {
	if err := args.check(); err != nil {
		return "", err
	}
	// Any action may name the page that it is meant for.
	var to *destination
	action := tools.Action{Tool: "browser", Effect: tools.EffectOther, Preview: strings.TrimSpace(args.Action + " " + args.Target)}
	if address := strings.TrimSpace(args.URL); address != "" {
		var err error
		if to, err = locate(call.Boundary, address); err != nil {
			return "", err
		}
		action = to.action
	}
	if err := call.Authorize(ctx, action); err != nil {
		return "", err
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	c, err := s.hold(ctx, call, to != nil)
	if err != nil {
		return "", err
	}
	defer c.Release()
	ctx, done := c.limit(ctx, call)
	defer done()
	text, err := c.perform(ctx, call, args, to)
	if ctx.Err() != nil {
		s.Close()
		return "", context.Cause(ctx)
	} else if cause := context.Cause(c.Life()); err != nil && cause != nil {
		return "", fmt.Errorf("the browser is gone: %w; open the page again", cause)
	}
	return text, err
}

// limit gives a call its patience, on a clock that stands still while a card is open.
func (c *chromium) limit(ctx context.Context, call *tools.Call) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for left := patience; left > 0; {
			if pause(ctx, tick) != nil {
				return
			} else if c.traffic.asking.Load() > 0 {
				call.Waited.Add(tick.Milliseconds())
			} else {
				left -= tick
			}
		}
		cancel(errHung)
	}()
	return ctx, func() { cancel(nil) }
}

func (c *chromium) perform(ctx context.Context, call *tools.Call, args arguments, to *destination) (string, error) {
	mask := call.Boundary.Secrets.Masker.Mask
	c.traffic.follow(call, to)
	t, err := c.prepare(ctx, to != nil, args.Width)
	if err == nil && to != nil {
		err = c.open(ctx, t, to)
	}
	if err == nil && (args.Action == "click" || args.Action == "type" || args.Action == "press") {
		if err = t.act(ctx, call, args); err == nil {
			err = c.settle(ctx, t)
		}
	}
	if err == nil {
		t, err = c.prepare(ctx, false, 0) // the page may have opened another, or closed itself
	}
	if err != nil {
		return c.console.news(mask), err
	}
	if args.Action == "console" {
		return cmp.Or(c.console.all(mask), "The console is empty."), nil
	}
	page, err := t.outline(ctx)
	if err != nil {
		return c.console.news(mask), err
	}
	text := page.text(mask)
	switch args.Action {
	case "read":
		c.known = page
	case "screenshot":
		if whole := page.words(); mask(whole) != whole {
			return "", errors.New("no screenshot was taken: the page shows a secret, which a picture cannot mask; use read")
		}
		if text, err = t.screenshot(ctx, call, page, args); err != nil {
			return "", err
		}
	default:
		if old := c.known; old != nil && old.tab == t && old.document == page.document {
			text = changes(old.text(mask), text)
		}
		text, c.known = tools.Clip(text, glance, "; read gives all"), page
	}
	return strings.TrimSpace(page.heading(mask) + "\n" + text + "\n" + c.console.news(mask)), nil
}

// tick is how often a wait looks again.
const tick = 25 * time.Millisecond

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
