package browser

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/tools/sandbox"
)

func TestAddressesAsModelsWriteThem(t *testing.T) {
	b := &sandbox.Boundary{Workspace: t.TempDir()}
	os.Mkdir(b.Workspace+"/site", 0o755)
	for _, name := range []string{"site/index.html", "100% a.html"} {
		os.WriteFile(b.Workspace+"/"+name, nil, 0o644)
	}
	for text, want := range map[string]string{
		"localhost:3000/a?b":     "http://localhost:3000/a?b",
		"127.0.0.1:8000":         "http://127.0.0.1:8000",
		"localhost":              "http://localhost",
		"example.test/docs":      "https://example.test/docs",
		"site/":                  "http://workspace.localhost/site/index.html",
		"./site/index.html?a#b":  "http://workspace.localhost/site/index.html?a#b",
		"100% a.html":            "http://workspace.localhost/100%25%20a.html",
		"dist/index.html":        "does not exist",
		"javascript:alert(1)":    "neither",
		"view-source:file:///x":  "neither",
		"data:text/html,<p>Hi":   "neither",
		"http://localhost:99999": "not a port",
	} {
		got := ""
		if to, err := locate(b, text); err != nil {
			got = err.Error()
		} else {
			got = to.url.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAnyCharacterIsAKeyAfterAnyModifiers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key, chord, bits := string(rapid.Rune().Draw(t, "key")), "", 0
		for _, held := range rapid.SliceOf(rapid.SampledFrom(modifiers)).Draw(t, "held") {
			chord, bits = chord+strings.ToLower(held.alias)+"+", bits|held.number
		}
		if e, err := parseKey(chord + key); err != nil || e.Key != key || e.Modifiers != bits || (e.Text == "") != (bits&^shift != 0) {
			t.Fatalf("%q: got %+v, %v", chord+key, e, err)
		}
	})
}
