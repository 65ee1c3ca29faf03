// Package textfile reads people's files as text, whether they were saved in
// UTF-8, UTF-16 or GBK, and changes them without disturbing any byte outside the
// change. Of a file in any other encoding, only the ASCII can be read or changed.
package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	// headSize is how much of a file's start decides whether it is text.
	headSize = 4 << 10
	// sampleSize is how much, from the first byte outside ASCII, decides its encoding.
	sampleSize = 16 << 10
)

// charset is an encoding with the name that messages give it.
type charset struct {
	name string
	encoding.Encoding
}

var (
	utf8Set = &charset{"UTF-8", unicode.UTF8}
	utf16LE = &charset{"UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	utf16BE = &charset{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	gbk     = &charset{"GBK", simplifiedchinese.GBK}
	gb18030 = &charset{"GB18030", simplifiedchinese.GB18030}
)

// inspect judges a file by its head. It returns a charset only for a byte order
// mark, with the length of that.
func inspect(head []byte) (set *charset, bom int, isText bool) {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return utf8Set, 3, true
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("%PDF-")),
		bytes.HasPrefix(head, []byte("\x89PNG")), bytes.HasPrefix(head, []byte("\xff\xd8\xff")):
		return nil, 0, false
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return utf16LE, 2, true
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return utf16BE, 2, true
	}
	return nil, 0, bytes.IndexByte(head, 0) < 0
}

// asciiPrefix returns how many bytes at the start of b are ASCII.
func asciiPrefix(b []byte) int {
	rest, word := b, binary.LittleEndian.Uint64
	for len(rest) >= 32 && (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&0x8080808080808080 == 0 {
		rest = rest[32:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

// unmarked returns the charset of a file without a byte order mark, from a sample
// that begins at its first byte outside ASCII.
func unmarked(sample []byte) *charset {
	if utf8.Valid(sample) {
		return utf8Set
	}
	for _, set := range []*charset{utf8Set, gbk, gb18030} {
		// A full sample may end inside a character, which the decoder then leaves.
		text := make([]byte, 3*len(sample))
		n, _, _ := set.NewDecoder().Transform(text, sample, len(sample) < sampleSize)
		if text = text[:n]; set == utf8Set && bytes.HasPrefix(sample, text) || set != utf8Set && isChinese(text) {
			return set
		}
	}
	return utf8Set
}

// isChinese reports whether decoded text is whole and at least a quarter in GB 2312,
// as traditional Chinese is too. Latin-1 and Shift JIS often decode, but not to that.
func isChinese(text []byte) bool {
	common, _ := encoding.ReplaceUnsupported(simplifiedchinese.HZGB2312.NewEncoder()).Bytes(text)
	wide := (len(text) - utf8.RuneCount(text)) / 2 // each takes three bytes
	return !bytes.ContainsRune(text, utf8.RuneError) && 4*bytes.Count(common, []byte{encoding.ASCIISub}) <= 3*wide
}
