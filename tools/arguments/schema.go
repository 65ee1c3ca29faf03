package arguments

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// kind is a type of JSON Schema.
type kind string

const (
	kindString  kind = "string"
	kindInteger kind = "integer"
	kindNumber  kind = "number"
	kindBoolean kind = "boolean"
	kindArray   kind = "array"
	kindObject  kind = "object"
	kindNull    kind = "null"
)

func kindOf(raw json.RawMessage) kind {
	switch raw = bytes.TrimSpace(raw); {
	case len(raw) == 0 || raw[0] == 'n':
		return kindNull
	case raw[0] == '"':
		return kindString
	case raw[0] == '[':
		return kindArray
	case raw[0] == '{':
		return kindObject
	case raw[0] == 't' || raw[0] == 'f':
		return kindBoolean
	case bytes.ContainsAny(raw, ".eE"):
		return kindNumber
	}
	return kindInteger
}

func (k kind) words() string {
	return map[kind]string{
		kindString: "a string", kindInteger: "a whole number", kindNumber: "a number", kindBoolean: "true or false",
		kindArray: "a list", kindObject: "an object", kindNull: "null",
	}[k]
}

// kinds is the "type" of a schema: one name, or a list.
type kinds []kind

func (k *kinds) UnmarshalJSON(raw []byte) error {
	if kindOf(raw) == kindString {
		raw = enclose('[', [][]byte{raw}, ']')
	}
	_ = json.Unmarshal(raw, (*[]kind)(k)) // what cannot be read allows anything
	return nil
}

// schema is as much of JSON Schema as says what a value is. Checking the rest is the tool's job.
type schema struct {
	Type                 kinds
	Enum                 []json.RawMessage
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties json.RawMessage
	PatternProperties    json.RawMessage
	Items                *schema
	AnyOf, OneOf, AllOf  []*schema
	Ref                  string             `json:"$ref"`
	Defs                 map[string]*schema `json:"$defs"`
	Definitions          map[string]*schema
}

// shape is one type that a value may have, with the schema that says so.
type shape struct {
	kind kind
	*schema
}

// maxBranches bounds the walk of a schema, whose references may run in circles.
const maxBranches = 64

// shapes lists what a value of s may be, or nothing if it may be anything.
func (root *schema) shapes(s *schema) (all []shape) {
	for queue, i := []*schema{s}, 0; i < len(queue); i++ {
		switch s := queue[i]; {
		case s == nil || i == maxBranches:
			return nil
		case len(s.Type) > 0:
			for _, k := range s.Type {
				all = append(all, shape{k, s})
			}
		case s.Ref != "":
			name, named := strings.TrimPrefix(s.Ref, "#/definitions/"), root.Definitions
			if def, ok := strings.CutPrefix(s.Ref, "#/$defs/"); ok {
				name, named = def, root.Defs
			}
			queue = append(queue, named[name])
		case len(s.AllOf) == 1 || len(s.AnyOf)+len(s.OneOf) > 0:
			queue = slices.Concat(queue, s.AllOf, s.AnyOf, s.OneOf)
		default:
			return nil
		}
	}
	return all
}

// property returns the name that a schema gives to what was written, which may be in
// another letter case or style, as replaceAll is.
func (s *schema) property(written string) (name string, known bool) {
	if _, known = s.Properties[written]; known {
		return written, true
	}
	return only(slices.Collect(maps.Keys(s.Properties)), written)
}

// only returns the one of names that is spelled like written.
func only(names []string, written string) (string, bool) {
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	alike := slices.DeleteFunc(names, func(name string) bool { return !strings.EqualFold(bare(name), bare(written)) })
	if len(alike) != 1 {
		return written, false
	}
	return alike[0], true
}

// known lists the properties, the required ones first.
func (s *schema) known() string {
	names := slices.Clone(s.Required)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
