package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/cmd/reasonix/internal/release"
)

// licences joins the licences of all that is linked or embedded in any target.
// Something that has none stops the release.
func licences(targets []release.Target) (release.File, error) {
	folders := map[string]string{}
	for _, target := range targets {
		if err := addLinked(folders, target); err != nil {
			return release.File{}, err
		}
	}
	for _, root := range []string{"web", "tools", "providers"} {
		if err := addEmbedded(folders, root); err != nil {
			return release.File{}, err
		}
	}
	text := bytes.NewBufferString("Reasonix contains the following software, under these licences.\n")
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		files := licenceFiles(folders[name])
		if len(files) == 0 {
			return release.File{}, fmt.Errorf("%s has no licence file in %s; add it, or do without the software", name, folders[name])
		}
		for _, file := range files {
			licence, err := os.ReadFile(file)
			if err != nil {
				return release.File{}, err
			}
			fmt.Fprintf(text, "\n%s\n%s (%s)\n\n%s\n", strings.Repeat("=", 78), name, filepath.Base(file), bytes.TrimRight(licence, "\r\n"))
		}
	}
	return release.File{Name: "THIRD_PARTY_LICENSES.txt", Mode: 0o644, Data: text.Bytes()}, nil
}

// addLinked adds the folders of Go itself, of each module, and of each package
// that has a licence of its own.
func addLinked(folders map[string]string, target release.Target) error {
	root, err := goFor(target, "env", "GOROOT")
	if err != nil {
		return err
	}
	// Homebrew keeps Go's licence one folder up.
	if folders["Go"] = root; len(licenceFiles(root)) == 0 {
		folders["Go"] = filepath.Dir(root)
	}
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.ImportPath}}\t{{.Dir}}{{end}}"
	list, err := goFor(target, "list", "-deps", "-f", format, program)
	for line := range strings.SplitSeq(list, "\n") {
		if f := strings.Split(line, "\t"); len(f) == 4 {
			if folders[f[0]] = f[1]; f[3] != f[1] && len(licenceFiles(f[3])) > 0 {
				folders[f[2]] = f[3]
			}
		}
	}
	return err
}

// addEmbedded adds the folders that lie in a vendor folder or hold a licence.
func addEmbedded(folders map[string]string, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case filepath.Base(filepath.Dir(path)) == "vendor" || len(licenceFiles(path)) > 0:
			folders[filepath.ToSlash(path)] = path
		}
		return nil
	})
}

func licenceFiles(folder string) (files []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		named := slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, func(word string) bool { return strings.Contains(name, word) })
		if named && !entry.IsDir() && !slices.Contains([]string{".GO", ".TEMPL", ".SVG"}, filepath.Ext(name)) {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}
