package review

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/files"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
)

// maxTold is the size of the largest diff of a person's change that the model is sent.
const maxTold = 4000

// ErrStale refuses to save over a version that the person has not seen.
var ErrStale = refusal.Conflict.Errorf("the file has changed since it was read; read it again, and make the change to that version")

// Version identifies the file's content.
func (f *File) Version() (string, error) {
	return textfile.Hash(io.NewSectionReader(f, 0, f.Info.Size()))
}

// target is a path of the workspace that a person is about to change.
type target struct {
	sandbox.Path
	c     *conversation.Conversation
	setup *workspace.Setup
}

// aim judges a path as Browse does. Unless follow is set, a link stands for itself.
func aim(c *conversation.Conversation, path string, follow bool) (target, error) {
	s, err := c.Setup()
	if err != nil {
		return target{}, err
	}
	t := target{c: c, setup: s}
	if follow {
		t.Path, err = s.Reader().Resolve(path)
	} else {
		path = filepath.Clean(path)
		t.Path, err = s.Reader().Resolve(filepath.Dir(path))
		t.Real, t.Display = filepath.Join(t.Real, filepath.Base(path)), filepath.ToSlash(filepath.Join(t.Display, filepath.Base(path)))
	}
	switch {
	case err != nil || !filepath.IsLocal(t.Display) || s.Concealer()(t.Real):
		return t, refusal.NotFound.Errorf("%s is outside the workspace, or a rule keeps it out of reach", path)
	case t.Display == ".":
		return t, refusal.Invalid.Errorf("name a file or folder in the workspace")
	case t.Protected || slices.Contains(strings.Split(strings.ToLower(t.Display), "/"), ".git"):
		return t, refusal.Invalid.Errorf("%s is one of git's own files; change it in a terminal", path)
	}
	return t, nil
}

// change runs a change to some real paths, once what they hold is kept.
func (t target) change(ctx context.Context, why phrase.Phrase, change func() error, paths ...string) error {
	// Undoing a command that runs meanwhile must spare this.
	defer t.c.Workspace.Tracker("", t.setup.Work).Declare(ctx, paths...)()
	_, err := t.c.Workspace.Home.Kept.Do(ctx, kept.Action{About: t.c.About(kept.Files, why), Paths: paths}, change)
	return err
}

// stored is a file as it is on disk. The zero value is one that is not there.
type stored struct {
	raw     []byte
	info    fs.FileInfo
	version string
}

func versionOf(raw []byte) string {
	version, _ := textfile.Hash(bytes.NewReader(raw)) // memory reads without fail
	return version
}

func (t target) read() (s stored, err error) {
	file, err := t.setup.Reader().OpenReal(t.Real)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, refusal.Invalid.Mark(err)
	}
	defer file.Close()
	switch s.info, err = file.Stat(); {
	case err != nil:
		return s, err
	case s.info.IsDir():
		return s, refusal.Invalid.Errorf("%s is a folder; name a file", t.Display)
	case s.info.Size() > journal.MaxUpload:
		return s, refusal.TooLarge.Errorf("%s is over 25 MB; change it in a terminal", t.Display)
	}
	s.raw, err = io.ReadAll(file)
	s.version = versionOf(s.raw)
	return s, err
}

// Save writes a file if accept likes the version that is there, which is "" for none, and
// otherwise fails with ErrStale. It tells the model, and returns the new version.
func Save(ctx context.Context, c *conversation.Conversation, path string, raw []byte, accept func(version string) bool) (string, error) {
	if len(raw) > journal.MaxUpload {
		return "", refusal.TooLarge.Errorf("%s is over 25 MB; copy it there in another way", path)
	}
	t, err := aim(c, path, true)
	if err != nil {
		return "", err
	}
	old, err := t.read()
	if err != nil {
		return "", err
	}
	if !accept(old.version) {
		return "", ErrStale
	}
	return versionOf(raw), t.write(ctx, old, raw)
}

func (t target) write(ctx context.Context, old stored, raw []byte) error {
	if old.info != nil && bytes.Equal(old.raw, raw) {
		return nil
	}
	unchanged := func() bool {
		now, err := t.read()
		return err == nil && now.version == old.version
	}
	err := t.change(ctx, phrase.New("Saved %s", t.Display), func() error {
		err := files.Replace(t.setup.Reader(), t.Path, old.raw, old.info, raw, unchanged)
		if errors.Is(err, files.ErrChanged) {
			return kept.Untouched(ErrStale)
		}
		return err
	}, t.Real)
	if err != nil {
		return err
	}
	if old.info == nil {
		return t.tell("The user created " + t.Display + ".")
	}
	return t.tell("The user edited " + t.Display + ". Keep their change, and read the file again before you change it." + t.diff(old.raw, raw))
}

func (t target) tell(text string) error { return t.c.Log.Tell("edit", text) }

// diff is "" for a change that is large, is not text, or is to a file of secrets.
func (t target) diff(old, raw []byte) string {
	if max(len(old), len(raw)) > MaxEdited || secret.IsSecretFile(filepath.Base(t.Real)) {
		return ""
	}
	masker := t.setup.Masker(t.c.Gate.Preset())
	masker.Refresh()
	var texts [2]string
	for i, content := range [][]byte{old, raw} {
		file, err := textfile.Decode(content)
		if err != nil {
			return ""
		}
		// Each is masked whole, since a few lines of a key do not look like one.
		masker.Study(t.Real, bytes.NewReader(content))
		texts[i] = masker.Mask(file.Text)
	}
	if diff := udiff.Unified("before", "after", texts[0], texts[1]); len(diff) <= maxTold {
		// The note's own tag must not be closed by what the file holds.
		return "\n" + strings.ReplaceAll(diff, "</system-note>", `<\/system-note>`)
	}
	return ""
}
