package jsondoc

import (
	"strings"

	"github.com/tailscale/hujson"
)

// These return the whole file with one change made at a node.

// Set gives a member of an object a value, or with nil removes it.
func (n Node) Set(key string, value any) (string, error) {
	old := n.text[n.value.StartOffset:n.value.EndOffset]
	changed, err := Set(old, []string{key}, value)
	if !strings.Contains(old, "\n") {
		changed = strings.ReplaceAll(changed, "\n", " ")
	} else if newline(n.text) != newline(old) {
		changed = strings.ReplaceAll(changed, "\n", newline(n.text))
	}
	return n.with(changed), err
}

func (n Node) with(text string) string {
	return n.text[:n.value.StartOffset] + text + n.text[n.value.EndOffset:]
}

// asMembers lets the elements of a list be edited like the members of an object.
func asMembers(list *hujson.Array) (members []hujson.ObjectMember) {
	for _, element := range list.Elements {
		members = append(members, hujson.ObjectMember{Name: element, Value: element})
	}
	return members
}

// Append adds to the Items.
func (n Node) Append(value any) string {
	list, ok := n.value.Value.(*hujson.Array)
	switch {
	case len(n.Items()) == 0 && !ok:
		return n.with(render(n.text, []any{value}, indentAt(n.text, n.start)))
	case !ok:
		return n.with("[" + n.text[n.value.StartOffset:n.value.EndOffset] + ", " + render(n.text, value, indentAt(n.text, n.start)) + "]")
	}
	return addLine(n.text, n.value, asMembers(list), func(indent string) string { return newline(n.text) + indent + render(n.text, value, indent) })
}

// Remove takes one of the Items out.
func (n Node) Remove(item int) string {
	list, ok := n.value.Value.(*hujson.Array)
	if !ok {
		return n.with("[]")
	}
	return remove(n.text, n.value, asMembers(list), item)
}
