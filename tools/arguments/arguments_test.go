package arguments

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const own = `{"type":"object","required":["path"],"properties":{"path":{"type":"string"},"offset":{"type":"integer"},"wait":{"type":"number"},
	"replace_all":{"type":"boolean"},"status":{"type":"string","enum":["pending","in_progress"]},"inner":{"type":"object"},
	"tasks":{"type":"array","items":{"type":"object","properties":{"prompt":{"type":"string"},"write_paths":{"type":"array","items":{"type":"string"}}}}}}}`

const served = `{"type":"object","additionalProperties":false,"$defs":{"Box":{"type":"object","additionalProperties":false,"properties":{"w":{"type":"integer"}}},"Loop":{"$ref":"#/$defs/Loop"}},
	"properties":{"box":{"anyOf":[{"$ref":"#/$defs/Box"},{"type":"null"}]},"id":{"type":["string","integer"]},"n":{"type":"integer"},"free":true,"loop":{"$ref":"#/$defs/Loop"},
	"open":{"type":"object","properties":{"a_b":{"type":"boolean"}}}}}`

func TestConform(t *testing.T) {
	for _, c := range []struct{ schema, given, want string }{
		{own, `{"path":"a && <b>", "offset":3}`, `{"path":"a && <b>","offset":3}`},
		{own, `{"offset":" 10 ","wait":"1.5","replace_all":"True"}`, `{"offset":10,"wait":1.5,"replace_all":true}`},
		{own, `{"offset":10.0,"wait":"2","replace_all":0}`, `{"offset":10,"wait":2,"replace_all":false}`},
		{own, `{"path":1.50}`, `{"path":"1.50"}`},
		{own, `{"path":"null"}`, `{"path":"null"}`},
		{own, `{"path":"[1]","offset":null,"wait":"","status":"","tasks":"None"}`, `{"path":"[1]"}`},
		{own, `{"Path":"a","replaceAll":true,"status":"In Progress"}`, `{"path":"a","replace_all":true,"status":"in_progress"}`},
		{own, `{"tasks":"[{\"prompt\":\"p\",\"write_paths\":\"['a', 'b c']\"}]"}`, `{"tasks":[{"prompt":"p","write_paths":["a","b c"]}]}`},
		{own, `{"tasks":{"prompt":"p, q","write_paths":"src"}}`, `{"tasks":[{"prompt":"p, q","write_paths":["src"]}]}`},
		{own, `{"tasks":["{\"prompt\":\"p\"}"],"inner":"{\"any\":1}"}`, `{"tasks":[{"prompt":"p"}],"inner":{"any":1}}`},
		{own, `{"path":"a","path":"a"}`, `{"path":"a"}`},

		{own, `{"path":"a","cwd":"sub","x":null}`, `the tool takes no argument "cwd" or "x"; it takes: path, inner, offset,`},
		{own, `{"tasks":[{"prompt":"p"},{"prompt":"q","paths":[]}]}`, `tasks[1] takes no argument "paths"; it takes: prompt, write_paths`},
		{own, `{"path":"a","PATH":"b"}`, `path is given twice`},
		{own, `{"offset":"ten"}`, `offset must be a whole number, and is a string: "ten"`},
		{own, `{"offset":1.5}`, `offset must be a whole number`},
		{own, `{"replace_all":"all"}`, `must be true or false`},
		{own, `{"path":null}`, `path must be a string, and is null`},
		{own, `{"path":["a"]}`, `path must be a string, and is a list`},
		{own, `{"tasks":"[{\"prompt\":"}`, `tasks must be a list`},
		{own, `{"tasks":[{"write_paths":"a, b"}]}`, `tasks[0].write_paths must be a list`},
		{own, `[1]`, `one JSON object`},

		{served, `{"box":"{\"w\":\"3\"}","id":"7","n":"x","free":"1","loop":"1"}`, `{"box":{"w":3},"id":"7","n":"x","free":"1","loop":"1"}`},
		{served, `{"box":null,"n":null,"open":{"a_b":"yes","aB":1}}`, `{"box":null,"open":{"a_b":true,"aB":1}}`},
		{served, `{"size":1}`, `takes no argument "size"`},
		{served, `{"box":{"h":1}}`, `box takes no argument "h"; it takes: w`},
	} {
		o, err := Conform([]byte(c.schema), []byte(c.given), c.schema == served)
		if err != nil && (c.want[0] == '{' || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %v, want %s", c.given, err, c.want)
		} else if err == nil && string(o.JSON()) != c.want {
			t.Errorf("%s gave %s, want %s", c.given, o.JSON(), c.want)
		}
	}
}

// What a hook has seen must be what runs, so conforming it again changes nothing.
func TestConformedArgumentsAreSettled(t *testing.T) {
	name := rapid.SampledFrom([]string{"path", "Path", "offset", "wait", "replaceAll", "status", "tasks", "prompt", "write_paths", "box", "w", "n"})
	var value *rapid.Generator[string]
	object := rapid.Custom(func(t *rapid.T) string {
		members := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return `"` + name.Draw(t, "name") + `":` + value.Draw(t, "value") }), 0, 2)
		return "{" + strings.Join(members.Draw(t, "members"), ",") + "}"
	})
	inner := rapid.Deferred(func() *rapid.Generator[string] { return value })
	value = rapid.OneOf(rapid.SampledFrom([]string{"1", "1.0", "-2e1", "true", "null", `""`, `"x"`, `"Pending"`, "[]"}), object,
		rapid.Map(inner, func(v string) string { return "[" + v + "]" }), rapid.Map(inner, func(v string) string { return string(encode(v)) }))
	rapid.Check(t, func(t *rapid.T) {
		schema := rapid.SampledFrom([]string{own, served}).Draw(t, "schema")
		once, err := Conform([]byte(schema), []byte(object.Draw(t, "given")), schema == served)
		if err != nil {
			return
		}
		twice, err := Conform([]byte(schema), once.JSON(), schema == served)
		if err != nil || !json.Valid(once.JSON()) || string(twice.JSON()) != string(once.JSON()) {
			t.Fatalf("%s did not stay: %v", once.JSON(), err)
		}
	})
}
