package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// Object is a JSON object whose members keep their order and their bytes.
type Object struct{ members []member }

type member struct {
	name  string
	value json.RawMessage
}

var errNoObject = errors.New("the arguments must be one JSON object")

// parse keeps both of two members with one name, which decoding into a map would not.
func parse(raw json.RawMessage) (*Object, error) {
	if kindOf(raw) != kindObject || !json.Valid(raw) {
		return nil, errNoObject
	}
	o, decoder := &Object{}, json.NewDecoder(bytes.NewReader(raw))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var m member
		key, _ := decoder.Token() // raw is valid
		m.name, _ = key.(string)
		err = decoder.Decode(&m.value)
		o.members = append(o.members, m)
	}
	return o, nil
}

func (o *Object) index(name string) int {
	return slices.IndexFunc(o.members, func(m member) bool { return m.name == name })
}

// Has reports whether an argument was given.
func (o *Object) Has(name string) bool { return o.index(name) >= 0 }

// Text returns an argument that is a string, or "".
func (o *Object) Text(name string) (text string) {
	if i := o.index(name); i >= 0 {
		_ = json.Unmarshal(o.members[i].value, &text)
	}
	return text
}

// Set gives an argument a value.
func Set[Value string | int](o *Object, name string, value Value) {
	if i := o.index(name); i >= 0 {
		o.members[i].value = encode(value)
	} else {
		o.members = append(o.members, member{name, encode(value)})
	}
}

// JSON returns the object without spaces between its members.
func (o *Object) JSON() json.RawMessage {
	parts := make([][]byte, len(o.members))
	for i, m := range o.members {
		parts[i] = slices.Concat(encode(m.name), []byte(":"), m.value)
	}
	return enclose('{', parts, '}')
}

func enclose(open byte, parts [][]byte, close byte) json.RawMessage {
	return slices.Concat([]byte{open}, bytes.Join(parts, []byte(",")), []byte{close})
}

// encode leaves & and < as they are, for hooks that search their input as text.
func encode[Value string | int | []string](value Value) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types always encode
	return bytes.TrimSpace(out.Bytes())
}
