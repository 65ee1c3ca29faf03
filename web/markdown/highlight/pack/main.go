// Pack writes lexers.zip, which holds the definition files of the chroma in go.mod,
// unmodified, with its licence.
package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
)

func main() {
	if err := pack(); err != nil {
		log.Fatal(err)
	}
}

func pack() error {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/alecthomas/chroma/v2").Output()
	if err != nil {
		return err
	}
	module := os.DirFS(string(bytes.TrimSpace(dir)))
	names, _ := fs.Glob(module, "lexers/embedded/*.xml") // fails only on a bad pattern
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range append(names, "COPYING") {
		content, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		// Writing to memory cannot fail.
		file, _ := archive.Create(path.Base(name))
		file.Write(content)
	}
	archive.Close()
	return os.WriteFile("lexers.zip", packed.Bytes(), 0o644)
}
