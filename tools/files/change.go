package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/sandbox"
)

// maxChange is the size of the largest file that is edited or replaced.
const maxChange = 32 << 20

// original is a file as it was before a change.
type original struct {
	*textfile.File
	raw  []byte
	hash string
	info fs.FileInfo
	// named is the encoding that the model gave, now or for this version before.
	named textfile.Encoding
}

// change is the new content of a file, worked out but not yet written.
type change struct {
	path  sandbox.Path
	old   *original // nil for a new file
	text  string    // in the form of textfile.File.Text
	raw   []byte    // as it will be stored
	known bool      // the model has seen all that the file will hold
	// edits make text of the old one, if that is how it came about.
	edits []udiff.Edit
	// encoding is the one that the model named, and note what else it should know.
	encoding, note string
}

func tooLarge(p sandbox.Path) error {
	return fmt.Errorf("%s is too large for the file tools, which change up to %d MB; use a command such as sed", p.Display, maxChange>>20)
}

// load reads a file that is to be changed.
func (r request) load(p sandbox.Path, encoding string) (*original, error) {
	if p.Protected {
		return nil, named(p, sandbox.ErrProtected)
	}
	src, err := r.open(p)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	switch {
	case src.info.IsDir():
		return nil, fmt.Errorf("%s is a folder, not a file", p.Display)
	case src.info.Size() > maxChange:
		return nil, tooLarge(p)
	case src.info.Mode()&0o222 == 0:
		return nil, fmt.Errorf("%s is marked read-only; if it is meant to change, run chmod u+w on it first", p.Display)
	}
	old := &original{info: src.info}
	if old.raw, err = io.ReadAll(io.LimitReader(src, maxChange)); err != nil {
		return nil, named(p, err)
	}
	old.hash, _ = textfile.Hash(bytes.NewReader(old.raw)) // reading memory cannot fail
	if old.named, err = textfile.Named(cmp.Or(encoding, recall(r.Seen(p.Real), old.hash).encoding)); err != nil {
		return nil, err
	}
	if old.File, err = textfile.DecodeAs(old.raw, old.named); err != nil {
		return nil, fmt.Errorf("%s: %w; change or remove it with a command", p.Display, err)
	}
	r.Boundary.Secrets.Masker.Study(p.Real, bytes.NewReader(old.raw))
	return old, nil
}

// commit asks for permission, stores the change and reports it after summary.
func (r request) commit(ctx context.Context, c change, summary string) (string, error) {
	if c.old != nil && bytes.Equal(c.raw, c.old.raw) {
		return c.path.Display + " already has this content.", nil
	}
	detail, err := c.describe(ctx)
	if err != nil {
		return "", err
	}
	action := tools.Action{Tool: r.tool, Effect: tools.EffectWrite, Target: c.path.Real, Diff: detail.Diff}
	// Where nothing is writable, the policy names the preset as the reason.
	if action.Crosses = !c.path.Writable; action.Crosses && !r.Boundary.ReadOnly() {
		action.Cross(phrase.New("%s is outside what this conversation may change", c.path.Display))
	}
	if err := r.Authorize(ctx, action); err != nil {
		return "", err
	}
	note, err := r.save(c)
	switch {
	case errors.Is(err, ErrChanged):
		return "", fmt.Errorf("nothing was changed: %s %w; read it again", c.path.Display, err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "", fmt.Errorf("nothing was changed: %w", disk.Explain(named(c.path, err)))
	case err != nil:
		return "", named(c.path, err)
	}
	if r.Edited != nil {
		edit := tools.Edit{Path: c.path.Real, Created: c.old == nil}
		if c.old != nil {
			edit.Before = c.old.Text
		}
		r.Edited(edit)
	}
	if r.Detail = detail; c.known || c.encoding != "" {
		hash, _ := textfile.Hash(bytes.NewReader(c.raw)) // reading memory cannot fail
		k := recall("", hash)
		if k.encoding = c.encoding; c.known {
			k.unseen = textfile.Position{}
		}
		r.Detail.Saw = &tools.Sighting{Path: c.path.Real, Hash: k.String()}
	}
	return fmt.Sprintf("%s (+%d -%d).%s", summary, detail.Added, detail.Removed, note+c.note), nil
}
