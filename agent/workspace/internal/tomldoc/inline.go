package tomldoc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

// Field is one key of a struct.
type Field struct {
	Key   string
	Value any
	// Omitted is set for an empty value whose tag says to leave it out.
	Omitted bool
	Tag     reflect.StructTag
}

// Fields lists the keys of a struct in order.
func Fields(entry any) []Field {
	var fields []Field
	for f, v := range reflect.ValueOf(entry).Fields() {
		if key, option, _ := strings.Cut(f.Tag.Get("toml"), ","); key != "" && key != "-" {
			empty := v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
			fields = append(fields, Field{key, v.Interface(), empty && option == "omitempty", f.Tag})
		}
	}
	return fields
}

// Inline writes a value on one line, which the encoder cannot do for tables.
func Inline(value any) string {
	v := reflect.Indirect(reflect.ValueOf(value))
	var parts []string
	switch _, isTime := value.(time.Time); {
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, Inline(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind() == reflect.Map:
		for key, item := range v.Seq2() {
			parts = append(parts, dotted(Path{key.String()})+" = "+Inline(item.Interface()))
		}
		slices.Sort(parts)
	case v.Kind() == reflect.Struct && !isTime:
		for _, f := range Fields(v.Interface()) {
			if !f.Omitted {
				parts = append(parts, f.Key+" = "+Inline(f.Value))
			}
		}
	default:
		line, _ := toml.Marshal(map[string]any{"v": value}) // what it cannot write fails when parsed again
		return strings.TrimSuffix(strings.TrimPrefix(string(line), "v = "), "\n")
	}
	return cmp.Or(wrap("{ ", parts, " }"), "{}")
}

func dotted(path Path) string {
	keys := slices.Clone(path)
	for i, key := range keys {
		if (toml.Key{key}).String() != key {
			keys[i] = Inline(key)
		}
	}
	return strings.Join(keys, ".")
}

func wrap(opener string, parts []string, closer string) string {
	if len(parts) == 0 {
		return ""
	}
	return opener + strings.Join(parts, ", ") + closer
}

func fold(key string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(key))
}
