package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
	"reasonix/cmd/reasonix/internal/tui/internal/editor"
)

// dialog is a modal overlay: a question, and the choices that answer it.
type dialog struct {
	// card is set when the dialog answers one.
	card  *event.Card
	title string
	// body draws what the question is about. drawn keeps that for one width.
	body       func(width int) []string
	drawn      []string
	drawnWidth int
	// step says which part of a form is being asked, and problem what was wrong.
	step, problem string

	choices []choice
	// at is the choice in focus, or -1 for none.
	at    int
	words editor.Editor
	// secret keeps the words off the screen.
	secret bool
	// overDraft is set when the dialog came up over a draft, whose keys may still be
	// coming. No single key then answers it.
	overDraft bool
}

// choice is one row of a dialog. Without pick it is a box to tick.
type choice struct {
	label string
	// hint is set on the one choice that takes the person's own words.
	hint   string
	ticked bool
	pick   func(words string) tea.Cmd
}

// ticked returns the values whose boxes, the first rows, are ticked.
func (d *dialog) ticked(values []string) (chosen []string) {
	for i, value := range values {
		if d.choices[i].ticked {
			chosen = append(chosen, value)
		}
	}
	return chosen
}

func (d *dialog) writing() bool { return d.at >= 0 && d.choices[d.at].hint != "" }

// write moves to the choice that takes words, and reports whether there is one.
func (d *dialog) write() bool {
	at := slices.IndexFunc(d.choices, func(c choice) bool { return c.hint != "" })
	if at >= 0 {
		d.at = at
	}
	return at >= 0
}

func (d *dialog) paste(text string) {
	if d.write() {
		d.words.Paste(text)
	}
}

func (d *dialog) press(key tea.KeyPressMsg) tea.Cmd {
	name, count := key.String(), len(d.choices)
	switch number := int(key.Code - '1'); {
	case name == "up" || name == "ctrl+p":
		d.at = (max(d.at, 0) + count - 1) % count
	case name == "down" || name == "ctrl+n" || name == "tab":
		d.at = (d.at + 1) % count
	case name == "enter" && d.at >= 0, name == "space" && d.at >= 0 && d.choices[d.at].pick == nil:
		return d.choose()
	case d.writing():
		d.words.Press(key)
	case len(name) == 1 && number >= 0 && number < min(count, 9):
		if d.at = number; !d.overDraft && !d.writing() {
			return d.choose()
		}
	case key.Text != "" && d.write():
		d.words.Press(key)
	}
	return nil
}

func (d *dialog) choose() tea.Cmd {
	c := &d.choices[d.at]
	switch d.problem = ""; {
	case c.pick == nil:
		c.ticked = !c.ticked
		return nil
	case d.writing():
		return c.pick(strings.TrimSpace(d.words.Text()))
	}
	return c.pick("")
}

func (d *dialog) about(width int) []string {
	if d.body != nil && d.drawnWidth != width {
		d.drawn, d.drawnWidth = d.body(width-2), width
	}
	return d.drawn
}

// lines draws the whole dialog, and says which line has the focus and where in it
// the cursor is, or -1.
func (d *dialog) lines(width int) (lines []string, x, y int) {
	lines = draw.Hang(draw.Warn.Paint("? "), "  ", draw.Wrap(width-2, draw.Bold.Of(d.title)))
	lines = append(append(lines, draw.Indent(d.about(width))...), "")
	lines = append(lines, draw.Indent(draw.Wrap(width-2, draw.Normal.Of(d.step)))...)
	x, y = -1, len(lines)
	for i, c := range d.choices {
		pointer, style, label := "  ", draw.Normal, c.label
		if c.ticked {
			label = "[x] " + label
		} else if c.pick == nil {
			label = "[ ] " + label
		}
		if i == d.at {
			pointer, style = "› ", draw.Accent
		}
		number := fmt.Sprintf("%s%d. ", pointer, i+1)
		lines = append(lines, draw.Hang(style.Paint(number), "     ", draw.Wrap(width-6, style.Of(label+"\n")))...)
		if i == d.at {
			y = len(lines) - 1
		}
		if i == d.at && d.writing() {
			rows, column, row := d.words.View(width-5, 4)
			if d.words.Empty() {
				rows = []string{draw.Dim.Paint(c.hint)}
			} else if d.secret {
				rows, column, row = []string{concealed}, len(concealed), 0
			}
			x, y = column+5, len(lines)+row
			lines = append(lines, draw.Hang("     ", "     ", rows)...)
		}
	}
	lines = append(lines, draw.Indent(draw.Wrap(width-2, draw.Bad.Of(d.problem)))...)
	keys := "↑↓ and Enter choose · Esc closes"
	if d.card != nil {
		keys = "↑↓ and Enter choose · Esc stops the turn"
	}
	return append(lines, draw.Dim.Paint("  "+keys)), x, y
}

// view keeps the focus in sight when even the choices are taller than the screen.
func (d *dialog) view(width, height int) (lines []string, cursor *tea.Cursor) {
	lines, x, y := d.lines(width)
	top := max(0, min(y+2-height, y, len(lines)-height))
	if x >= 0 {
		cursor = tea.NewCursor(x, y-top)
	}
	return lines[top:min(len(lines), top+height)], cursor
}
