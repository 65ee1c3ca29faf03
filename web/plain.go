package web

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
)

// ApprovalTitle is the question that an approval asks, on every surface.
func ApprovalTitle(ctx context.Context, a tools.Action) string { return approvalTitle(ctx, a) }

// Field is one field of a form card, for a surface that has no browser.
type Field struct {
	// Input is the name under which FormValues looks for it.
	Input, Label, Description string
	// Values are those that it is limited to, if any, and Titles their names.
	Values, Titles []string
	Multiple       bool
	Defaults       []string

	field formField
}

// FormFields lists the fields of a form card's schema in the order of the page.
func FormFields(schema json.RawMessage) (fields []Field) {
	for _, f := range formFields(schema) {
		field := Field{Input: f.input(), Label: f.label(), Description: f.Description, Multiple: f.Type == "array", Defaults: f.defaults(), field: f}
		options := slices.Concat(f.options(), f.Items.options())
		if f.Type == "boolean" {
			options = []fieldOption{{"true", "Yes"}, {"", "No"}}
			field.Defaults = []string{strings.TrimPrefix(field.Defaults[0], "false")}
		}
		for _, option := range options {
			field.Values, field.Titles = append(field.Values, option.Const), append(field.Titles, option.Title)
		}
		fields = append(fields, field)
	}
	return fields
}

// Check judges what was entered, as a browser would before it posts the form.
func (f Field) Check(values []string) error {
	text, schema := strings.Join(values, ""), f.field
	if text == "" && schema.required && schema.Type != "boolean" {
		return phrase.Errorf("this field is required")
	}
	if text == "" || schema.inputType() != "number" {
		return nil
	}
	switch number, err := strconv.ParseFloat(text, 64); {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return phrase.Errorf("it must be a number")
	case schema.Type == "integer" && number != math.Trunc(number):
		return phrase.Errorf("it must be a whole number")
	case schema.Minimum != nil && number < *schema.Minimum:
		return phrase.Errorf("it must be at least %v", *schema.Minimum)
	case schema.Maximum != nil && number > *schema.Maximum:
		return phrase.Errorf("it must be at most %v", *schema.Maximum)
	}
	return nil
}
