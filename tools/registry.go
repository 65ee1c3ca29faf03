package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reasonix/providers"
)

var builtins []Tool

// RegisterBuiltin adds a tool to the process-wide set until withdraw is called. Neither
// may happen while a turn runs, so call it from init.
func RegisterBuiltin(t Tool) (withdraw func()) {
	builtins = append(builtins, t)
	return func() { builtins = slices.DeleteFunc(builtins, func(other Tool) bool { return other == t }) }
}

// Builtins returns the process-wide set.
func Builtins() []Tool { return slices.Clone(builtins) }

// Registry is the set of tools that one agent sees. The zero value is empty.
type Registry struct {
	entries map[string]entry
}

type entry struct {
	tool   Tool
	schema providers.ToolSchema
}

// Add puts t in the registry, in place of any tool of the same name. Its schema
// is stored in canonical form, with sorted keys and no spaces, so that equal
// tools give an equal prompt prefix.
func (r *Registry) Add(t Tool) error {
	var tree any
	if err := json.Unmarshal(t.Schema(), &tree); err != nil {
		return fmt.Errorf("schema of tool %s: %w", t.Name(), err)
	}
	canonical, err := json.Marshal(tree)
	if err != nil {
		return fmt.Errorf("schema of tool %s: %w", t.Name(), err)
	}
	if r.entries == nil {
		r.entries = map[string]entry{}
	}
	r.entries[t.Name()] = entry{t, providers.ToolSchema{Name: t.Name(), Description: strings.TrimSpace(t.Description()), Parameters: canonical}}
	return nil
}

// Get finds a tool by name.
func (r *Registry) Get(name string) (Tool, bool) {
	e, ok := r.entries[name]
	return e.tool, ok
}

// Names lists the tools in order.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.entries)) }

// Schemas returns the canonical schemas in order of name.
func (r *Registry) Schemas() []providers.ToolSchema {
	var schemas []providers.ToolSchema
	for _, name := range r.Names() {
		schemas = append(schemas, r.entries[name].schema)
	}
	return schemas
}
