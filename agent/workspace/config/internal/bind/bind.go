// Package bind fills settings from a parsed TOML or JSON tree. Unlike the
// parsers' own decoders it says which entry of a list is wrong and what would
// be right, and checks the values that a field's tags allow:
//
//	oneof:"a b c"  the words allowed, in any letter case
//	max:"1"        the largest number allowed; none may be negative
package bind

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

const maxItems = 5000

// Table is a table or object as a parser returns it.
type Table = map[string]any

// Error is a bad value. It never quotes free text, which could be a secret.
type Error struct {
	Path tomldoc.Path
	// Problem continues a sentence that starts with the key.
	Problem phrase.Phrase
}

func (e *Error) Error() string { return e.Phrase().String() }

// Phrase implements phrase.Speaker.
func (e *Error) Phrase() phrase.Phrase { return phrase.New("%s %s", e.Path, e.Problem) }

// Result lists the keys that a tree held.
type Result struct {
	// Given are the settings that were filled, in their canonical spelling.
	Given []tomldoc.Path
	// Unknown are the keys that have no field.
	Unknown []tomldoc.Path
}

// Into fills the struct that target points to from the table at path. Fields
// that the table does not name keep their values.
func Into(target, table any, path tomldoc.Path) (Result, *Error) {
	var r Result
	err := r.fill(reflect.ValueOf(target).Elem(), table, path, "")
	return r, err
}

// Field finds the setting at path in the struct that target points to.
func Field(target any, path tomldoc.Path) reflect.Value {
	v := reflect.ValueOf(target).Elem()
	for _, key := range path {
		if v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		f, ok := fieldFor(v.Type(), key)
		if !ok {
			return reflect.Value{}
		}
		v = v.FieldByIndex(f.Index)
	}
	return v
}

// Key returns the key that sets a field, or "" when none does.
func Key(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
	return strings.TrimPrefix(key, "-")
}

func fieldFor(t reflect.Type, key string) (reflect.StructField, bool) {
	for f := range t.Fields() {
		if name := Key(f); name != "" && tomldoc.SameKey(name, key) {
			return f, true
		}
	}
	return reflect.StructField{}, false
}

func (r *Result) fill(v reflect.Value, value any, path tomldoc.Path, tag reflect.StructTag) *Error {
	if value == nil {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return r.fill(v.Elem(), value, path, tag)
	case reflect.Struct, reflect.Map:
		table, ok := value.(Table)
		if !ok {
			return &Error{path, phrase.New("must be a table of keys and values")}
		}
		if v.Kind() == reflect.Map {
			return r.fillMap(v, table, path)
		}
		return r.fillStruct(v, table, path)
	case reflect.Slice:
		return r.fillList(v, value, path)
	}
	if problem := fillScalar(v, value, tag); !problem.IsZero() {
		return &Error{path, problem}
	}
	return nil
}

func (r *Result) fillStruct(v reflect.Value, table Table, path tomldoc.Path) *Error {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		f, ok := fieldFor(v.Type(), key)
		if !ok {
			r.Unknown = append(r.Unknown, path.With(key))
			continue
		}
		if table[key] == "" && f.Type.Kind() == reflect.String {
			continue // people write "" for "not set"
		}
		at := path.With(Key(f))
		if err := r.fill(v.FieldByIndex(f.Index), table[key], at, f.Tag); err != nil {
			return err
		}
		if f.Type.Kind() != reflect.Struct {
			r.Given = append(r.Given, at)
		}
	}
	return nil
}

func (r *Result) fillMap(v reflect.Value, table Table, path tomldoc.Path) *Error {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(table)))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := r.fillItem(item, table[key], path.With(key)); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

func (r *Result) fillList(v reflect.Value, value any, path tomldoc.Path) *Error {
	items, ok := tomldoc.List(value)
	if !ok {
		return &Error{path, phrase.New(`must be a list, as in ["a", "b"]`)}
	}
	if len(items) > maxItems {
		return &Error{path, phrase.New("has more than %d items; shorten it", maxItems)}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := r.fillItem(v.Index(i), item, path); err != nil && v.Type().Elem().Kind() == reflect.Int {
			return &Error{path, phrase.New("must list only whole numbers")}
		} else if err != nil {
			return &Error{path, phrase.New("must list only text in quotes")}
		}
	}
	return nil
}

// fillItem takes a bare number or boolean as text, as in PORT = 3000.
func (r *Result) fillItem(v reflect.Value, value any, path tomldoc.Path) *Error {
	if v.Kind() == reflect.String {
		switch scalar := value.(type) {
		case int64, bool:
			value = fmt.Sprint(scalar)
		case float64:
			value = strconv.FormatFloat(scalar, 'f', -1, 64)
		}
	}
	return r.fill(v, value, path, "")
}

func fillScalar(v reflect.Value, value any, tag reflect.StructTag) (problem phrase.Phrase) {
	switch v.Kind() {
	case reflect.Bool:
		b, ok := value.(bool)
		if !ok {
			return phrase.New("must be true or false, without quotes")
		}
		v.SetBool(b)
	case reflect.String:
		text, ok := value.(string)
		if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
			if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(words, text) {
				return phrase.New("must be one of %s", `"`+strings.Join(words, `", "`)+`"`)
			}
		} else if !ok {
			return phrase.New("must be text in quotes")
		}
		v.SetString(text)
	default:
		return fillNumber(v, value, tag)
	}
	return problem
}

func fillNumber(v reflect.Value, value any, tag reflect.StructTag) (problem phrase.Phrase) {
	n, ok := value.(float64)
	if whole, isWhole := value.(int64); isWhole {
		n, ok = float64(whole), true
	}
	most, err := strconv.ParseFloat(tag.Get("max"), 64)
	if err != nil {
		most = math.MaxInt32
	}
	switch {
	case v.CanInt() && (!ok || n != math.Trunc(n)):
		return phrase.New("must be a whole number, without quotes")
	case !ok:
		return phrase.New("must be a number, without quotes")
	case !(n >= 0 && n <= most):
		return phrase.New("is %v; use a number from 0 to %.0f", value, most)
	case v.CanInt():
		v.SetInt(int64(n))
	default:
		v.SetFloat(n)
	}
	return problem
}
