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
	// encoding is the one that the model named for this version. It follows a space.
	encoding string
}

// recall returns what a stored sighting says of the content with the given hash.
func recall(stored, hash string) knowledge {
	k := knowledge{hash: hash, unseen: textfile.Position{Line: 1, Column: 1}}
	stored, encoding, _ := strings.Cut(stored, " ")
	if strings.HasPrefix(stored, hash) {
		k.encoding = encoding
	}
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
	text := k.hash
	if !k.whole() {
		text += fmt.Sprintf("@%d:%d", k.unseen.Line, k.unseen.Column)
	}
	return strings.TrimSpace(text + " " + k.encoding)
}
