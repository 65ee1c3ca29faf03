package pathname

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"reasonix/tools/sandbox"
)

// maxParts bounds the folders that one name has listed.
const maxParts = 64

// Respell gives each part of a name the spelling that it has on disk, where the two look
// the same. macOS decomposes accents, and names a screenshot with a narrow space before
// "PM" or a curly apostrophe, none of which anybody types.
func Respell(b *sandbox.Boundary, name string) string {
	parts := strings.SplitN(name, "/", maxParts)
	for i, part := range parts {
		mayDiffer := strings.ContainsFunc(part, func(r rune) bool { return r == ' ' || r == '\'' || r > unicode.MaxASCII })
		if !mayDiffer || exists(b, strings.Join(parts[:i+1], "/")) {
			continue
		}
		folder, err := b.Resolve(strings.Join(append(parts[:i:i], "."), "/"))
		if err != nil {
			break
		}
		entries, _ := os.ReadDir(folder.Real)
		wanted := look(part)
		if entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return look(e.Name()) != wanted }); len(entries) != 1 {
			break
		}
		parts[i] = entries[0].Name()
	}
	return strings.Join(parts, "/")
}

// look is the same for names that a reader cannot tell apart.
func look(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == '‘' || r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, norm.NFC.String(name))
}
