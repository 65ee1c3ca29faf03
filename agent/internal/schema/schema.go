// Package schema reduces a tool's JSON Schema to the part of the standard that every
// provider takes. The tool itself still checks its arguments against the whole.
package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// plain is a schema that only names, types and describes.
type plain struct {
	Type        string           `json:"type"`
	Description string           `json:"description,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Items       *plain           `json:"items,omitempty"`
	Properties  map[string]plain `json:"properties,omitzero"`
	Required    []string         `json:"required,omitempty"`
}

// written is what is read of a schema. A keyword of an unexpected type is skipped.
type written struct {
	Ref                 string `json:"$ref"`
	Type                json.RawMessage
	Description         string
	Enum, Items         json.RawMessage
	Properties          map[string]json.RawMessage
	Required            []string
	AllOf, AnyOf, OneOf []json.RawMessage
}

// maxNodes bounds the result, since references may recur or multiply.
const maxNodes, maxDepth = 400, 6

type reducer struct {
	root  json.RawMessage
	nodes int
}

// Simplify drops patterns, formats and bounds, writes references out, and reduces
// each choice between schemas to one. The same schema always gives the same bytes.
func Simplify(schema json.RawMessage) json.RawMessage {
	root := (&reducer{root: schema}).reduce(schema, 0)
	root.Type = "object"
	simple, _ := json.Marshal(root.settled())
	return simple
}

func (r *reducer) reduce(raw json.RawMessage, depth int) plain {
	var w written
	json.Unmarshal(raw, &w)
	p := plain{Type: typeOf(w), Description: w.Description, Properties: map[string]plain{}, Required: w.Required}
	if json.Unmarshal(w.Enum, &p.Enum) != nil {
		p.Enum = nil
	}
	if r.nodes++; r.nodes <= maxNodes && depth <= maxDepth {
		for _, name := range slices.Sorted(maps.Keys(w.Properties)) {
			p.Properties[name] = r.reduce(w.Properties[name], depth+1).settled()
		}
		if w.Items != nil {
			p.Items = new(r.reduce(w.Items, depth+1).settled())
		}
		if w.Ref != "" {
			w.AllOf = append(w.AllOf, r.resolve(w.Ref))
		}
		for i, other := range slices.Concat(w.AllOf, w.AnyOf, w.OneOf) {
			p.absorb(r.reduce(other, depth+1), i < len(w.AllOf))
		}
	}
	return p
}

// typeOf is the first type that a schema names or implies, or "".
func typeOf(w written) string {
	names := make([]string, 1)
	if json.Unmarshal(w.Type, &names[0]) != nil {
		json.Unmarshal(w.Type, &names)
	}
	for _, name := range names {
		if slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, name) {
			return name
		}
	}
	switch {
	case w.Properties != nil:
		return "object"
	case w.Items != nil:
		return "array"
	}
	return ""
}

// resolve follows a reference within the schema.
func (r *reducer) resolve(ref string) json.RawMessage {
	node := r.root
	for _, key := range strings.Split(ref, "/")[1:] {
		var fields map[string]json.RawMessage
		json.Unmarshal(node, &fields)
		node = fields[strings.NewReplacer("~1", "/", "~0", "~").Replace(key)]
	}
	return node
}

// absorb takes in a schema that must hold too, or else is one of several that may.
func (p *plain) absorb(other plain, must bool) {
	if p.Type == "" {
		p.Type, p.Enum = other.Type, other.Enum
	} else if other.Type != p.Type {
		return
	} else if !must && p.Enum != nil {
		if p.Enum = append(p.Enum, other.Enum...); other.Enum == nil {
			p.Enum = nil
		}
	}
	p.Description, p.Items = cmp.Or(p.Description, other.Description), cmp.Or(p.Items, other.Items)
	for name, property := range other.Properties {
		if _, has := p.Properties[name]; !has {
			p.Properties[name] = property
		}
	}
	if must {
		p.Required = append(p.Required, other.Required...)
	}
}

// settled has a type, and just the keywords that go with it.
func (p plain) settled() plain {
	s := plain{Type: cmp.Or(p.Type, "string"), Description: p.Description}
	switch s.Type {
	case "string":
		s.Enum = p.Enum
	case "array":
		s.Items = cmp.Or(p.Items, &plain{Type: "string"})
	case "object":
		s.Properties = p.Properties
		for _, name := range p.Required {
			if _, has := s.Properties[name]; has && !slices.Contains(s.Required, name) {
				s.Required = append(s.Required, name)
			}
		}
	}
	return s
}
