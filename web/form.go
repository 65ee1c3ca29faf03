package web

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"reasonix/providers/phrase"
)

// formField is one property of the flat JSON Schema in an MCP server's form.
type formField struct {
	Type, Title, Description, Format string
	Minimum, Maximum                 *float64
	Default                          json.RawMessage
	fieldOptions
	// Items holds the options of an array.
	Items fieldOptions

	name     string
	required bool
}

// fieldOptions are the values that a field is limited to, in any of the schema's ways.
type fieldOptions struct {
	Enum, EnumNames []string
	OneOf, AnyOf    []fieldOption
}

type fieldOption struct{ Const, Title string }

func (o fieldOptions) options() []fieldOption {
	options := slices.Concat(o.OneOf, o.AnyOf)
	for i, value := range o.Enum {
		options = append(options, fieldOption{value, value})
		if i < len(o.EnumNames) {
			options[len(options)-1].Title = o.EnumNames[i]
		}
	}
	return options
}

// formFields lists a schema's fields, the required ones first.
func formFields(schema json.RawMessage) []formField {
	var form struct {
		Properties map[string]formField
		Required   []string
	}
	json.Unmarshal(schema, &form) // what does not fit is left out, and the server judges the answer
	var required, optional []formField
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		field := form.Properties[name]
		field.name, field.required = name, slices.Contains(form.Required, name)
		if field.required {
			required = append(required, field)
		} else {
			optional = append(optional, field)
		}
	}
	return append(required, optional...)
}

func (f formField) label() string { return cmp.Or(f.Title, f.name) }

// input is the field's name in the HTML form, apart from the card's own fields.
func (f formField) input() string { return "field-" + f.name }

// defaults gives the default value as text, or the values for an array.
func (f formField) defaults() []string {
	var many []string
	if json.Unmarshal(f.Default, &many) == nil {
		return append(many, "")
	}
	one := string(f.Default)
	json.Unmarshal(f.Default, &one) // only a string loses its quotes
	return []string{one}
}

func (f formField) inputType() string {
	if f.Type == "number" || f.Type == "integer" {
		return "number"
	}
	return cmp.Or(map[string]string{"email": "email", "uri": "url", "date": "date"}[f.Format], "text")
}

// FormValues turns the posted fields of a form card into the JSON object that its
// schema describes.
func FormValues(schema json.RawMessage, posted url.Values) (json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	for _, field := range formFields(schema) {
		var err error
		switch text := posted.Get(field.input()); {
		case field.Type == "boolean":
			values[field.name], err = json.Marshal(text != "")
		case text == "":
		case field.Type == "array":
			values[field.name], err = json.Marshal(posted[field.input()])
		case field.inputType() == "number":
			var number float64
			if number, err = strconv.ParseFloat(text, 64); err == nil {
				values[field.name], err = json.Marshal(number)
			}
		default:
			values[field.name], err = json.Marshal(text)
		}
		if err != nil {
			return nil, phrase.Errorf("%s must be a number", field.label())
		}
	}
	return json.Marshal(values)
}
