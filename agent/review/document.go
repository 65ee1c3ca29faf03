package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
)

// MaxEdited is the size of the largest file that opens in the editor. The browser's storage
// must hold it twice while it has unsaved changes.
const MaxEdited = 1 << 20

// Document is one version of a text file, as an editor holds it.
type Document struct {
	// Text has LF line ends.
	Text string `json:"text"`
	// Version is "" for a file that is not there.
	Version  string `json:"version"`
	Encoding string `json:"encoding"`
	// Guessed is set when only the detector names the encoding.
	Guessed bool `json:"guessed"`
	CRLF    bool `json:"crlf"`
}

// Draft is a person's text, with the version that it started from.
type Draft struct {
	Base Document `json:"base"`
	Text string   `json:"text"`
	// Over is a later version that the person has seen and chosen to save over. With Merge,
	// its changes stay too.
	Over  *string `json:"over"`
	Merge bool    `json:"merge"`
}

// Overtaken is the error for a draft whose file has changed since.
type Overtaken struct {
	Now Document
	// Merges says that the two changes touch different lines.
	Merges bool
}

func (*Overtaken) Error() string { return ErrStale.Error() }
func (*Overtaken) Unwrap() error { return ErrStale }

// Editable reports whether the file is text, and small enough for the editor.
func (f *File) Editable() bool {
	head := make([]byte, 4<<10)
	n, _ := f.ReadAt(head, 0)
	_, err := textfile.Decode(head[:n])
	return err == nil && !f.Info.IsDir() && f.Info.Size() <= MaxEdited
}

// OpenDocument reads a file for editing. An empty encoding leaves that to be found out.
func OpenDocument(c *conversation.Conversation, path, encoding string) (Document, error) {
	t, err := aim(c, path, true)
	if err != nil {
		return Document{}, err
	}
	s, err := t.read()
	if err != nil {
		return Document{}, err
	}
	if len(s.raw) > MaxEdited {
		return Document{}, refusal.TooLarge.Errorf("%s is over 1 MB, too large for the editor; change it in a terminal", t.Display)
	}
	document, _, err := s.decode(encoding)
	return document, err
}

func (s stored) decode(encoding string) (Document, *textfile.File, error) {
	named, err := textfile.Named(encoding)
	if err != nil {
		return Document{}, nil, refusal.Invalid.Mark(err)
	}
	file, err := textfile.DecodeAs(s.raw, named)
	if err != nil {
		return Document{}, nil, refusal.Invalid.Mark(err)
	}
	crlf := bytes.Contains(s.raw, []byte("\r\n")) || bytes.Contains(s.raw, []byte("\r\x00\n"))
	return Document{file.Text, s.version, file.Encoding.Name, file.Encoding.Assumed, crlf}, file, nil
}

// SaveDraft writes a draft in the file's own encoding and line ends, and returns what the
// file then holds. The error is an *Overtaken if somebody else got there first.
func SaveDraft(ctx context.Context, c *conversation.Conversation, path string, d Draft) (Document, error) {
	t, err := aim(c, path, true)
	if err != nil {
		return Document{}, err
	}
	for {
		old, err := t.read()
		if err != nil {
			return Document{}, err
		}
		raw, encoding, err := d.applyTo(old)
		if err == nil {
			err = t.write(ctx, old, raw)
		}
		if _, overtaken := errors.AsType[*Overtaken](err); errors.Is(err, ErrStale) && !overtaken {
			continue // It changed at the last moment, and the next look shows how.
		} else if err != nil {
			return Document{}, err
		}
		saved, _, err := stored{raw: raw, version: versionOf(raw)}.decode(encoding)
		return saved, err
	}
}

// applyTo returns the bytes of a file with the draft's text.
func (d Draft) applyTo(old stored) (raw []byte, encoding string, err error) {
	// The person has seen the text as that encoding reads it. Another version may be in another.
	now, file, err := old.decode(d.Base.Encoding)
	if old.version != d.Base.Version && (err != nil || strings.ContainsRune(now.Text, '\ufffd') || !d.Base.legacy()) {
		now, file, err = old.decode("")
	}
	if now.Version = old.version; err != nil && !errors.Is(err, textfile.ErrBinary) {
		return nil, "", err
	}
	fresh, text := old.info == nil || file == nil, d.Text
	if old.version != d.Base.Version {
		merged, merges := d.merge(now.Text)
		if merges = merges && !fresh; d.Over == nil || *d.Over != old.version || d.Merge && !merges {
			return nil, "", &Overtaken{now, merges}
		}
		if d.Merge {
			text = merged
		}
	}
	if fresh {
		raw, err = d.encode()
		return raw, d.Base.Encoding, refusal.Invalid.Mark(err)
	}
	raw, err = file.Apply(udiff.Lines(file.Text, text))
	return raw, now.Encoding, refusal.Invalid.Mark(err)
}

func (d Document) legacy() bool {
	named, _ := textfile.Named(d.Encoding)
	return named.Legacy()
}

func (d Draft) merge(theirs string) (merged string, ok bool) {
	edits, ok := udiff.Merge(udiff.Lines(d.Base.Text, theirs), udiff.Lines(d.Base.Text, d.Text))
	merged, err := udiff.Apply(d.Base.Text, edits)
	return merged, ok && err == nil
}

// encode returns the draft as a file of its own.
func (d Draft) encode() ([]byte, error) {
	named, err := textfile.Named(cmp.Or(d.Base.Encoding, "utf-8"))
	if err != nil || named.Name == "" {
		return []byte(d.Text), err
	}
	if d.Base.CRLF {
		return named.Encode(strings.ReplaceAll(d.Text, "\n", "\r\n"))
	}
	return named.Encode(d.Text)
}

// Discard puts a draft among the kept work, so that the editor can let go of it.
func Discard(ctx context.Context, c *conversation.Conversation, path string, d Draft) error {
	t, err := aim(c, path, true)
	if err != nil {
		return err
	}
	now, _ := t.read() // Whatever is there, the draft is worth keeping.
	d.Over, d.Merge = &now.version, false
	raw, _, err := d.applyTo(now)
	if err != nil {
		raw = []byte(d.Text)
	}
	mode := fs.FileMode(0o644)
	if now.version != "" {
		mode = now.info.Mode()
	}
	about := c.About(kept.Files, phrase.New("Discarded unsaved changes to %s", t.Display))
	_, err = c.Workspace.Home.Kept.Hold(ctx, about, kept.Version{Path: t.Real, Mode: mode, Content: raw})
	return err
}
