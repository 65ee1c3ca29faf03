package elision

import (
	"fmt"
	"strings"
	"testing"
)

func functions(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, "def f%d():\n    return %d\n\n", n, n)
	}
	return text.String()
}

func TestPlaceholders(t *testing.T) {
	for _, line := range []string{
		"# ... rest of the file unchanged ...", "// ... existing code ...", "/* Remaining methods stay the same */", "<!-- rest of the document -->",
		"{/* … */}", "-- (other queries omitted for brevity)", "[Rest of file unchanged]", "The rest of the file remains the same.", "// keep existing code",
		"class A { /* unchanged */ }", "# 其余代码保持不变", "// ……此处省略……", "# 以下は変更なし", "// 나머지 코드는 동일", "# остальной код без изменений",
		"# Rest der Datei bleibt unverändert", "// le reste du fichier est inchangé", "// resto del código", "# ... loput ennallaan",
	} {
		for name, after := range map[string]string{
			"end":          functions(0, 1) + line,
			"start":        line + "\n" + functions(38, 40),
			"while adding": functions(0, 10) + line + "\n" + functions(14, 90),
		} {
			if p, _ := Find(functions(0, 40), after); !p.Sure || p.Line != line {
				t.Errorf("%s, at the %s: %+v", line, name, p)
			}
		}
	}
}

func TestWhatIsOnlySuspectOrMeant(t *testing.T) {
	long := functions(0, 40)
	for _, c := range []struct {
		before, after string
		suspect       bool
	}{
		{long, functions(0, 1) + "# loput tiedostosta pysyy ennallaan", true},
		{long, functions(0, 1) + "...", true},
		{"a()\n", "// ... existing code ...\na()\nb()\n", true},
		{long, functions(0, 1), false},
		{long, "# A new start.\n" + functions(50, 55), false},
		{long, `print("the rest of the file is unchanged")`, false},
		{long, "f(\n...args,\n[...rest]\n)\nx\ny", false},
		{long + "# ... and so on\n", functions(0, 1) + "# ... and so on\n", false},
		{long, long + "# Loading...\nload()\n", false},
	} {
		if p, suspect := Find(c.before, c.after); p.Sure || suspect != c.suspect {
			t.Errorf("%.80q: %+v, %v", c.after, p, suspect)
		}
	}
}
