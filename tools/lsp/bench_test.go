package lsp

import (
	"testing"
	"time"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

func BenchmarkAStepWithoutAServer(b *testing.B) {
	b.Setenv("PATH", "")
	b.Setenv("HOME", b.TempDir())
	p := Project{Boundary: &sandbox.Boundary{Workspace: b.TempDir()}}
	w := NewServers(time.Hour).Watch(b.Context(), func() Project { return p }, nil)
	for b.Loop() {
		w.Edited(tools.Edit{Path: p.Boundary.Workspace + "/main.go"})
		w.News(b.Context())
	}
}
