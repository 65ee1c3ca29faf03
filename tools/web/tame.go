package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markdown repeats a prefix on each line for every level of nesting, and pads a
// table to a full grid, so a tiny page can ask for gigabytes.
const (
	maxNesting = 12
	maxCells   = 1_000_000
)

// tame turns the quotes, lists and tables that are past those limits into plain
// blocks. It returns how many of cellsLeft remain.
func tame(node *html.Node, nesting, cellsLeft int) int {
	if slices.Contains([]atom.Atom{atom.Blockquote, atom.Ul, atom.Ol, atom.Table}, node.DataAtom) {
		cells := 0
		if nesting++; node.DataAtom == atom.Table && nesting <= maxNesting {
			cells = gridSize(node)
		}
		if nesting > maxNesting || cells > cellsLeft {
			node.Data, node.DataAtom = "div", atom.Div
		} else {
			cellsLeft -= cells
		}
	}
	for child := range node.ChildNodes() {
		cellsLeft = tame(child, nesting, cellsLeft)
	}
	return cellsLeft
}

// joinText makes one node of each run of text. The library's way takes time by the square of a run's length.
func joinText(node *html.Node) {
	for child := range node.ChildNodes() {
		if child.Type != html.TextNode {
			joinText(child)
			continue
		}
		run := []string{child.Data}
		for next := child.NextSibling; next != nil && next.Type == html.TextNode; next = child.NextSibling {
			run = append(run, next.Data)
			node.RemoveChild(next)
		}
		child.Data = strings.Join(run, "")
	}
}

// gridSize estimates, generously, the cells of a table once it is padded.
func gridSize(table *html.Node) int {
	var rows, width, widest, tallest int
	for node := range table.Descendants() {
		switch node.DataAtom {
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			down := span(node, "rowspan")
			width = min(width+span(node, "colspan")*down, maxCells+1)
			widest, tallest = max(widest, width), max(tallest, down)
		}
	}
	return (rows + tallest) * widest
}

func span(cell *html.Node, attribute string) int {
	n, _ := strconv.Atoi(dom.GetAttributeOr(cell, attribute, ""))
	return min(max(n, 1), maxCells)
}
