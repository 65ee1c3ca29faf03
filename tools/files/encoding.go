package files

import (
	"errors"
	"fmt"

	"reasonix/tools/disk/textfile"
)

// encodingNote follows a page of a file whose encoding was guessed.
func encodingNote(e textfile.Encoding) string {
	switch {
	case !e.Assumed:
		return ""
	case e.Doubtful:
		return "[" + e.Note() + " If the text looks wrong, read it with another encoding. To write anything but ASCII, pass the right encoding.]"
	}
	return "[" + e.Note() + " If the text looks wrong, read it with another encoding.]"
}

// toRemember leaves out UTF-8, which models name from habit and which needs no naming.
func toRemember(named textfile.Encoding) string {
	if named.Name == "utf-8" {
		return ""
	}
	return named.Name
}

// unchanged reports why a change could not be worked out.
func unchanged(err error) error {
	if errors.Is(err, textfile.ErrUnsure) {
		return fmt.Errorf("nothing was changed: %w. Which encoding is it? Repeat the call with encoding= one in which read_file shows its text right, or ask the user", err)
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// encode stores the whole new text as the file was stored, or a new file as named.
func (c *change) encode(name string) error {
	if c.old != nil && len(c.old.raw) > 0 {
		var err error
		c.encoding = toRemember(c.old.named)
		c.raw, err = c.old.Save(c.text)
		return err
	}
	named, err := textfile.Named(name)
	if c.encoding = toRemember(named); c.encoding == "" {
		return err
	}
	c.raw, err = named.Encode(string(c.raw))
	return err
}
