package finder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func filesOf(paths ...string) (files []file) {
	for _, path := range paths {
		files = append(files, newFile(path))
	}
	return files
}

func TestTheLikeliestFileComesFirst(t *testing.T) {
	files := filesOf("docs/users/rate_control.md", "app/http/user_controller_test.go", "app/http/user_controller.go", "domain/remains.go",
		"cmd/tool/main.go", "web/NavBar.tsx", "web/nab.ts", "lib/cannibal.go", "文档/使用说明.md", "İİİ/x")
	for query, want := range map[string]string{
		"usrctl": "app/http/user_controller.go", "USER test": "app/http/user_controller_test.go", "main": "cmd/tool/main.go",
		"nb": "web/NavBar.tsx", "tool/m": "cmd/tool/main.go", "./docs/rate": "docs/users/rate_control.md", "使明": "文档/使用说明.md", "İx": "İİİ/x",
	} {
		if got := slices.Collect(ranked(files, query)); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %q, want %s first", query, got, want)
		}
	}
}

func TestAPathMatchesExactlyWhenItHoldsTheLettersInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path, query := rapid.StringMatching(`[abAB说Ⱥ/_]{1,12}`).Draw(t, "path"), rapid.StringMatching(`[abB说ⱥ/]{1,4}`).Draw(t, "query")
		rest, holds := strings.ToLower(path), true
		for _, letter := range strings.ToLower(query) {
			if holds {
				_, rest, holds = strings.Cut(rest, string(letter))
			}
		}
		if found := len(slices.Collect(ranked(filesOf(path), query))) == 1; found != holds {
			t.Fatalf("found is %v", found)
		}
	})
}

func write(t testing.TB, root, path, content string) {
	path = filepath.Join(root, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsIgnoredConcealedOrGoneIsNotFound(t *testing.T) {
	root := t.TempDir()
	for _, path := range []string{"note.txt", "note.log", "note.key", "gone/note.txt", "node_modules/note.js"} {
		write(t, root, path, "")
	}
	write(t, root, ".gitignore", "*.log")
	var f Finder
	conceals := func(path string) bool { return strings.HasSuffix(path, ".key") }
	if got := f.Find(t.Context(), root, "note", 9, conceals); !slices.Equal(got, []string{"note.txt", "gone/note.txt"}) {
		t.Errorf("found %q", got)
	}
	os.RemoveAll(filepath.Join(root, "gone"))
	if got := f.Find(t.Context(), root, "note", 9, conceals); !slices.Equal(got, []string{"note.txt"}) {
		t.Errorf("after the removal, found %q", got)
	}
}

// BenchmarkFindAmong200000Files works on real files, which are read again in the
// background as they are while somebody types.
func BenchmarkFindAmong200000Files(b *testing.B) {
	root := b.TempDir()
	words := strings.Fields("user account order payment session report search cache router storage billing profile widget export import schema client server stream policy")
	kinds := strings.Fields("controller.go service.go model.ts view.tsx test.py handler.rs store.js types.ts readme.md config.yaml")
	for i := range 200_000 {
		write(b, root, fmt.Sprintf("packages/%s%d/src/%s/%s_%s", words[i/4000%20], i/4000, words[i/200%20], words[i/10%20], kinds[i%10]), "")
	}
	find := func(b *testing.B, f *Finder, query string) {
		if len(f.Find(b.Context(), root, query, 20, func(string) bool { return false })) != 20 {
			b.Fatal("too few were found")
		}
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			find(b, &Finder{}, "usrctl")
		}
	})
	var f Finder
	find(b, &f, "a")
	for _, query := range []string{"usrctl", "e", "packagessrc", "cache7/order/view"} {
		b.Run(strings.ReplaceAll(query, "/", "_"), func(b *testing.B) {
			for b.Loop() {
				find(b, &f, query)
			}
		})
	}
}
