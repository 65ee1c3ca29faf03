package mend

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/providers"
)

func TestName(t *testing.T) {
	offered := []providers.ToolSchema{{Name: "ls"}, {Name: "bash"}, {Name: "lsls"}}
	for garbled, want := range map[string]string{
		"bash": "bash", "Bash": "bash", " bash\n": "bash", "bashbash": "bash", "functions.bash:3": "bash", "bash<|channel|>commentary": "bash",
		"bash()": "bash", "lsls": "lsls", "bash_output": "bash_output", "mcp__a__b": "mcp__a__b", "": "",
	} {
		if got := Name(garbled, offered); got != want {
			t.Errorf("%q: got %q", garbled, got)
		}
	}
}

func TestArguments(t *testing.T) {
	const one = `{"a":1}`
	for written, want := range map[string]string{
		one: one, one + one + one: one, "{}" + one: one, one + "\n{}": one, `"{\"a\":1}"`: one, "```json\n" + one + "\n```": one, "null": "{}",
		"{\"a\":\"x\ny\\\"\"}\n": `{"a":"x\u000ay\""}`,
		one + `{"a":2}`:          "", `{"a":"rm -r /tmp/x`: "", one + `{"a"`: "", "[]": "", `"text"`: "", "": "", one + " and so on": "",
	} {
		if got, ok := Arguments(written); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", written, got, ok)
		}
	}
}

func TestNoPartOfAnObjectIsMendedIntoOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, _ := json.Marshal(rapid.MapOf(rapid.String(), rapid.StringMatching(`[a{}"\\]*`)).Draw(t, "arguments"))
		if got, ok := Arguments(string(whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "cut")])); ok {
			t.Fatalf("a part of %s became %s", whole, got)
		}
	})
}

func TestALoopIsFoundWhereverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.StringMatching(`[a-c汉 ]{1,200}\.`).Draw(t, "unit")
		loop := strings.Repeat(unit, 9+leastLoop/len(unit))
		got, looped := Unloop("Start! " + loop[:len(loop)-rapid.IntRange(0, len(unit)-1).Draw(t, "cut")])
		if !looped || got != "Start! "+unit+unit {
			t.Fatalf("got %q", got)
		}
	})
}

func TestOnlyALongExactLoopRunsAway(t *testing.T) {
	var table strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&table, "| row %d | the same words |\n", i)
	}
	const line = "I will check the file once more.\n"
	for text, want := range map[string]bool{
		table.String(): false, strings.Repeat(line, 200): false, strings.Repeat("0, ", 30_000): false,
		table.String() + strings.Repeat(line, 2000): true, strings.Repeat("!", reach): true,
	} {
		if Runaway(text) != want {
			t.Errorf("%.40q: want %v", text, want)
		}
	}
	if _, looped := Unloop(table.String()); looped {
		t.Error("a table was taken for a loop")
	}
}
