package files

import (
	"io/fs"

	"reasonix/tools/sandbox"
)

// Replace writes a file for a person as the tools do for the model, and in turn with them.
// Old and info are what it holds now; info is nil for a new file. Unless unchanged reports
// true at the last moment, nothing is written and the error is ErrChanged.
func Replace(b *sandbox.Boundary, p sandbox.Path, old []byte, info fs.FileInfo, raw []byte, unchanged func() bool) error {
	c := change{path: p, raw: raw}
	if info != nil {
		c.old = &original{raw: old, info: info}
	}
	_, err := c.swap(b, unchanged)
	return err
}
