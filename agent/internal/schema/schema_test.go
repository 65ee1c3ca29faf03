package schema

import (
	"bytes"
	"strings"
	"testing"
)

func TestSimplify(t *testing.T) {
	for written, want := range map[string]string{
		`{"type":"string","pattern":"^\\p{L}+$","format":"uri","description":"Who."}`: `{"type":"string","description":"Who."}`,
		`{"type":["null","integer"],"exclusiveMinimum":true,"enum":[1,2]}`:            `{"type":"integer"}`,
		`{"anyOf":[{"not":{}},{"type":"null"},{"type":"array"}]}`:                     `{"type":"array","items":{"type":"string"}}`,
		`{"oneOf":[{"type":"string","enum":["a"]},{"type":"string","enum":["b"]}]}`:   `{"type":"string","enum":["a","b"]}`,
		`{"type":"object","required":["gone"]}`:                                       `{"type":"object","properties":{}}`,
		`{"$ref":"#/$defs/point"}`:                                                    `{"type":"object","properties":{"x":{"type":"number"}},"required":["x"]}`,
		`true`:                                                                        `{"type":"string"}`,
	} {
		got := Simplify([]byte(`{"$defs":{"point":{"properties":{"x":{"type":"number"}},"required":["x"]}},"required":["pattern"],"properties":{"pattern":` + written + `}}`))
		if string(got) != `{"type":"object","properties":{"pattern":`+want+`},"required":["pattern"]}` || !bytes.Equal(Simplify(got), got) {
			t.Errorf("%s: got %s", written, got)
		}
	}
}

func TestASchemaThatRefersToItselfStaysSmall(t *testing.T) {
	self := `{"$ref":"#"}`
	got := Simplify([]byte(`{"allOf":[` + self + `],"properties":{"a":` + self + `,"b":` + self + `,"c":{"anyOf":[` + strings.Repeat(self+",", 50) + self + `]}}}`))
	if len(got) > 20_000 || !bytes.HasPrefix(got, []byte(`{"type":"object","properties":{"a":{"type":"object"`)) {
		t.Errorf("%d bytes: %.200s", len(got), got)
	}
}
