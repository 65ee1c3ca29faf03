// Package table lines text up in columns for a terminal, by the width that each
// character takes there.
package table

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"reasonix/tools/disk/document"
)

// Format returns rows as lines. Align has an l or an r for each column.
func Format(align string, rows [][]string) string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(document.OneLine(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cell = document.OneLine(cell)
			padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(cell))
			if cells[i] = cell + padding; align[i] == 'r' {
				cells[i] = padding + cell
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return text.String()
}
