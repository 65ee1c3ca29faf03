package disk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reasonix/providers/phrase"
)

// markFormat is that of the marks that this release writes.
const markFormat = 1

// Mark is the path of a file that says something by being there. It holds only its format,
// and an empty one, as a crash may leave, is of the first.
type Mark string

// Set makes the mark, unless one of any format is there.
func (m Mark) Set() error {
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return Explain(err)
	}
	file, err := os.OpenFile(string(m), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return Explain(err)
	}
	_, err = fmt.Fprintf(file, "{\"format\":%d}\n", markFormat)
	return Explain(cmp.Or(err, file.Close()))
}

// IsSet reports whether the mark is there. A later release's is an error, since it may mean more.
func (m Mark) IsSet() (bool, error) {
	text, err := os.ReadFile(string(m))
	if err != nil {
		return false, nil
	}
	var stored struct{ Format int }
	if json.Unmarshal(text, &stored); stored.Format > markFormat {
		return false, phrase.Errorf("%s has format %d, newer than this Reasonix reads; update Reasonix", string(m), stored.Format)
	}
	return true, nil
}

// Clear removes the mark, unless it is a later release's.
func (m Mark) Clear() {
	if set, _ := m.IsSet(); set {
		os.Remove(string(m))
	}
}
