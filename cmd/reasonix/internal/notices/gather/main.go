// Gather writes the notices of all that the program links or embeds on any system. It runs
// in the folder of package notices, and fails on anything that has no licence file.
package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	text, err := gather()
	if err == nil {
		err = os.WriteFile("THIRD_PARTY_LICENSES.txt", []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// works are the folders that must each hold a licence, by the name of what is in them.
type works map[string]fs.FS

func gather() (string, error) {
	all := works{}
	for _, system := range []string{"darwin", "linux", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			if err := all.addLinked("GOOS="+system, "GOARCH="+processor); err != nil {
				return "", err
			}
		}
	}
	return all.text()
}

// addLinked adds Go itself, each module, each package that has a licence of its own, and
// what our own packages embed.
func (w works) addLinked(env ...string) error {
	const format = `{{if .Standard}}{{.Root}}{{else}}{{.Module.Dir}}	{{if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}{{end}}	{{.Dir}}	{{.ImportPath}}	{{join .EmbedFiles "\t"}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", format, "reasonix/cmd/reasonix")
	list.Env, list.Stderr = append(os.Environ(), append(env, "CGO_ENABLED=0")...), os.Stderr
	out, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list for %v: %w", env, err)
	}
	for line := range strings.Lines(string(out)) {
		switch f := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); {
		case len(f) == 1:
			// Homebrew keeps Go's licence one folder up.
			if w["Go"] = os.DirFS(f[0]); len(licenceFiles(w["Go"])) == 0 {
				w["Go"] = os.DirFS(filepath.Dir(f[0]))
			}
		case f[1] != "":
			if w[f[1]] = os.DirFS(f[0]); f[2] != f[0] && len(licenceFiles(os.DirFS(f[2]))) > 0 {
				w[f[3]] = os.DirFS(f[2])
			}
		default:
			if err := w.addEmbedded(f[2], strings.TrimPrefix(f[3], "reasonix/"), f[4:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addEmbedded adds, of a package's embedded files, the archives, and the folders on the way to
// them that lie in a vendor folder or hold a licence.
func (w works) addEmbedded(dir, name string, files []string) error {
	for _, file := range files {
		if path.Ext(file) == ".zip" {
			data, err := os.ReadFile(filepath.Join(dir, file))
			if err == nil {
				w[path.Join(name, file)], err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
			}
			if err != nil {
				return err
			}
		}
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if content := os.DirFS(filepath.Join(dir, folder)); path.Base(path.Dir(folder)) == "vendor" || len(licenceFiles(content)) > 0 {
				w[path.Join(name, folder)] = content
			}
		}
		if path.Base(path.Dir(file)) == "vendor" {
			return fmt.Errorf("%s lies loose in a vendor folder; give it a folder with its licence", path.Join(name, file))
		}
	}
	return nil
}

// text gives each licence once, under all that it covers.
func (w works) text() (string, error) {
	var licences []string
	covered := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(w)) {
		files := licenceFiles(w[name])
		if len(files) == 0 {
			return "", fmt.Errorf("%s has no licence file; add it, or do without the software", name)
		}
		for _, file := range files {
			data, err := fs.ReadFile(w[name], file)
			if err != nil {
				return "", err
			}
			licence := strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
			if covered[licence] == nil {
				licences = append(licences, licence)
			}
			covered[licence] = append(covered[licence], fmt.Sprintf("%s (%s)", name, file))
		}
	}
	var text strings.Builder
	text.WriteString("Reasonix contains the following software and data, under these licences.\n")
	for _, licence := range licences {
		fmt.Fprintf(&text, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 78), strings.Join(covered[licence], "\n"), licence)
	}
	return text.String(), nil
}

func licenceFiles(folder fs.FS) (files []string) {
	entries, _ := fs.ReadDir(folder, ".")
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		named := slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, func(word string) bool { return strings.Contains(name, word) })
		if named && !entry.IsDir() && !slices.Contains([]string{".GO", ".TEMPL", ".SVG", ".CSS", ".JS"}, filepath.Ext(name)) {
			files = append(files, entry.Name())
		}
	}
	return files
}
