package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/providers/loose"
	"reasonix/tools/disk/document"
)

const (
	maxFrames  = 10
	maxOptions = 25
	// maxIndent keeps a deeply nested page from growing with the square of its depth.
	maxIndent = 20
)

// nodeID is Chromium's number for a node of the document.
type nodeID int

// axNode is a node of the accessibility tree.
type axNode struct {
	NodeID            string
	Ignored           bool
	Role, Name, Value axValue
	Properties        []axProperty
	ChildIDs          []string
	BackendDOMNodeID  nodeID
}

type axValue struct {
	Value json.RawMessage
	// Sources are, for a name, the places that it could come from.
	Sources []axSource
}

type axSource struct {
	Type       string
	Superseded bool
}

func (v axValue) String() string { return loose.Text(v.Value) }

type axProperty struct {
	Name  string
	Value axValue
}

func (n axNode) property(name string) string {
	if i := slices.IndexFunc(n.Properties, func(p axProperty) bool { return p.Name == name }); i >= 0 {
		return n.Properties[i].Value.String()
	}
	return ""
}

// said is what a node's line holds of the text inside it. A label holds none, whatever its words.
func (n axNode) said() string {
	if slices.Contains(n.Name.Sources, axSource{Type: "contents"}) {
		return n.Name.String() + " " + n.Value.String()
	}
	return n.Value.String()
}

// element is a line of the outline.
type element struct {
	depth             int
	role, name, value string
	states            []string
	node              nodeID
	// ref is zero for what takes no input.
	ref int
}

// outline is a page as a screen reader meets it, less what only gives it shape.
type outline struct {
	title, address string
	status, frames int
	elements       []element
	// tab and document say what it is of.
	tab      *tab
	document int
}

var (
	// unspoken are the roles that get no line unless they have a name or take the focus.
	unspoken = []string{"generic", "none", "paragraph", "LabelText", "MenuListPopup", "Legend", "strong", "emphasis", "code", "rowgroup", "LayoutTable", "LayoutTableRow", "LayoutTableCell"}
	// controls take input even where a page manages the focus by itself.
	controls = []string{"button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem", "textbox", "Canvas"}
	// pickers are filled in whole, so their parts get no lines.
	pickers = []string{"Date", "DateTime", "InputTime"}
	states  = []string{"checked", "pressed", "selected", "expanded", "disabled", "required", "invalid", "focused"}
)

func (t *tab) outline(ctx context.Context) (*outline, error) {
	o := &outline{tab: t}
	root, err := t.readFrame(ctx, o, t.id, 0)
	if err != nil {
		return nil, err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct{ URL string }
	}
	if err := t.call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return nil, err
	} else if i := history.CurrentIndex; i >= 0 && i < len(history.Entries) {
		o.address = history.Entries[i].URL
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	o.title, o.status, o.document = root.Name.String(), t.status, t.documents
	return o, nil
}

func (t *tab) readFrame(ctx context.Context, o *outline, frame string, depth int) (root axNode, err error) {
	var tree struct{ Nodes []axNode }
	if err := t.call(ctx, "Accessibility.getFullAXTree", struct {
		Frame string `json:"frameId"`
	}{frame}, &tree); err != nil || len(tree.Nodes) == 0 {
		return root, err
	}
	nodes := make(map[string]axNode, len(tree.Nodes))
	for _, n := range tree.Nodes {
		nodes[n.NodeID] = n
	}
	// said is what the line above already holds of the text below it.
	var descend func(parent axNode, depth int, said string)
	descend = func(parent axNode, depth int, said string) {
		for i, id := range parent.ChildIDs {
			n, found := nodes[id]
			delete(nodes, id) // aria-owns can list a node twice
			if !found {
				continue
			} else if parent.Role.String() == "MenuListPopup" && i == maxOptions {
				o.elements = append(o.elements, element{depth: depth, role: fmt.Sprintf("[%d more options]", len(parent.ChildIDs)-i)})
				return
			}
			e, shown := t.element(n, depth, said)
			if !shown {
				descend(n, depth, said)
				continue
			}
			if last := len(o.elements) - 1; last >= 0 && o.elements[last].name == e.name {
				if e.role == "text" && o.elements[last].depth < depth {
					continue // the legend of what it is in
				} else if e.ref != 0 && o.elements[last].role == "text" {
					o.elements = o.elements[:last] // its label
				}
			}
			if o.elements = append(o.elements, e); !slices.Contains(pickers, e.role) {
				descend(n, depth+1, n.said())
			}
			if e.role == "Iframe" && o.frames < maxFrames {
				o.frames++
				var described struct{ Node struct{ FrameID string } }
				if t.call(ctx, "DOM.describeNode", nodeParams{e.node}, &described) == nil && described.Node.FrameID != "" {
					t.readFrame(ctx, o, described.Node.FrameID, depth+1) // One that is gone, or in another process, stays empty.
				}
			}
		}
	}
	descend(tree.Nodes[0], depth, "")
	return tree.Nodes[0], ctx.Err()
}

func (t *tab) element(n axNode, depth int, said string) (e element, shown bool) {
	e = element{depth: depth, role: n.Role.String(), name: strings.TrimSpace(n.Name.String()), value: n.Value.String(), node: n.BackendDOMNodeID}
	takesInput := n.property("focusable") == "true" || slices.Contains(controls, e.role)
	switch {
	case n.Ignored || e.role == "InlineTextBox" || e.role == "LineBreak" || e.role == "ListMarker":
		return e, false
	case e.role == "StaticText":
		e.role = "text"
		return e, !strings.Contains(said, e.name)
	case slices.Contains(unspoken, e.role) && !takesInput && (e.name == "" || strings.HasPrefix(e.role, "Layout")):
		return e, false
	}
	for _, state := range states {
		switch value := n.property(state); value {
		case "", "false":
		case "true":
			e.states = append(e.states, state)
		default:
			e.states = append(e.states, state+"="+value)
		}
	}
	if takesInput && e.node != 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.refs[e.node] == 0 {
			t.browser.lastRef++
			t.refs[e.node] = t.browser.lastRef
		}
		e.ref = t.refs[e.node]
	}
	return e, true
}

// line masks before it quotes, which would change the spelling of a secret.
func (e element) line(mask func(string) string) string {
	words := []string{e.role}
	if e.name != "" {
		words = append(words, strconv.Quote(mask(e.name)))
	}
	if e.value != "" {
		words = append(words, "value="+strconv.Quote(mask(e.value)))
	}
	if words = append(words, e.states...); e.ref != 0 {
		words = append(words, fmt.Sprintf("[e%d]", e.ref))
	}
	return strings.Join(words, " ")
}

func (o *outline) heading(mask func(string) string) string {
	heading := fmt.Sprintf("Page %q at %s", document.Clip(mask(o.title), 200), document.Clip(mask(o.address), 500))
	if o.status >= 400 {
		heading += fmt.Sprintf(" (HTTP %d)", o.status)
	}
	return heading
}

func (o *outline) text(mask func(string) string) string {
	var lines []string
	for _, e := range o.elements {
		lines = append(lines, strings.Repeat(" ", min(e.depth, maxIndent))+e.line(mask))
	}
	return cmp.Or(strings.Join(lines, "\n"), "[The page shows no text.]")
}

// changes gives the lines in which two outlines differ, or the later whole if that says as much.
func changes(before, after string) string {
	if before == after {
		return "Nothing on the page changed."
	}
	before += "\n"
	lines := []string{"What changed:"}
	for _, edit := range udiff.Lines(before, after+"\n") {
		for line := range strings.Lines(before[edit.Start:edit.End]) {
			lines = append(lines, "- "+strings.TrimSpace(line))
		}
		for line := range strings.Lines(edit.New) {
			lines = append(lines, "+ "+strings.TrimSpace(line))
		}
	}
	if diff := strings.Join(lines, "\n"); len(diff) < len(after) {
		return diff
	}
	return after
}

// words is all that can be read on the page.
func (o *outline) words() string {
	var words strings.Builder
	for _, e := range o.elements {
		words.WriteString(e.name + "\n" + e.value + "\n")
	}
	return words.String()
}

// find takes a ref, or else a name: a control's before other text, and a whole one before a part.
func (o *outline) find(target string, mask func(string) string) (element, error) {
	target = strings.TrimSpace(target)
	if ref, err := strconv.Atoi(strings.TrimPrefix(strings.Trim(target, "[]@"), "e")); err == nil && ref > 0 && strings.Contains(target, "e") {
		if i := slices.IndexFunc(o.elements, func(e element) bool { return e.ref == ref }); i >= 0 {
			return o.elements[i], nil
		}
		return element{}, fmt.Errorf("%s is not on the page any more; use read for the current refs", target)
	}
	whole := func(e element) bool {
		return strings.EqualFold(e.name, strings.Trim(target, `"`)) || strings.EqualFold(e.role+" "+strconv.Quote(e.name), target)
	}
	part := func(e element) bool { return strings.Contains(strings.ToLower(e.name), strings.ToLower(target)) }
	for _, matches := range []func(element) bool{whole, part} {
		for _, control := range []bool{true, false} {
			found := slices.DeleteFunc(slices.Clone(o.elements), func(e element) bool { return e.node == 0 || (e.ref != 0) != control || !matches(e) })
			if len(found) == 1 {
				return found[0], nil
			} else if len(found) > 1 {
				var lines []string
				for _, e := range found[:min(len(found), 8)] {
					lines = append(lines, document.Clip(e.line(mask), 200))
				}
				return element{}, fmt.Errorf("%d elements are named %q; give a ref or more of the name:\n%s", len(found), target, strings.Join(lines, "\n"))
			}
		}
	}
	return element{}, fmt.Errorf("nothing on the page is named %q; use read, and give a ref such as e7", target)
}
