package files

import (
	"fmt"

	"reasonix/tools/files/internal/elision"
)

// checkPlaceholder refuses new text that plainly has a placeholder where the old had
// content. Of a doubtful one it returns a note.
func checkPlaceholder(before, after string) (note string, err error) {
	switch p, found := elision.Find(before, after); {
	case !found:
		return "", nil
	case p.Sure:
		return "", fmt.Errorf("nothing was changed: %q is a placeholder, and would replace about %d lines instead of keeping them. "+
			"Change only what differs, with edit_file, or write everything out. If those lines are meant to go, leave that line out", p.Line, p.Lost)
	case p.Lost > 1:
		return fmt.Sprintf(" About %d lines are gone where %q now stands; if that is a placeholder for them, write them back.", p.Lost, p.Line), nil
	default:
		return fmt.Sprintf(" %q reads like a placeholder, and is now in the file as written.", p.Line), nil
	}
}
