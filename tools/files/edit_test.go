package files

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"reasonix/tools"
)

func edit(old, new string) args { return args{"path": "f", "old_string": old, "new_string": new} }

func TestEditKeepsEveryOtherByte(t *testing.T) {
	for name, c := range map[string]struct{ before, old, new, after string }{
		"CRLF and BOM":        {"\ufeffa\r\nb\r\nc\r\n", "a\nb", "a\nnew\nb", "\ufeffa\r\nnew\r\nb\r\nc\r\n"},
		"CRLF given":          {"a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"},
		"mixed ends":          {"a\r\nb\nc\r\nd\ne\r\n", "a\nb\nc\nd\ne", "A\nb\nc\nd\nE\nF", "A\r\nb\nc\r\nd\nE\r\nF\r\n"},
		"mixed, all changed":  {"a\r\nb\nc\r\n", "a\nb\nc", "A\nB\nC", "A\r\nB\nC\r\n"},
		"no final newline":    {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"deleted line":        {"a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"},
		"lone CR":             {"a\rb\n", "b", "c", "a\rc\n"},
		"GBK":                 {"# \xbc\xc6\xcb\xe3\nx = 1\n", "# 计算", "// 计算", "// \xbc\xc6\xcb\xe3\nx = 1\n"},
		"GBK trailing letter": {"\xbc\xc6\xcb\xe3\x81A A\n", "A", "B", "\xbc\xc6\xcb\xe3\x81A B\n"},
		"UTF-16":              {"\xff\xfea\x00\r\x00\n\x00", "a", "汉\nb", "\xff\xfe\x49\x6c\r\x00\n\x00b\x00\r\x00\n\x00"},
		"Latin-1":             {"caf\xe9 1\n", "café 1", "thé 1", "th\xe9 1\n"},
		"stray byte":          {"汉字汉字 \xff 1\n", "\ufffd 1", "\ufffd 2", "汉字汉字 \xff 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, map[string]string{"f": c.before})
			r.ok("edit_file", edit(c.old, c.new))
			r.holds("f", c.after)
		})
	}
}

func TestEditMatchesReplaceAndItsDiff(t *testing.T) {
	r := newRig(t, nil)
	text := func(least, most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune("a汉\n")), least, most, -1)
	}
	rapid.Check(t, func(rt *rapid.T) {
		before, old, new := "x\n"+text(0, 150).Draw(rt, "text"), text(1, 3).Draw(rt, "old"), text(0, 5).Draw(rt, "new")
		r.put("f", strings.ReplaceAll(before, "\n", "\r\n"))
		_, err := r.run("edit_file", args{"path": "f", "old_string": old, "new_string": new, "replace_all": true})
		after := strings.ReplaceAll(before, old, new)
		got, _ := os.ReadFile(r.path("f"))
		if string(got) != strings.ReplaceAll(after, "\n", "\r\n") || (err == nil) != (after != before) {
			rt.Fatalf("got %q, %v", got, err)
		}
		d := r.call.Detail
		if lines := func(s string) int { return len(strings.SplitAfter(strings.TrimSuffix(s, "\n"), "\n")) }; d.Added-d.Removed != lines(after)-lines(before) {
			rt.Fatalf("+%d -%d for\n%s", d.Added, d.Removed, d.Diff)
		}
	})
}

func TestEditReportsItsChange(t *testing.T) {
	r := newRig(t, map[string]string{"f": "a\n-- b\nc\n"})
	r.gives("edit_file", edit("-- b", "++ b\nd"), "Edited f at line 2 (+2 -1).")
	want := tools.Action{Tool: "edit_file", Effect: tools.EffectWrite, Target: r.path("f"), Diff: udiff.Unified("a/f", "b/f", "a\n-- b\nc\n", "a\n++ b\nd\nc\n")}
	if !reflect.DeepEqual(r.actions[0], want) || r.call.Detail.Diff != want.Diff {
		t.Errorf("asked %+v", r.actions)
	}
	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "func f%d() {\n\told()\n}\n", i)
	}
	r.put("f", many.String())
	contains(t, r.ok("edit_file", args{"path": "f", "old_string": "old", "new_string": "new", "replace_all": true}), "300 replacements (+300 -300)")
}

func TestFailedEditChangesNothing(t *testing.T) {
	code := "func a() {\n\treturn total + 1\n}\n\nfunc b() {\n\tlog(\"starting the server\")\n\treturn total + 1\n}\naaa\n"
	long := strings.Repeat("var v=0;", 20_000) + "callTheServer(1,2);" + strings.Repeat("var w=0;", 5000)
	for _, c := range []struct {
		file string
		args args
		says []string
	}{
		{code, edit("return total + 1", "x"), []string{"2 times", "lines 2, 7", "replace_all"}},
		{code, edit("aa", "x"), []string{"2 times", "line 9"}},
		{code, edit("func b() {\n    log(\"starting the server\")", "x"), []string{"Only whitespace", "at line 6", "5\tfunc b() {\n6\t\tlog("}},
		{code, edit(`log("starting a server")`, "x"), []string{"6\t\tlog(\"starting the server\")"}},
		{code, edit("5\tfunc b() {", "x"), []string{"nearest", "5\tfunc b() {"}},
		{code, edit(`log("booting")`, `log("starting the server")`), []string{"already at line 6"}},
		{code, edit("ZZZZ", "x"), []string{"Nothing in it is close"}},
		{"", edit("\n", "x"), []string{"not in f"}},
		{long, edit("callTheServer(1, 2)", "x"), []string{"callTheServer(1,2)"}},
		{code, args{"path": "f", "old_string": "aaa"}, []string{`"new_string" is required`}},
		{code, args{"path": "f", "old_string": "aaa", "new_string": nil}, []string{"new_string must be a string"}},
		{code, edit("", "x"), []string{`"old_string" is required`}},
		{code, edit("aaa", "aaa"), []string{"the same"}},
		{"# \xbc\xc6\xcb\xe3\n", edit("计算", "😀"), []string{"gbk is only a guess", "encoding="}},
		{"caf\xe9 tea\n", edit("tea", "thé"), []string{"windows-1252 is only a guess"}},
		{"汉字 a \xff b\n", edit("a \ufffd b", "x \ufffd y"), []string{"some of its bytes are not utf-8"}},
		{"a\x00\x01", edit("a", "b"), []string{"not a text file"}},
	} {
		r := newRig(t, map[string]string{"f": c.file})
		if got := r.fails("edit_file", c.args, c.says...); len(got) > 2000 {
			t.Errorf("the message has %d bytes", len(got))
		}
		r.holds("f", c.file)
	}
}

func TestEditDoesNotRevealAConcealedFile(t *testing.T) {
	r := newRig(t, map[string]string{"a.secret": "password=quince\n"})
	if got := r.fails("edit_file", args{"path": "a.secret", "old_string": "password=x", "new_string": ""}, "read it first"); strings.Contains(got, "quince") {
		t.Error(got)
	}
}

func TestWriteNeedsToHaveSeenTheFile(t *testing.T) {
	r := newRig(t, map[string]string{"f": "one\ntwo\n"})
	write := args{"path": "f", "content": "mine\n"}
	r.fails("write_file", write, "read it first")
	r.ok("edit_file", edit("one", "1"))
	r.fails("write_file", write, "read it first")
	r.ok("read_file", args{"path": "f", "limit": 1})
	r.fails("write_file", write, "only part", "offset=2")
	r.ok("read_file", args{"path": "f", "offset": 2})
	r.put("f", "1\nthe user's\n")
	r.ok("edit_file", edit("1", "uno"))
	r.fails("write_file", write, "has changed")
	r.holds("f", "uno\nthe user's\n")

	r.ok("read_file", args{"path": "f"})
	r.ok("read_file", args{"path": "f", "limit": 1})
	r.ok("edit_file", edit("uno", "eins"))
	r.gives("write_file", write, "Wrote f (+1 -2).")
	r.gives("write_file", write, "f already has this content.")
	r.fails("write_file", args{"path": "f"}, `"content" is required`)
	r.holds("f", "mine\n")
}

func TestWrite(t *testing.T) {
	r := newRig(t, map[string]string{"f": "\xff\xfea\x00\r\x00\n\x00", ".git/config": ""})
	r.gives("write_file", args{"path": "new/deep/f", "content": "a\r\nb"}, "Created new/deep/f (+2 -0).")
	r.holds("new/deep/f", "a\r\nb")
	if !r.call.Detail.Created || r.actions[0].Crosses {
		t.Errorf("asked %+v, reported %+v", r.actions, r.call.Detail)
	}
	r.gives("write_file", args{"path": "empty", "content": ""}, "Created empty (+0 -0).")
	r.ok("read_file", args{"path": "f"})
	r.ok("write_file", args{"path": "f", "content": "b\n"})
	r.holds("f", "\xff\xfeb\x00\r\x00\n\x00")
	r.fails("write_file", args{"path": "new", "content": ""}, "folder")
	r.fails("write_file", args{"path": "other/", "content": ""}, "folder")
	r.fails("write_file", args{"path": ".git/hooks/pre-commit", "content": "x"}, "git hooks")
}

func TestCrossingTheBoundaryAsks(t *testing.T) {
	r := newRig(t, nil)
	must(t, os.Symlink(r.outside, r.path("door")))
	r.authorize = func(a tools.Action) error { return fmt.Errorf("%t %s %s", a.Crosses, a.Target, a.Why) }
	r.fails("write_file", args{"path": "door/sub/f", "content": "x"}, "true "+r.path("../outside/sub/f"), "is outside")
	if made, _ := os.ReadDir(r.outside); len(made) > 0 {
		t.Errorf("a refused write made %v", made)
	}
	r.authorize = nil
	r.ok("write_file", args{"path": "door/sub/f", "content": "x"})
	r.holds("../outside/sub/f", "x")
}

func TestChangeDuringApprovalSurvives(t *testing.T) {
	r := newRig(t, map[string]string{"f": "one\n"})
	r.authorize = func(a tools.Action) error { return os.WriteFile(a.Target, []byte("two\n"), 0o644) }
	r.fails("edit_file", edit("one", "mine"), "in the meantime")
	r.fails("write_file", args{"path": "new", "content": "mine"}, "in the meantime")
	r.holds("f", "two\n")
	r.holds("new", "two\n")
	r.gives("ls", args{"path": "f"}, "f is a file of 4 bytes.")
	r.authorize = nil
	r.gives("ls", args{}, "f\nnew\n")
}
