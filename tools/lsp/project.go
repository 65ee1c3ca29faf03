package lsp

import (
	"errors"
	"io"
	"path/filepath"

	"reasonix/tools/disk/realpath"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// maxFile is the largest file that a server is shown. A larger one is generated.
const maxFile = 1 << 20

// Project is the workspace as servers may see it now.
type Project struct {
	// Boundary is the conversation's. Servers cannot write to the workspace even where that can.
	Boundary *sandbox.Boundary
	// Permit decides about a server's downloads.
	Permit egress.Permit
	// Concealed reports whether a rule keeps a real path from the model.
	Concealed func(path string) bool
}

func (p Project) root() string { return realpath.Of(p.Boundary.Workspace) }

// read returns the text of a file that the model may see.
func (p Project) read(path string) (string, error) {
	if p.Concealed(path) {
		return "", errors.New("a rule restricts reading it")
	}
	return readText(p.Boundary, path)
}

func readText(b *sandbox.Boundary, path string) (string, error) {
	file, err := b.OpenReal(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return "", err
	} else if len(raw) > maxFile {
		return "", errors.New("it is over 1 MB; use grep")
	}
	decoded, err := textfile.Decode(raw)
	if err != nil {
		return "", err
	}
	return decoded.Text, nil
}

// display names a real path as the model would.
func (p Project) display(path string) string {
	if rel, err := filepath.Rel(p.root(), path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
