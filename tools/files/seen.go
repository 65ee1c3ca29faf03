package files

import (
	"cmp"
	"fmt"
	"strings"

	"reasonix/tools/disk/textfile"
)

// knowledge is how much the model has seen of one version of a file. It is kept
// in tools.Sighting.Hash: the bare hash once all is seen, and until then
// "hash@line:column". Reading ten lines thus never licenses replacing a thousand.
type knowledge struct {
	hash string
	// unseen is the first place not yet shown, or zero if there is none.
	unseen textfile.Position
}

// recall returns what a stored sighting says of the content with the given hash.
func recall(stored, hash string) knowledge {
	k := knowledge{hash, textfile.Position{Line: 1, Column: 1}}
	if stored == hash {
		k.unseen = textfile.Position{}
	} else if place, ok := strings.CutPrefix(stored, hash+"@"); ok {
		fmt.Sscanf(place, "%d:%d", &k.unseen.Line, &k.unseen.Column)
	}
	return k
}

func (k knowledge) whole() bool { return k.unseen.Line == 0 }

// after adds a page that runs from one place to another, or to the end if to is zero.
func (k knowledge) after(from, to textfile.Position) knowledge {
	if !k.whole() && !precedes(k.unseen, from) && (to.Line == 0 || precedes(k.unseen, to)) {
		k.unseen = to
	}
	return k
}

func precedes(a, b textfile.Position) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }

func (k knowledge) String() string {
	if k.whole() {
		return k.hash
	}
	return fmt.Sprintf("%s@%d:%d", k.hash, k.unseen.Line, k.unseen.Column)
}
