// Generate writes the catalogue's data from one version of an npm package, which
// npm fetches and whose digest must be the given one.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	err := errors.New("usage: generate PACKAGE@VERSION INTEGRITY")
	if len(os.Args) == 3 {
		err = generate(os.Args[1], os.Args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(spec, integrity string) error {
	files, err := download(spec, integrity)
	if err != nil {
		return err
	}
	var manifest struct{ License string }
	if json.Unmarshal(files["package/package.json"], &manifest); manifest.License != "MIT" {
		return fmt.Errorf("%s is under the licence %q, which is not the one in data/LICENSE", spec, manifest.License)
	}
	models, err := convert(files)
	if err != nil {
		return err
	}
	offered, err := offer(models)
	if err != nil {
		return err
	}
	var rows bytes.Buffer
	for _, model := range models {
		err = errors.Join(err, json.NewEncoder(&rows).Encode(model))
	}
	presets, _ := json.MarshalIndent(offered, "", "  ")
	return errors.Join(err, os.WriteFile("data/models.jsonl", rows.Bytes(), 0o644), os.WriteFile("data/offered.json", append(presets, '\n'), 0o644))
}

// download returns the package's JSON files by name.
func download(spec, integrity string) (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "catalogue")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	pack := exec.Command("npm", "pack", "--silent", "--ignore-scripts", spec)
	pack.Dir, pack.Stderr = dir, os.Stderr
	name, err := pack.Output()
	if err != nil {
		return nil, fmt.Errorf("npm pack %s: %w", spec, err)
	}
	archive, err := os.ReadFile(filepath.Join(dir, strings.TrimSpace(string(name))))
	if err != nil {
		return nil, err
	}
	sum := sha512.Sum512(archive)
	if got := "sha512-" + base64.StdEncoding.EncodeToString(sum[:]); got != integrity {
		return nil, fmt.Errorf("%s has the digest %s, and not the pinned one", spec, got)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries := tar.NewReader(unzipped); err == nil; {
		var entry *tar.Header
		if entry, err = entries.Next(); err == nil && strings.HasSuffix(entry.Name, ".json") {
			files[entry.Name], err = io.ReadAll(entries)
		}
	}
	if err != io.EOF {
		return nil, err
	}
	return files, nil
}
