package memo

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAnotherReleasesMemoIsNotThereUntilItIsSavedAnew(t *testing.T) {
	type narrow struct{ Title string }
	type wide struct {
		Title string
		Turns int
	}
	path := filepath.Join(t.TempDir(), "memo")
	Save(path, 2, []narrow{{"a"}})
	for _, version := range []int{1, 3, 22} {
		if _, ok := Load[narrow](path, version); ok {
			t.Errorf("version %d took the memo of version 2", version)
		}
	}
	if _, ok := Load[wide](path, 2); ok {
		t.Error("a memo with other fields was taken")
	}
	want := []wide{{"a", 1}}
	Save(path, 1, want)
	if got, ok := Load[wide](path, 1); !ok || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, ok)
	}
}
