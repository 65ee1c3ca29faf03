package files

import (
	"strings"
	"testing"
)

func TestAGuessedEncodingIsNamedAndANamedOneRemembered(t *testing.T) {
	// Polish in Windows-1250, which passes for Windows-1252.
	r := newRig(t, map[string]string{"f": "# b\xb3\xb9d odczytu pliku\nn = 1\n"})
	contains(t, r.ok("read_file", args{"path": "f"}), "read as windows-1252")
	contains(t, r.ok("grep", args{"pattern": "pliku"}), "f as windows-1252")
	r.fails("edit_file", args{"path": "f", "old_string": "1", "new_string": "ó"}, "Which encoding")
	r.fails("read_file", args{"path": "f", "encoding": "klingon"}, "not an encoding")
	contains(t, r.ok("read_file", args{"path": "f", "encoding": "UTF-8"}), "Some bytes are not utf-8")
	r.gives("read_file", args{"path": "f", "encoding": "cp1250", "limit": 1}, "1\t# błąd odczytu pliku\n[Lines 1-1 of 2. Continue with offset=2.]")
	r.ok("edit_file", args{"path": "f", "old_string": "1", "new_string": "ż"})
	r.ok("write_file", args{"path": "f", "content": "# błąd odczytu\nn = żę\n"})
	r.holds("f", "# b\xb3\xb9d odczytu\nn = \xbf\xea\n")

	r.put("f", "# błąd\n")
	r.gives("read_file", args{"path": "f"}, "1\t# błąd\n")
	r.ok("write_file", args{"path": "new.bat", "content": "値\r\n", "encoding": "Shift_JIS"})
	r.ok("edit_file", args{"path": "new.bat", "old_string": "値", "new_string": "値\n値"})
	r.holds("new.bat", "\x92\x6c\r\n\x92\x6c\r\n")
}

func TestAPlaceholderNeverReplacesText(t *testing.T) {
	code := "start()\n" + strings.Repeat("work()\n", 30)
	r := newRig(t, map[string]string{"f": code})
	r.ok("read_file", args{"path": "f"})
	r.fails("write_file", args{"path": "f", "content": "begin()\n# rest of the file unchanged\n"}, "placeholder", "30 lines")
	r.fails("edit_file", args{"path": "f", "old_string": code, "new_string": "begin()\n// ...\n"}, "placeholder")
	r.fails("edit_file", args{"path": "f", "old_string": "start()\n// ...\n", "new_string": "x"}, "no wildcard")
	r.holds("f", code)
	contains(t, r.ok("write_file", args{"path": "f", "content": "begin()\n# loput ennallaan\n"}), "30 lines are gone")
}
