// Package arguments holds a call's arguments to its tool's schema, before anything
// judges or runs the call. A value of the wrong type whose meaning is plain, such as
// "10" for a number, is restated. An argument that the tool does not know is an error:
// dropping it would run something else than the model meant.
package arguments

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxDepth is how far into a value the schema is followed.
const maxDepth = 16

// Conform returns raw as the schema would have it. A foreign schema is that of a tool
// which checks its own calls: extra arguments are refused only where it forbids them,
// and a value that cannot be restated is left for the tool to judge.
func Conform(schemaJSON, raw json.RawMessage, foreign bool) (*Object, error) {
	c := conformer{root: &schema{}, foreign: foreign}
	_ = json.Unmarshal(schemaJSON, c.root) // what cannot be read allows anything
	return c.object(c.root, raw, "", 0)
}

type conformer struct {
	root    *schema
	foreign bool
}

// object conforms the members of raw, which stands at a place such as tasks[2].
func (c conformer) object(s *schema, raw json.RawMessage, place string, depth int) (*Object, error) {
	given, err := parse(raw)
	if err != nil {
		return nil, err
	}
	closed := s.PatternProperties == nil && string(s.AdditionalProperties) == "false" || !c.foreign && s.Properties != nil
	out, seen := &Object{}, map[string]json.RawMessage{}
	var unknown []string
	for _, m := range given.members {
		if name, known := s.property(m.name); closed && !known {
			unknown = append(unknown, fmt.Sprintf("%.60q", m.name))
			continue
		} else if closed {
			m.name = name
		}
		at := strings.TrimPrefix(place+"."+m.name, ".")
		if first, twice := seen[m.name]; twice && !bytes.Equal(first, m.value) {
			return nil, fmt.Errorf("the argument %.60s is given twice, with different values", at)
		} else if twice {
			continue
		}
		seen[m.name] = m.value
		shapes := c.root.shapes(s.Properties[m.name])
		if leftOut(shapes, m.value) && !slices.Contains(s.Required, m.name) {
			continue
		}
		if m.value, err = c.value(shapes, m.value, at, depth+1); err != nil {
			return nil, err
		}
		out.members = append(out.members, m)
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("%s takes no argument %s; it takes: %s", cmp.Or(place, "the tool"), strings.Join(unknown[:min(len(unknown), 10)], " or "), s.known())
	}
	return out, nil
}

// leftOut reports whether a value only stands for an argument that is not given, as
// models write that are trained to fill in every one.
func leftOut(shapes []shape, raw json.RawMessage) bool {
	got := kindOf(raw)
	takes := func(s shape) bool { return s.kind == got && (got == kindNull || s.Enum == nil || s.lists(raw)) }
	blanks := []string{`null`, `""`, `"null"`, `"None"`, `"undefined"`}
	return len(shapes) > 0 && slices.Contains(blanks, string(raw)) && !slices.ContainsFunc(shapes, takes)
}

func (s *schema) lists(raw json.RawMessage) bool {
	return slices.ContainsFunc(s.Enum, func(choice json.RawMessage) bool { return bytes.Equal(choice, raw) })
}

func (c conformer) value(shapes []shape, raw json.RawMessage, place string, depth int) (json.RawMessage, error) {
	got := kindOf(raw)
	fitting := slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return s.kind != got && (s.kind != kindNumber || got != kindInteger) })
	if len(shapes) == 0 || len(fitting) > 1 || depth > maxDepth {
		return raw, nil
	}
	if len(fitting) == 1 {
		return c.within(fitting[0], raw, place, depth)
	}
	for _, s := range shapes {
		if restated := restate(raw, s.kind); restated != nil {
			return c.within(s, restated, place, depth)
		}
	}
	if c.foreign {
		return raw, nil
	}
	return nil, fmt.Errorf("%s must be %s, and is %s: %.80s", place, shapes[0].kind.words(), got.words(), raw)
}

// within conforms the parts of a value that is of the right type.
func (c conformer) within(s shape, raw json.RawMessage, place string, depth int) (json.RawMessage, error) {
	switch s.kind {
	case kindObject:
		o, err := c.object(s.schema, raw, place, depth)
		if err != nil {
			return nil, err
		}
		return o.JSON(), nil
	case kindArray:
		var items []json.RawMessage
		err := json.Unmarshal(raw, &items)
		shapes, parts := c.root.shapes(s.Items), make([][]byte, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			parts[i], err = c.value(shapes, items[i], place+"["+strconv.Itoa(i)+"]", depth+1)
		}
		return enclose('[', parts, ']'), err
	case kindString:
		return s.choice(raw), nil
	}
	return raw, nil
}

// choice spells a string as the schema's enum does, "In Progress" as in_progress.
func (s *schema) choice(raw json.RawMessage) json.RawMessage {
	if s.Enum == nil || s.lists(raw) {
		return raw
	}
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, unquote(choice))
	}
	if choice, ok := only(choices, unquote(raw)); ok {
		return encode(choice)
	}
	return raw
}
