package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// shown writes commands with | between them, and ? for what is unknown.
func shown(commands []Command) string {
	var lines []string
	for _, c := range commands {
		lines = append(lines, strings.Join(c, " "))
	}
	return strings.ReplaceAll(strings.Join(lines, " | "), Unknown, "?")
}

func TestWhatRuns(t *testing.T) {
	for text, want := range map[string]string{
		"a 1 && b; c | d &":                 "a 1 | b | c | d",
		"a $(b) <(c) $X $((1+1)) {x,y}":     "a ? /dev/fd/? ? ? x y | b | c",
		"P=py; $P t":                        "py t",
		"P=py; P=rm; $P t":                  "? t",
		"sudo -Eu root A=1 b":               "sudo -Eu root A=1 b | b",
		"timeout -s KILL 5 b":               "timeout -s KILL 5 b | b",
		"trap 'A=1 b' EXIT; watch 'c -x=1'": "trap A=1 b EXIT | b | watch c -x=1 | c -x=1",
		"xargs -n 1 b":                      "xargs -n 1 b | b ?",
		`find . -exec b {} \; -ok c +`:      "find . -exec b {} ; -ok c + | b {} | c",
		"bash -eo pipefail -c 'b; c'":       "bash -eo pipefail -c b; c | b | c",
		"echo b | sh":                       "echo b | sh | b",
		"a | sh":                            "a | sh | ?",
		"sh <<'E'\nb '$X'\nE":               "sh | b $X",
		"sh build.sh; command -v b":         "sh build.sh | command -v b",
		"trap b EXIT; alias x=c; su -c d":   "trap b EXIT | b | alias x=c | c | su -c d | d",
		"a\nif $X":                          "? | a",
	} {
		if got := shown(Parse(text).Runs); got != want {
			t.Errorf("%q runs %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAScriptWithNothingToHideIsPlain(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"A=1 a | b 2>&1", "(a; b) >/dev/null", "a $(b) <<<c"},
		false: {"", "a >f", "a <f", "PATH=.; a", "a() { b; }; a", "export A=1", "a ${X:=1}", "for x in 1; do a; done", "a '"},
	} {
		for _, text := range texts {
			if got := Parse(text).Every(func(Command) bool { return true }); got != want {
				t.Errorf("%q: plain is %v", text, got)
			}
		}
	}
}

func TestWhatAScriptNames(t *testing.T) {
	s := Parse(`for f in a "b c"; do A=1 /bin/Tool.EXE <in >>~/out 2>&1; done`)
	if shown(s.Written) != "A=1 /bin/Tool.EXE" || s.Runs[0].Program() != "tool" || !slices.Equal(s.Items, []string{"a", "b c"}) ||
		!slices.Equal(s.Files, []File{{"in", false}, {"~/out", true}}) {
		t.Errorf("got %+v", s)
	}
}

func TestPastALimitTheRestIsUnknown(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("env ", maxDepth+1) + "b",
		strings.Repeat("$(", maxBrackets+1) + "b",
		"$X " + strings.Repeat("a", maxLength),
		"b {1..999999}",
	} {
		if runs := Parse(text).Runs; len(runs) == 0 || runs[len(runs)-1].Known() || len(runs[len(runs)-1]) > maxFields+2 {
			t.Errorf("%.20q runs %.200s", text, shown(runs))
		}
	}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// However a command is quoted and wrapped, its words are those that bash passes on.
func TestBashRunsWhatWasForeseen(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "probe"), []byte("#!/bin/sh\nprintf '%s\\0' probe \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	quotings := []func(string) string{
		quote,
		func(word string) string {
			return `"` + strings.NewReplacer(`"`, `\"`, `$`, `\$`, `\`, `\\`).Replace(word) + `"`
		},
		func(word string) string { return `\` + strings.Join(strings.Split(word, ""), `\`) },
		func(word string) string { return "$'" + strings.ReplaceAll(fmt.Sprintf(" % x", word), " ", `\x`) + "'" },
	}
	wrappers := []string{"( %s )", "{ %s; }", "true && %s", "if true; then %s; fi", "for i in 1; do %s; done", "f() { %s; }; f"}
	launchers := []string{"eval %s", "bash -ec %s", "env A=1 nice -n 1 bash -c %s", "bash <<<%s", "( trap %s EXIT )"}
	rapid.Check(t, func(t *rapid.T) {
		var parts []string
		for _, word := range append([]string{"probe"}, rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(`a中 '"\$*;|#~{,}(`)), 1, 4, -1), 0, 3).Draw(t, "words")...) {
			parts = append(parts, quotings[rapid.IntRange(0, len(quotings)-1).Draw(t, "quoting")](word))
		}
		text := strings.Join(parts, " ")
		for _, form := range rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Concat(wrappers, launchers)), 0, 3, rapid.ID).Draw(t, "forms") {
			if slices.Contains(launchers, form) {
				text = quote(text)
			}
			text = fmt.Sprintf(form, text)
		}
		cmd := exec.Command(bash, "-c", text)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
		out, err := cmd.Output()
		ran := Command(strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"))
		if runs := Parse(text).Runs; err != nil || !slices.ContainsFunc(runs, func(c Command) bool { return slices.Equal(c, ran) }) {
			t.Fatalf("%s ran %q, %v; foreseen were %q", text, ran, err, runs)
		}
	})
}

func TestAnyTextCanBeRead(t *testing.T) {
	tokens := strings.Fields(`a sh -c env -S eval find -exec xargs sudo -u - -- A= $A ${ } $( ) ' " \ ; | & < > << <<< { for in do done`)
	rapid.Check(t, func(t *rapid.T) {
		s := Parse(strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(tokens, "\n", "''")), 0, 12).Draw(t, "tokens"), " "))
		if slices.ContainsFunc(slices.Concat(s.Runs, s.Written), func(c Command) bool { return len(c) == 0 }) || s.Plain && (s.Unread != "" || len(s.Files) > 0) {
			t.Fatalf("got %+v", s)
		}
	})
}
