package editor

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

// place is where on the screen the cursor stands when it is at a byte offset.
type place struct{ offset, x, y int }

// layout breaks the text into rows, and lists the cursor's places in order.
func (e *Editor) layout(width int) (rows []string, places []place) {
	rows = []string{""}
	var at place
	// The last line break gives the end of the text a place.
	for cluster := range draw.Graphemes(e.before + e.after + "\n") {
		shown := draw.Normal.Paint(cluster)
		w := ansi.StringWidth(shown)
		if at.x > 0 && at.x+w > width {
			rows, at.x, at.y = append(rows, ""), 0, at.y+1
		}
		places = append(places, at)
		if at.offset += len(cluster); cluster == "\n" {
			rows, at.x, at.y = append(rows, ""), 0, at.y+1
		} else {
			rows[at.y], at.x = rows[at.y]+shown, at.x+w
		}
	}
	return rows[:len(rows)-1], places
}

func (e *Editor) cursor(places []place) place {
	i, _ := slices.BinarySearchFunc(places, len(e.before), func(p place, offset int) int { return p.offset - offset })
	return places[min(i, len(places)-1)]
}

// View returns at most height rows around the cursor, and the cursor's place in them.
func (e *Editor) View(width, height int) (rows []string, x, y int) {
	rows, places := e.layout(width)
	at := e.cursor(places)
	top := max(0, at.y+1-height)
	return rows[top:min(len(rows), top+height)], at.x, at.y - top
}

// MoveRow moves the cursor down by a number of rows, and reports whether there was
// such a row.
func (e *Editor) MoveRow(width, rows int) (moved bool) {
	_, places := e.layout(width)
	from := e.cursor(places)
	for _, p := range slices.Backward(places) {
		if p.y == from.y+rows && p.x <= from.x {
			e.move(p.offset - len(e.before))
			return true
		}
	}
	return false
}
