package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// Create makes an empty file or, if the path ends in a slash, a folder.
func Create(ctx context.Context, c *conversation.Conversation, path string) error {
	t, err := aim(c, path, false)
	if err != nil {
		return err
	}
	if err := t.vacant(); err != nil {
		return err
	}
	if !strings.HasSuffix(path, "/") {
		return t.write(ctx, stored{}, nil)
	}
	return t.makeFolder(t.Real)
}

func (t target) vacant() error {
	_, err := os.Lstat(t.Real)
	if err == nil {
		return refusal.Conflict.Errorf("%s is there already; choose another name", t.Display)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return refusal.Invalid.Errorf("%s cannot be used as a name: %v", t.Display, errors.Unwrap(err))
}

func (t target) makeFolder(real string) error {
	folder, err := t.setup.Reader().OpenParent(sandbox.Path{Real: filepath.Join(real, "any"), Display: t.Display})
	if err != nil {
		return refusal.Invalid.Mark(err)
	}
	return folder.Close()
}

// inSight refuses what is missing, and a folder with something in it that the page does
// not show: deleting it would surprise, and a new name would escape the rule that hides it.
func (t target) inSight() error {
	if _, err := os.Lstat(t.Real); err != nil {
		return refusal.NotFound.Errorf("there is no %s in the workspace, or it may not be read", t.Display)
	}
	conceals := t.setup.Concealer()
	return filepath.WalkDir(t.Real, func(path string, _ fs.DirEntry, _ error) error {
		if conceals(path) {
			return refusal.Conflict.Errorf("%s holds files that a rule keeps out of reach; change it in a terminal", t.Display)
		}
		return nil
	})
}

// Rename moves a file or folder to a name that is free, and tells the model.
func Rename(ctx context.Context, c *conversation.Conversation, path, newPath string) error {
	from, err := aim(c, path, false)
	if err != nil {
		return err
	}
	to, err := aim(c, newPath, false)
	if err != nil || to.Real == from.Real {
		return err
	}
	if realpath.Within(filepath.Dir(to.Real), from.Real) {
		return refusal.Invalid.Errorf("%s cannot be moved into itself", from.Display)
	}
	if err := from.inSight(); err != nil {
		return err
	}
	err = from.change(ctx, phrase.New("Renamed %s to %s", from.Display, to.Display), func() error {
		return kept.Untouched(from.moveTo(to))
	}, from.Real, to.Real)
	if err != nil {
		return err
	}
	return from.tell("The user renamed " + from.Display + " to " + to.Display + ".")
}

func (t target) moveTo(to target) error {
	// Where letter case does not count, a file stands in the way of its own new spelling.
	own, _ := os.Lstat(t.Real)
	there, _ := os.Lstat(to.Real)
	if err := to.vacant(); err != nil && !(strings.EqualFold(t.Real, to.Real) && os.SameFile(own, there)) {
		return err
	}
	if err := to.makeFolder(filepath.Dir(to.Real)); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.setup.Work)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(t.Display, to.Display)
}

// Delete removes a file, or a folder with all in it, and tells the model.
func Delete(ctx context.Context, c *conversation.Conversation, path string) error {
	t, err := aim(c, path, false)
	if err != nil {
		return err
	}
	if err := t.inSight(); err != nil {
		return err
	}
	if err := t.change(ctx, phrase.New("Deleted %s", t.Display), func() error { return kept.RemoveAll(t.Real) }, t.Real); err != nil {
		return err
	}
	return t.tell("The user deleted " + t.Display + ".")
}
