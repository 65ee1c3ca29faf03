package textcall

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/providers"
)

const (
	invoke = "<｜DSML｜invoke name=\"bash\">\n<｜DSML｜parameter name=\"command\" string=\"true\">ls</｜DSML｜parameter>\n</｜DSML｜invoke>"
	dsml   = "<｜DSML｜tool_calls>\n" + invoke + "\n</｜DSML｜tool_calls>"
	hermes = "<tool_call>\n{\"name\": \"bash\", \"arguments\": {\"command\":\"ls\"}}\n</tool_call>"
	ls     = `bash{"command":"ls"}`
)

var forms = map[string]string{
	"DSML":           dsml,
	"function_calls": strings.ReplaceAll(dsml, "tool_calls", "function_calls"),
	"V4.1":           strings.NewReplacer("｜DSML｜", "｜｜DSML｜｜ ", "tool_calls", "calls").Replace(dsml),
	"spaced":         strings.ReplaceAll(dsml, "｜DSML｜", " | DSML | "),
	"spaced closers": strings.NewReplacer("</", "< / ", ">", " >", "=", " = ").Replace(dsml),
	"other bars":     strings.ReplaceAll(dsml, "｜", "‖"),
	"one line":       strings.ReplaceAll(dsml, "\n", ""),
	"blank lines":    strings.ReplaceAll(dsml, "\n", "\r\n\r\n"),
	"no wrapper":     invoke,
	"JSON body":      `<｜DSML｜invoke name="bash">{"command":"ls"}</｜DSML｜invoke>`,
	"V3":             "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>bash\n```json\n{\"command\":\"ls\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
	"V3.1":           `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>bash<｜tool▁sep｜>{"command":"ls"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
	"Hermes":         hermes,
	"GLM":            "<tool_call>bash\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>",
	"Kimi":           `<|tool_calls_section_begin|><|tool_call_begin|>functions.bash:0<|tool_call_argument_begin|>{"command":"ls"}<|tool_call_end|><|tool_calls_section_end|>`,
	"MiniMax":        "<minimax:tool_call>\n<invoke name=\"bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>\n</minimax:tool_call>",
	"Mistral":        `[TOOL_CALLS]bash[ARGS]{"command":"ls"}`,
	"Mistral list":   `[TOOL_CALLS][{"name":"bash","arguments":{"command":"ls"}}]`,
	"gpt-oss":        `<|channel|>commentary to=functions.bash <|constrain|>json<|message|>{"command":"ls"}`,
	"bare coder":     "<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>",
	"Qwen coder":     "<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>",
}

var bash = []providers.ToolSchema{{Name: "bash", Parameters: json.RawMessage(`{"properties":{"command":{"type":"string"}}}`)}}

func recovered(text string) (rest, got string) {
	rest, calls := Recover(text, bash)
	for _, call := range calls {
		got += call.Name + call.Arguments
	}
	return rest, got
}

func TestALeakIsRecoveredAfterOrdinaryProse(t *testing.T) {
	for name, markup := range forms {
		for _, before := range []string{
			"", "I'll check the users' `ls` and \"go\" (a < b).\n", "A 5\" disk, a stray `.\n\n", "他说：“好”。\n", "> Quoted.\n\n",
			"```go\nx := \"`\n```\n", "1. ```\n   code\n   ```\n", "The `<｜DSML｜tool_calls>` tag, or <tool_call>, is odd.\n", "- A list\n",
		} {
			if strings.Contains(before, "DSML") && !strings.Contains(markup, "call") {
				continue // a call with no wrapper no longer counts
			}
			if rest, got := recovered(before + markup + "\n"); got != ls || rest != strings.TrimSpace(before) {
				t.Errorf("%s after %q: got %s, rest %q", name, before, got, rest)
			}
		}
	}
}

func TestQuotedMarkupStaysText(t *testing.T) {
	for name, markup := range forms {
		for _, frame := range []string{
			"```\n@\n```", "````xml\n```\n@\n```\n````", "~~~\n\n@", "- ```\n@", "So: ```\n\n@\n```", "```\r\n@\r\n```", "`@`", "It is ``a ` @``.",
			`He wrote "@".`, "It's '@' here.", "“@”", "他说「@」", "\"First this.\n\n@\"", "\"\n\n@\n\"", `"""` + "\n\n@\n\n" + `"""`, "> @", "> Look:\n@", "- > @",
			"Example:\n\n    @", "\t@", "<pre>\n\n@\n</pre>", "<code>@</code>", "<!-- @ -->", `\@`,
		} {
			if text := strings.Replace(frame, "@", markup, 1); !strings.Contains(markup, "```") || !strings.Contains(frame, "```") {
				if rest, got := recovered(text); got != "" || rest != text {
					t.Errorf("%s in %q: got %s", name, frame, got)
				}
			}
		}
		for _, margin := range []string{"> ", "    "} {
			if _, got := recovered(margin + strings.ReplaceAll(markup, "\n", "\n"+margin)); got != "" {
				t.Errorf("%s behind %q: got %s", name, margin, got)
			}
		}
	}
}

func TestIncompleteMarkupStaysText(t *testing.T) {
	for name, markup := range forms {
		for end := range len(markup) {
			if rest, got := recovered(markup[:end]); got != "" || rest != markup[:end] {
				t.Errorf("%s cut to %q: got %s", name, markup[:end], got)
			}
		}
	}
}

func TestBlocks(t *testing.T) {
	parameters := func(body string) string { return `<｜DSML｜invoke name="bash">` + body + `</｜DSML｜invoke>` }
	for name, test := range map[string]struct{ text, want string }{
		"straight after prose": {"Let me look:" + dsml, ls},
		"two in a block":       {strings.Replace(dsml, invoke, invoke+invoke, 1), ls + ls},
		"two blocks":           {dsml + "\nThen:\n" + hermes + hermes, ls + ls + ls},
		"quoted, then real":    {"```\n" + dsml + "\n```\n" + dsml, ls},
		"only the closer":      {invoke + "\n</｜DSML｜tool_calls>", ls},
		"no arguments":         {`<｜DSML｜invoke name="bash"/>`, "bash{}"},
		"typed values": {parameters(`<｜DSML｜parameter name="a" string="false"> [1, true] </｜DSML｜parameter><｜DSML｜parameter string='true' name='b'>2</｜DSML｜parameter>` +
			`<｜DSML｜parameter name="c" string="false">a && b</｜DSML｜parameter>`), `bash{"a":[1, true],"b":"2","c":"a && b"}`},
		"GLM after a full stop":        {"Let me look.<tool_call>bash<arg_key>command</arg_key><arg_value>[1]</arg_value><arg_key>n</arg_key><arg_value>2</arg_value></tool_call>", `bash{"command":"[1]","n":2}`},
		"GLM in a sentence":            {"GLM writes " + forms["GLM"], ""},
		"MiniMax with only its closer": {strings.TrimPrefix(forms["MiniMax"], "<minimax:tool_call>"), ls},
		"an unknown tool":              {strings.Replace(dsml, invoke, invoke+strings.Replace(invoke, "bash", "rm", 1), 1), ""},
		"an unclosed value":            {parameters(`<｜DSML｜parameter name="a">rm -r x<｜DSML｜parameter name="b">y</｜DSML｜parameter>`), ""},
		"a broken sibling":             {strings.Replace(dsml, invoke, invoke+"oops"+invoke, 1), ""},
		"prose in the middle":          {strings.Replace(dsml, invoke, "and then\n"+invoke, 1), ""},
		"plain JSON":                   {`{"name":"bash","arguments":{"command":"ls"}}`, ""},
		"a tag in a sentence":          {"Qwen writes " + hermes, ""},
	} {
		if _, got := recovered(test.text); got != test.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestValuesArriveByteForByte(t *testing.T) {
	flag.Set("rapid.seed", "1")
	values := rapid.StringMatching("([a-z汉 \n<>&\"'\\\\{}]|```|</tool_call>)*")
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.StringMatching("[a-z_]{1,9}"), values).Draw(t, "arguments")
		text := `<｜DSML｜invoke name="bash">`
		for name, value := range want {
			text += `<｜DSML｜parameter name="` + name + `" string="true">` + value + "</｜DSML｜parameter>\n"
		}
		_, calls := Recover(text+"</｜DSML｜invoke>"+dsml, bash)
		var got map[string]string
		if len(calls) != 2 || calls[0].ID == calls[1].ID || json.Unmarshal([]byte(calls[0].Arguments), &got) != nil || !maps.Equal(got, want) {
			t.Fatalf("got %+v", calls)
		}
	})
}

func FuzzRecover(f *testing.F) {
	for _, markup := range forms {
		f.Add("So \"x\" `y`\n" + markup)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rest, calls := Recover(text, bash)
		if (calls == nil) != (rest == text) {
			t.Errorf("rest %q with %d calls", rest, len(calls))
		}
		for _, call := range calls {
			if !json.Valid([]byte(call.Arguments)) || call.Arguments[0] != '{' || call.Name != "bash" {
				t.Errorf("got %+v", call)
			}
		}
		if _, calls := Recover(strings.Repeat("~", len(text)+3)+"\n"+text, bash); calls != nil {
			t.Errorf("from a fence: %+v", calls)
		}
	})
}

func BenchmarkAMegabyteOf(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "It's \"a\" `b` < c.\n", "brackets": "<", "openers": "<｜DSML｜tool_calls>", "half tags": `<｜DSML｜invoke name="`,
		"spaced": "<" + strings.Repeat(" ", 1000), "calls": dsml, "tagged": "\n<tool_call>",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit)) + dsml
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Recover(text, bash)
			}
		})
	}
}

func TestAScreenShowsNoMarkupHoweverItIsCut(t *testing.T) {
	for name, markup := range forms {
		for size := 1; size < 9; size++ {
			var screen Screen
			shown := ""
			for piece := range slices.Chunk([]byte("So a < b [c].\n"+markup), size) {
				shown += screen.Pass(string(piece))
			}
			if shown != "So a < b [c].\n" {
				t.Errorf("%s in pieces of %d: shown %q", name, size, shown)
			}
		}
	}
}

func TestSplitThought(t *testing.T) {
	for text, want := range map[string]string{
		"Hm, \"so.\n</think>\n\nYes.": "Hm, \"so.|Yes.", "Think.</think>Yes.": "Think.|Yes.", "想一想。</think>好。": "想一想。|好。", "</think>Yes.": "|Yes.",
		"\n<think>a</think>\nb `</think>`": "a|b `</think>`", "ok</think>\n\nYes.": "ok|Yes.", "<thinking>a</thinking>b": "a|b",
		"It ends with `</think>`.": "", "It ends with </think> and a line.": "", "标签</think>结束推理": "", "```\n</think>\n```": "",
		"So:\n\n    </think>": "", "> a.\n> </think>": "", "It writes\n<think>\nthis.\n</think>\nfirst.": "", `It says "Done.</think>"`: "",
	} {
		if thought, answer := SplitThought(text); thought+"|"+answer != cmp.Or(want, "|"+text) {
			t.Errorf("%q: got %q and %q", text, thought, answer)
		}
	}
}
