package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/notices"
)

func TestAllThatIsLinkedOrEmbeddedHasItsNotice(t *testing.T) {
	want, err := gather()
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.ReplaceAll(notices.Text, "\r\n", "\n"); got != want {
		for line := range strings.Lines(want) {
			if !strings.Contains(got, line) {
				t.Errorf("the notices lack %q", line)
				break
			}
		}
		t.Error("the notices are out of date; run: go generate ./cmd/reasonix/internal/notices")
	}
	for _, work := range []string{"\nGo (", "goldmark", "mousetrap", "vendor/htmx", "codemirror", "lucide", "gitleaks", "catalogue/data", "lexers.zip"} {
		if !strings.Contains(want, work) {
			t.Errorf("%q was not gathered", work)
		}
	}
}

func TestAVendoredAssetWithoutALicenceIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "vendor", "bare-1.0"), 0o700); err != nil {
		t.Fatal(err)
	}
	w := works{}
	if err := w.addEmbedded(dir, "web", []string{"vendor/bare-1.0/bare.js"}); err != nil {
		t.Fatal(err)
	}
	if _, err := w.text(); err == nil || !strings.Contains(err.Error(), "web/vendor/bare-1.0") {
		t.Errorf("got %v", err)
	}
	if w.addEmbedded(dir, "web", []string{"vendor/loose.js"}) == nil {
		t.Error("a loose file passes")
	}
}
