package pathglob

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Commands get their mounts from Expand and file tools their answers from Match.
func TestExpandFindsJustWhatMatches(t *testing.T) {
	root := filepath.Join(t.TempDir(), "[ws]")
	var paths []string
	for _, dir := range []string{"", "a", "a/a", "a/b", "b", "b/x.d"} {
		os.MkdirAll(filepath.Join(root, dir), 0o777)
		for _, name := range []string{"x.pem", "y"} {
			paths = append(paths, filepath.Join(root, dir, name))
			os.WriteFile(paths[len(paths)-1], nil, 0o666)
		}
	}
	var lister Lister
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*", "**", "*.pem", "x.*", "?", "[!a]", "{a,b}", "{a/b,y}", "y"}), 1, 3).Draw(t, "parts")
		p := Split(filepath.Join(root, filepath.Join(parts...)), root)
		if p.Glob == "" {
			return
		}
		found, err := lister.Expand(p)
		for _, path := range paths {
			covered := slices.ContainsFunc(found, func(f string) bool { return f == path || strings.HasPrefix(path, f+string(filepath.Separator)) })
			if err != nil || covered != (p.Match(path) != "") {
				t.Fatalf("%+v finds %v (%v), and matches %q of %s", p, found, err, p.Match(path), path)
			}
		}
	})
}
