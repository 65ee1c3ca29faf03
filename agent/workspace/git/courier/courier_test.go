package courier

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[Address]string{
		"https://me:pw@Forge.test/a.git": "https://Forge.test/a.git at forge.test:443",
		"https://token@forge.test:8/a":   "https://forge.test:8/a at forge.test:8",
		"ssh://git:pw@forge.test:2/a":    "ssh://git@forge.test:2/a at forge.test:2",
		"git@forge.test:a/b.git":         "git@forge.test:a/b.git at forge.test:22",
		"git@[2001:db8::1]:a":            "git@[2001:db8::1]:a at [2001:db8::1]:22",
		"file:///srv/a%20b":              "in /srv/a b",
		"../a:b":                         "in ../a:b",
		"ext::true":                      "",
		"-oProxyCommand=true:a":          "",
	} {
		got := ""
		if path, local := address.Path(); local {
			got = "in " + path
		} else if to, ok := address.Endpoint(); ok {
			got = address.String() + " at " + to.String()
		}
		if got != want {
			t.Errorf("%s is %q, want %q", string(address), got, want)
		}
	}
}

func TestNoAddressIsBothLocalAndFarOrShowsItsPassword(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"https://", "ssh://", "file://", "h", "@", ":", "::", "/", "[", "]", "-", "%", "2"}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		rest := strings.Join(parts.Draw(t, "parts"), "")
		_, local := Address(rest).Path()
		if _, far := Address(rest).URL(); local && far {
			t.Fatal("it is both")
		}
		if shown := Address("https://me:hush@host/" + rest).String(); strings.Contains(shown, "hush") {
			t.Fatal(shown)
		}
	})
}

func TestATailIsTheSameHoweverItArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "1%\r", "\r", "\n", "\r\n"})).Draw(t, "pieces")
		var whole, parted Tail
		whole.Write([]byte(strings.Join(pieces, "")))
		for _, piece := range pieces {
			parted.Write([]byte(piece))
		}
		if whole.String() != parted.String() || strings.Contains(whole.String(), "\r") {
			t.Fatalf("%q and %q", whole.String(), parted.String())
		}
	})
}
