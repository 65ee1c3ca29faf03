package salvage

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/kept"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/secret"
)

// The bounds of one showing.
const (
	maxFiles = 300
	maxBytes = 4 << 20
)

// Effect is what a restore would do to a path.
type Effect string

// The effects.
const (
	Returns  Effect = "returns"
	Replaces Effect = "replaces"
	Removes  Effect = "removes"
	Nothing  Effect = "nothing"
)

// File is one path of an entry, with no secret in it.
type File struct {
	Name   string
	Effect Effect
	// Now and Kept are the two texts to compare. For a worktree that is gone, Now is the
	// workspace's.
	Now, Kept string
	// Remark says what the texts cannot.
	Remark phrase.Phrase
}

// Shown is an entry with what restoring it would do.
type Shown struct {
	kept.Entry
	Files []File
	// Unlisted counts the files beyond those.
	Unlisted int
}

// Show compares an entry with what is there now.
func Show(ctx context.Context, all *conversation.Shared, id string) (shown Shown, err error) {
	door := all.Host.Workspace("").Home.Kept
	if shown.Entry, err = door.Get(id); err != nil {
		return shown, err
	}
	screen, room := screenFor(all, shown.Entry), maxBytes
	shown.Unlisted, err = door.Compare(ctx, id, maxFiles, func(c kept.Comparison) {
		f := File{Name: shown.Name(c.Path), Effect: effect(c)}
		if c.Twin != nil {
			c.Now = *c.Twin
		}
		switch size := len(c.Now.Content) + len(c.Kept.Content); {
		case f.Effect == Nothing:
		case screen.withholds(f.Name):
			f.Remark = phrase.New("Not shown: the file holds keys, or the settings hide it or cannot be read.")
		case size > room || unread(c.Now) || unread(c.Kept):
			f.Remark = phrase.New("The file is too large to compare.")
		default:
			room -= size
			f.compare(screen, c)
		}
		shown.Files = append(shown.Files, f)
	})
	return shown, err
}

func unread(s kept.Side) bool { return s.Type == kept.File && s.Content == nil }

func effect(c kept.Comparison) Effect {
	switch {
	case c.Same:
		return Nothing
	case c.Kept.Type == "":
		return Removes
	case c.Now.Type == "":
		return Returns
	}
	return Replaces
}

// screen judges what of an entry may be shown.
type screen struct {
	kind kept.Kind
	// setup is nil while the settings cannot be read.
	setup    *workspace.Setup
	conceals func(path string) bool
}

func screenFor(all *conversation.Shared, e kept.Entry) screen {
	s, err := all.Host.Workspace(e.Workspace).Setup()
	if err != nil {
		return screen{kind: e.Kind}
	}
	return screen{e.Kind, s, s.Concealer()}
}

// withholds picks, by name, the files of a project that the Changes panel would leave out.
func (s screen) withholds(name string) bool {
	if !slices.Contains([]kept.Kind{kept.Files, kept.Worktree, kept.Conversation}, s.kind) {
		return false
	}
	return s.setup == nil || filepath.IsAbs(name) || secret.IsKeyStore(name) || s.conceals(filepath.Join(s.setup.Work, name))
}

func (s screen) mask(text string) string {
	if s.setup == nil || text == "" {
		return text
	}
	return s.setup.Mask(text)
}

func (f *File) compare(s screen, c kept.Comparison) {
	now, errNow := textfile.Decode(c.Now.Content)
	was, errKept := textfile.Decode(c.Kept.Content)
	if errNow != nil || errKept != nil {
		f.Remark = phrase.New("Not a text file: %s now, %s kept.", i18n.Size(c.Now.Size), i18n.Size(c.Kept.Size))
		return
	}
	if outline := outlinerFor(s.kind, c.Path); outline == nil {
		f.Now, f.Kept = s.mask(now.Text), s.mask(was.Text)
	} else {
		var readable bool
		if f.Now, f.Kept, readable = (&mask{rest: s.mask}).outline(outline, now.Text, was.Text); !readable {
			f.Remark = phrase.New("Not shown: the file has a mistake, so its secrets cannot be told from the rest.")
			return
		}
	}
	switch {
	case c.Kept.Type == kept.Link:
		f.Remark = phrase.New("It is kept as a link.")
	case c.Kept.Type == kept.Folder:
		f.Remark = phrase.New("It is kept as a folder.")
	case c.Now.Type == c.Kept.Type && c.Now.Mode != c.Kept.Mode:
		f.Remark = phrase.New("The mode goes from %s to %s.", c.Now.Mode, c.Kept.Mode)
	case f.Now == f.Kept && !bytes.Equal(c.Now.Content, c.Kept.Content):
		f.Remark = phrase.New("Only comments, layout or encoding differ.")
	}
}

// Promise says what restoring would do, above the files.
func (s Shown) Promise() phrase.Phrase {
	switch {
	case s.Kind == kept.Conversation && len(s.Files) == 0:
		return phrase.New("Restoring brings back the whole conversation, with its subagents, attachments and means of undoing.")
	case s.Kind == kept.Conversation:
		return phrase.New("Restoring brings back the whole conversation, and its worktree with all commits and files. Its own files are shown against the workspace's.")
	case s.Kind == kept.Worktree:
		return phrase.New("Restoring brings back the worktree with all its commits and files, and the conversation carries on there. Its own files are shown against the workspace's.")
	}
	return phrase.New("Restoring makes these changes, and keeps what it replaces.")
}
