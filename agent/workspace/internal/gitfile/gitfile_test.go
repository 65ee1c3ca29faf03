package gitfile

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "300")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// history has files that git stores as deltas of one another.
const history = `mkdir -p d/e; for i in 1 2 3 4; do seq $i 30000 > a; seq 300 | sed "${i}d" > d/e/b; echo $i > d/文$i; git add .; git commit -qm $i; done; git tag -am v v
`

func open(t *testing.T, dir string, h Hash) *Objects {
	root, err := os.OpenRoot(filepath.Join(dir, ".git", "objects"))
	if err != nil {
		t.Fatal(err)
	}
	objects := &Objects{}
	objects.Add(root, h)
	return objects
}

func TestObjectsAreReadAsGitReadsThem(t *testing.T) {
	for name, c := range map[string]struct{ init, pack string }{
		"loose": {"", ""}, "packed": {"", "git gc -q"}, "SHA-256": {"--object-format=sha256", "git gc -q"},
		"deltas by name": {"", "git -c repack.useDeltaBaseOffset=false repack -qadf"},
		"wide offsets":   {"", "git gc -q; cd .git/objects/pack; rm -f *.idx; git index-pack --index-version=2,100 *.pack"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			sh(t, dir, "git init -q "+c.init+";"+history+c.pack)
			objects := open(t, dir, HashOf(sh(t, dir, "cat .git/config")))
			defer objects.Close()
			var got strings.Builder
			for _, name := range strings.Fields(sh(t, dir, "git cat-file --batch-all-objects --batch-check='%(objectname)'")) {
				object, err := objects.Read(ID(name))
				if err != nil || !objects.Has(ID(name)) {
					t.Fatalf("%s: %v", name, err)
				}
				fmt.Fprintf(&got, "%s %s %d\n%s\n", name, object.Kind, objects.Size(ID(name)), object.Data)
			}
			if got.String() != sh(t, dir, "git cat-file --batch-all-objects --batch") {
				t.Error("git reads them otherwise")
			}
		})
	}
}

func readIndex(t *testing.T, dir string) (Index, error) {
	read := func(name string) (string, error) {
		data, err := os.ReadFile(filepath.Join(dir, ".git", name))
		return string(data), err
	}
	data, _ := read("index")
	return ParseIndex(data, 20, read)
}

func TestAnIndexIsWrittenAsGitReadsIt(t *testing.T) {
	for name, script := range map[string]string{
		"plain": "", "flags": "touch n; git add -N n; git update-index --skip-worktree a", "version 4": "git update-index --index-version 4",
		"split":    "seq 200 | xargs touch; git add .; git update-index --split-index; git rm -q --cached 7 150; echo x | tee 99 new; git add 99 new",
		"conflict": "git switch -qc other HEAD~2; echo x > a; git commit -qam x; git merge -q @{-1} || true",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const list = "git ls-files --stage -t"
			dir := t.TempDir()
			sh(t, dir, "git init -q;"+history+script)
			want := sh(t, dir, list)
			index, err := readIndex(t, dir)
			staged := map[string]Staged{}
			for path, both := range Index(nil).Changes(index) {
				staged[path] = both[1]
			}
			for _, again := range []Index{index, Index(nil).With(staged, 0)} {
				os.WriteFile(filepath.Join(dir, ".git", "index"), again.Encode(20), 0o644)
				if got := sh(t, dir, list+"; git fsck --no-dangling --no-progress"); err != nil || got != want {
					t.Fatalf("%v; git lists\n%s\nwant\n%s", err, got, want)
				}
			}
		})
	}
}

func TestDamagedFilesAreRefusedOrReadRight(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "git init -q;"+history+"git gc -q; git update-index --index-version 4 --split-index; git rm -q --cached a; chmod u+w .git/objects/pack/*")
	files := strings.Fields(sh(t, dir, `ls "$PWD"/.git/*index* "$PWD"/.git/objects/pack/*.pack "$PWD"/.git/objects/pack/*.idx`))
	blob, want := strings.TrimSpace(sh(t, dir, "git rev-parse HEAD~3:a")), sh(t, dir, "seq 30000")
	rapid.Check(t, func(rt *rapid.T) {
		file := rapid.SampledFrom(files).Draw(rt, "file")
		sound, _ := os.ReadFile(file)
		defer os.WriteFile(file, sound, 0o644)
		data := []byte(string(sound))
		for range rapid.IntRange(1, 8).Draw(rt, "faults") {
			data[rapid.IntRange(0, len(data)-1).Draw(rt, "at")] = rapid.Byte().Draw(rt, "byte")
		}
		os.WriteFile(file, data[:len(data)-rapid.IntRange(0, len(data)).Draw(rt, "cut")], 0o644)
		if index, err := readIndex(t, dir); err == nil {
			for path := range index.Changes(index.With(nil, 0).Under("d/")) {
				index.Staged(path)
			}
			index.Encode(20)
		}
		objects := open(t, dir, 20)
		defer objects.Close()
		objects.Size(ID(blob))
		if object, err := objects.Read(ID(blob)); err == nil && string(object.Data) != want {
			rt.Fatal("a damaged object was read")
		}
	})
}
