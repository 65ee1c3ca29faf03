package turn

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"reasonix/agent/refusal"
	"reasonix/tools/disk"
	"reasonix/tools/sandbox"
)

// Scratch is the folder that a conversation's tools see as /tmp. Subagents share their
// parent's, so that they can hand files over. Commands can plant links there.
type Scratch string

// Open opens a file, such as the full output that a result's Detail.Whole names, as a
// command would read it.
func (s Scratch) Open(name string) (*os.File, error) {
	b := &sandbox.Boundary{Workspace: string(s)}
	if filepath.IsLocal(name) {
		if f, err := b.OpenReal(filepath.Join(string(s), name)); err == nil {
			return f, nil
		}
	}
	return nil, refusal.NotFound.Errorf("the full output is no longer in the conversation's /tmp; run the call again")
}

// write neither leaves the folder nor writes through what it finds.
func (s Scratch) write(name string, content io.Reader) error {
	root, err := os.OpenRoot(string(s))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
		return disk.Explain(err)
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return disk.Explain(err)
	}
	_, err = io.Copy(f, content)
	return disk.Explain(errors.Join(err, f.Close()))
}

// scratchName is the name by which the turn's tools reach a file in its Scratch.
func (t *Turn) scratchName(name string) string {
	real := filepath.Join(string(t.Scratch), name)
	if path, err := t.reader().Resolve("/tmp/" + name); err == nil && path.Real == real && !t.Boundary().Unconfined {
		return path.Display
	}
	return real
}
