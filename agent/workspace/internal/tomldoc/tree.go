package tomldoc

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// maxIndex names the place after the last entry of any array.
const maxIndex = math.MaxInt32

// List returns the items of either form in which the parser gives an array.
func List(value any) ([]any, bool) {
	tables, ok := value.([]map[string]any)
	if !ok {
		items, ok := value.([]any)
		return items, ok
	}
	items := make([]any, len(tables))
	for i, table := range tables {
		items[i] = table
	}
	return items, true
}

// Spelling returns key as a table writes it. Of several spellings, it is always the same one.
func Spelling(table map[string]any, key string) string {
	for _, written := range slices.Backward(slices.Sorted(maps.Keys(table))) {
		if SameKey(written, key) {
			return written
		}
	}
	return key
}

// Take removes a key from a table and returns its value.
func Take(table map[string]any, key string) any {
	key = Spelling(table, key)
	defer delete(table, key)
	return table[key]
}

func get(tree any, path Path) any {
	for _, key := range path {
		items, _ := List(tree)
		if i, err := strconv.Atoi(key); err == nil && i < len(items) {
			tree = items[i]
			continue
		}
		table, _ := tree.(map[string]any)
		tree = table[Spelling(table, key)]
	}
	return tree
}

// put returns a copy of tree with value at path, or without path if value is nil.
func put(tree any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if value == nil && get(tree, path) == nil {
		return tree
	}
	if i, err := strconv.Atoi(path[0]); err == nil {
		items, _ := List(tree)
		if items = slices.Clone(items); i >= len(items) {
			return append(items, value)
		}
		if items[i] = put(items[i], path[1:], value); items[i] == nil {
			return slices.Delete(items, i, i+1)
		}
		return items
	}
	old, _ := tree.(map[string]any)
	table, key := map[string]any{}, Spelling(old, path[0])
	maps.Copy(table, old)
	if table[key] = put(old[key], path[1:], value); table[key] == nil {
		delete(table, key)
	}
	return table
}

func sameTree(a, b any) bool { return canonical(a) == canonical(b) }

// canonical writes a tree without its empty tables and arrays, which come and go
// with their last key, and with one spelling for each key.
func canonical(tree any) string {
	if table, ok := tree.(map[string]any); ok {
		var pairs []string
		for key, value := range table {
			if value := canonical(value); value != "" {
				pairs = append(pairs, strconv.Quote(fold(key))+"="+value)
			}
		}
		slices.Sort(pairs)
		return wrap("{", pairs, "}")
	}
	if items, ok := List(tree); ok {
		var parts []string
		for _, item := range items {
			parts = append(parts, canonical(item))
		}
		return wrap("[", parts, "]")
	}
	return Inline(tree)
}
