package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPreviewSettings(t *testing.T) {
	for line, want := range map[string]string{
		`preview_domain = "*.Apps.example.com"`: "apps.example.com", `preview_domain = "https://example.com"`: "without scheme",
		`preview_ports = [8443, 8443]`: "each port once", `preview_ports = [443]`: "cannot have 443", `preview_ports = ["x"]`: "whole numbers",
	} {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, UserFile), []byte("[serve]\n"+line), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(Options{Home: home}); err != nil && !strings.Contains(err.Error(), want) || err == nil && c.Serve.PreviewDomain != want {
			t.Errorf("%s: %v, want %q", line, err, want)
		}
	}
}
