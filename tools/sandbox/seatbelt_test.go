//go:build unix

package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltProfile(t *testing.T) {
	const ws = `/w/a") (allow default) ("`
	l := &layout{of: &Boundary{}, fixed: []fixture{{path: ws + "/.git/commondir"}}}
	for _, r := range []rule{{path: "/h/c/tmp", access: writable}, {path: ws + "/.git/hooks", access: protected}, {path: "/h", access: hidden}, {path: ws, access: writable}} {
		l.add(r)
	}
	args := l.seatbeltArgs(loopbackView{}, "t")
	profile := strings.ReplaceAll(args[len(args)-1], `(with message "t")`, "TAG")
	if strings.Contains(profile, "allow default") || strings.Contains(profile, "remote ip") || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Fatalf("bad profile:\n%s", profile)
	}
	rules := strings.TrimPrefix(profile, seatbeltBase)
	for pair := range slices.Chunk(args[:len(args)-2], 2) {
		name, path, _ := strings.Cut(pair[1], "=")
		rules = strings.ReplaceAll(rules, `(param "`+name+`")`, strings.Replace(path, ws, "WS", 1))
	}
	const want = `(deny file-read* file-write* file-link network-outbound (subpath /h) TAG)
(allow file-read* file-write* file-link network-bind network-inbound network-outbound (subpath /h/c/tmp))
(allow file-read* file-write* file-link network-bind network-inbound network-outbound (subpath WS))
(deny file-write* file-link (subpath WS/.git/hooks) TAG)
(deny file-write* (literal WS/.git/commondir))
(deny file-write-unlink (literal WS/.git))
(allow file-read-metadata (literal /h/c))
(allow file-read-metadata (literal /h))
`
	if rules != want {
		t.Errorf("got:\n%s", rules)
	}
	args = l.seatbeltArgs(loopbackView{proxy: 1, open: true, closed: []uint16{5432}}, "t")
	var remotes []string
	for line := range strings.Lines(args[len(args)-1]) {
		if fields := strings.Fields(line); strings.Contains(line, "remote ip") {
			remotes = append(remotes, strings.Trim(fields[0]+" "+fields[4], "()"))
		}
	}
	if want := []string{`allow "localhost:*"`, `deny "localhost:5432"`, `allow "localhost:1"`}; !slices.Equal(remotes, want) {
		t.Errorf("got %q", remotes)
	}
}

func TestSeatbeltViolationsBecomeDenials(t *testing.T) {
	outside := realPath(t.TempDir())
	c := &Cmd{layout: &layout{of: &Boundary{}}}
	for _, message := range []string{"file-write-create " + outside + "/a b", "file-read-data /etc/passwd", "network-outbound remote:*:22", "file-write-create /no/folder/a"} {
		v := parseViolation([]byte(`{"eventMessage":"Sandbox: a (b)(12) deny(1) ` + message + `\nt"}`))
		if v.record(c); v.tag != "t" {
			t.Errorf("got %+v", v)
		}
	}
	if got := c.Denials(); len(got) != 2 || !strings.Contains(got[0].What.String(), outside+"/a b") || !strings.Contains(got[1].What.String(), "port 22") {
		t.Errorf("got %v", got)
	}
}
