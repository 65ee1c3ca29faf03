// Package form reads the form that an MCP server asks a person to fill in, and
// turns what any surface collected into the answer.
package form

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"reasonix/providers/phrase"
)

// Field is one property of the flat JSON Schema in an MCP server's form.
type Field struct {
	Type, Title, Description, Format string
	Minimum, Maximum                 *float64
	Default                          json.RawMessage
	fieldOptions
	// Items holds the options of an array.
	Items fieldOptions

	name     string
	Required bool `json:"-"`
}

// fieldOptions are the values that a field is limited to, in any of the schema's ways.
type fieldOptions struct {
	Enum, EnumNames []string
	OneOf, AnyOf    []Option
}

// Option is one value that a field may take.
type Option struct{ Const, Title string }

func (o fieldOptions) options() []Option {
	options := slices.Concat(o.OneOf, o.AnyOf)
	for i, value := range o.Enum {
		options = append(options, Option{value, value})
		if i < len(o.EnumNames) {
			options[len(options)-1].Title = o.EnumNames[i]
		}
	}
	return options
}

// Fields lists a schema's fields, the required ones first.
func Fields(schema json.RawMessage) []Field {
	var form struct {
		Properties map[string]Field
		Required   []string
	}
	json.Unmarshal(schema, &form) // what does not fit is left out, and the server judges the answer
	var required, optional []Field
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		field := form.Properties[name]
		field.name, field.Required = name, slices.Contains(form.Required, name)
		if field.Required {
			required = append(required, field)
		} else {
			optional = append(optional, field)
		}
	}
	return append(required, optional...)
}

// Options are the values that the field, or each of its items, is limited to.
func (f Field) Options() []Option {
	if f.Type == "array" {
		return f.Items.options()
	}
	return f.options()
}

// Label is what a person calls the field.
func (f Field) Label() string { return cmp.Or(f.Title, f.name) }

// Input is the field's name among the posted values, apart from the card's own.
func (f Field) Input() string { return "field-" + f.name }

// Defaults gives the default value as text, or the values for an array.
func (f Field) Defaults() []string {
	var many []string
	if json.Unmarshal(f.Default, &many) == nil {
		return append(many, "")
	}
	one := string(f.Default)
	json.Unmarshal(f.Default, &one) // only a string loses its quotes
	return []string{one}
}

// InputType is the type of an HTML input for the field.
func (f Field) InputType() string {
	if f.Type == "number" || f.Type == "integer" {
		return "number"
	}
	return cmp.Or(map[string]string{"email": "email", "uri": "url", "date": "date", "password": "password"}[f.Format], "text")
}

// Values turns the posted fields of a form card into the JSON object that its
// schema describes.
func Values(schema json.RawMessage, posted url.Values) (json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	for _, field := range Fields(schema) {
		var err error
		switch text := posted.Get(field.Input()); {
		case field.Type == "boolean":
			values[field.name], err = json.Marshal(text != "")
		case text == "":
		case field.Type == "array":
			values[field.name], err = json.Marshal(posted[field.Input()])
		case field.InputType() == "number":
			var number float64
			if number, err = strconv.ParseFloat(text, 64); err == nil {
				values[field.name], err = json.Marshal(number)
			}
		default:
			values[field.name], err = json.Marshal(text)
		}
		if err != nil {
			return nil, phrase.Errorf("%s must be a number", field.Label())
		}
	}
	return json.Marshal(values)
}

// Check judges what was entered, as a browser would before it posts the form.
func (f Field) Check(values []string) error {
	text := strings.Join(values, "")
	if text == "" && f.Required && f.Type != "boolean" {
		return phrase.Errorf("this field is required")
	}
	if text == "" || f.InputType() != "number" {
		return nil
	}
	switch number, err := strconv.ParseFloat(text, 64); {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return phrase.Errorf("it must be a number")
	case f.Type == "integer" && number != math.Trunc(number):
		return phrase.Errorf("it must be a whole number")
	case f.Minimum != nil && number < *f.Minimum:
		return phrase.Errorf("it must be at least %v", *f.Minimum)
	case f.Maximum != nil && number > *f.Maximum:
		return phrase.Errorf("it must be at most %v", *f.Maximum)
	}
	return nil
}
