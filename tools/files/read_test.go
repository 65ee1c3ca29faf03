package files

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"reasonix/tools"
)

func TestRead(t *testing.T) {
	r := newRig(t, map[string]string{"a": "\ufeffone\r\ntwo\nthree", "empty": "", "gbk": "# \xbc\xc6\xcb\xe3\n", "bin": "\x7fELF\x00\x01", "dir/x": ""})
	r.gives("read_file", args{"path": "a"}, "1\tone\n2\ttwo\n3\tthree\n")
	if want := (tools.Action{Tool: "read_file", Effect: tools.EffectRead, Target: r.path("a"), ReadOnly: true}); !reflect.DeepEqual(r.actions[0], want) || r.call.Detail.Count != 3 || r.call.Detail.Path != "a" {
		t.Errorf("asked %+v, reported %+v", r.actions, r.call.Detail)
	}
	r.gives("read_file", args{"path": r.path("a"), "offset": 2, "limit": 1}, "2\ttwo\n[Lines 2-2 of 3. Continue with offset=3.]")
	r.gives("read_file", args{"path": "empty"}, "[The file is empty.]")
	contains(t, r.ok("read_file", args{"path": "gbk"}), "1\t# 计算\n[Not UTF-8; read as gbk")
	contains(t, r.ok("read_file", args{"path": "bin"}), "binary", "6 bytes")
	r.fails("read_file", args{"path": "a", "offset": 4}, "past the end", "3 lines")
	r.fails("read_file", args{"path": "dir"}, "folder", "ls")
	r.fails("read_file", args{"path": "a/b"}, "a/b: not a directory")
	r.fails("read_file", args{}, `"path" is required`)
}

func TestReadImage(t *testing.T) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	r := newRig(t, map[string]string{"shot": picture.String(), "huge.png": picture.String() + strings.Repeat("x", 20<<20)})
	r.ok("read_file", args{"path": "shot"})
	if images := r.call.Images; len(images) != 1 || images[0].MediaType != "image/png" || !bytes.Equal(images[0].Data, picture.Bytes()) {
		t.Errorf("images: %v", images)
	}
	r.fails("read_file", args{"path": "huge.png"}, "smaller copy")
}

func TestMediumFileComesWhole(t *testing.T) {
	r := newRig(t, map[string]string{"f": strings.Repeat(strings.Repeat("x", 71)+"\n", 400)})
	if out := r.ok("read_file", args{"path": "f"}); r.call.Detail.Count != 400 || strings.Contains(out, "Continue") {
		t.Errorf("got %d lines", r.call.Detail.Count)
	}
}

// Following the notes in the results shows every character once, and only then
// may the file be replaced.
func TestPagingShowsEverything(t *testing.T) {
	var content strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&content, "第%d行 of the file\n", i)
		if i%2500 == 7 {
			content.WriteString(strings.Repeat("长 line ", 30_000) + "\n")
		}
	}
	r := newRig(t, map[string]string{"f": content.String()})
	note := regexp.MustCompile(`(?:… \[line continues at|\[Lines [^\]]* Continue with) offset=(\d+)(?: column=(\d+))?`)
	numbers := regexp.MustCompile(`(?m)^\d+\t`)
	var got strings.Builder
	for next := (args{"path": "f"}); ; {
		r.fails("write_file", args{"path": "f", "content": ""}, "nothing was changed")
		page := r.ok("read_file", next)
		m := note.FindStringSubmatch(page)
		if m == nil {
			got.WriteString(numbers.ReplaceAllString(page, ""))
			break
		}
		got.WriteString(numbers.ReplaceAllString(page[:strings.Index(page, m[0])], ""))
		next["offset"], _ = strconv.Atoi(m[1])
		next["column"], _ = strconv.Atoi(m[2])
	}
	if got.String() != content.String() {
		t.Errorf("the pages hold %d bytes of %d", got.Len(), content.Len())
	}
	r.ok("write_file", args{"path": "f", "content": ""})
}

func TestHugeFileCostsNoMemory(t *testing.T) {
	r := newRig(t, map[string]string{"f": "top\n" + strings.Repeat("x", 80<<20) + "needle\n\nend\n"})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	contains(t, r.ok("read_file", args{"path": "f", "limit": 1}), "1\ttop\n", "a file of 80 MB")
	r.gives("read_file", args{"path": "f", "offset": 4}, "4\tend\n")
	contains(t, r.ok("grep", args{"pattern": "needle"}), "f:2:…x", "xneedle")
	r.fails("edit_file", args{"path": "f", "old_string": "top", "new_string": ""}, "too large")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 30<<20 {
		t.Errorf("allocated %d MB", used>>20)
	}
}

func TestMissingPathSuggests(t *testing.T) {
	r := newRig(t, map[string]string{"src/config.go": "", "src/app.tsx": "", "docs/deep/README.md": "", "hidden/key.pem": "", "a.secret": ""})
	for missing, near := range map[string]string{
		"src/confgi.go": "src/config.go", "config.go": "src/config.go", "scr/config.go": "src/config.go",
		"src/app.js": "src/app.tsx", "readme.md": "docs/deep/README.md", "doc": "docs/",
	} {
		r.fails("read_file", args{"path": missing}, missing+" does not exist; did you mean "+near)
	}
	r.fails("edit_file", args{"path": "config.go", "old_string": "a", "new_string": "b"}, "src/config.go")
	for _, missing := range []string{"key.pem", "b.secret", "unrelated.txt"} {
		if got := r.fails("read_file", args{"path": missing}); got != missing+" does not exist" {
			t.Error(got)
		}
	}
}

func TestEveryToolObeysBoundaryAndRefusal(t *testing.T) {
	r := newRig(t, map[string]string{"hidden/key": "private", "open/f": "private"})
	must(t, os.Symlink("hidden", r.path("door")))
	r.ok("read_file", args{"path": "open/f"})
	for _, tool := range tools.Builtins() {
		a := args{"path": "door/key", "pattern": "private", "content": "x", "old_string": "private", "new_string": "x"}
		maps.DeleteFunc(a, func(name string, _ any) bool { return !strings.Contains(string(tool.Schema()), `"`+name+`"`) })
		r.authorize = nil
		r.fails(tool.Name(), a, "out of reach")
		a["path"], r.authorize = "open/f", func(tools.Action) error { return errors.New("the user said no") }
		r.fails(tool.Name(), a, "the user said no")
		if !tools.Guarded(tool) {
			t.Errorf("%s is not guarded", tool.Name())
		}
	}
	r.holds("hidden/key", "private")
	r.holds("open/f", "private")
}
