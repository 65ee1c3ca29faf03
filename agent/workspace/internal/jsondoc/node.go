package jsondoc

import (
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
)

// Node is a value with its place in a file. Unlike a decoded map it loses nothing to a key
// that is written twice.
type Node struct {
	// Key is its name, if it is a member of an object.
	Key string

	text  string
	start int
	value hujson.Value
}

// Read parses a file that may have comments and trailing commas. A Blank one is an empty object.
func Read(text string) (Node, error) {
	root, err := parse(text)
	if err != nil && Blank(text) {
		root, err = hujson.Value{Value: &hujson.Object{}}, nil
	}
	if err != nil {
		return Node{}, err
	}
	return Node{text: text, start: root.StartOffset, value: root}, nil
}

// Line is where it begins.
func (n Node) Line() int { return 1 + strings.Count(n.text[:n.start], "\n") }

// Members returns those of an object, in order.
func (n Node) Members() (members []Node, isObject bool) {
	object, isObject := n.value.Value.(*hujson.Object)
	if isObject {
		for _, m := range object.Members {
			members = append(members, Node{name(m), n.text, m.Name.StartOffset, m.Value})
		}
	}
	return members, isObject
}

// Items returns those of a list. Any other value but null is a list of one.
func (n Node) Items() (items []Node) {
	list, ok := n.value.Value.(*hujson.Array)
	if !ok {
		if n.value.Value.Kind() == 'n' {
			return nil
		}
		return []Node{n}
	}
	for _, item := range list.Elements {
		items = append(items, Node{text: n.text, start: item.StartOffset, value: item})
	}
	return items
}

// Decode is json.Unmarshal for a node.
func Decode[T any](n Node, into *T) error {
	plain := n.value.Clone()
	plain.Standardize()
	return json.Unmarshal(plain.Pack(), into)
}
