// Package textfile turns people's files and programs' output into text, and changes a
// file without disturbing any byte outside the change. What is not Unicode is read in the
// encoding that a detector finds likeliest, or that the caller names.
//
// An editor needs Decode or DecodeAs, File.Encoding and File.Save. NewReader and
// ReadPage stream a file of any size, and Mixed reads output.
package textfile

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"reasonix/providers/phrase"
)

// headSize is how much of a file's start decides whether it is text.
const headSize = 4 << 10

// Encoding is how a file's bytes stand for text. The zero value leaves that to be found out.
type Encoding struct {
	// Name is one that Named takes.
	Name string
	// Assumed is set when only the detector says so.
	Assumed bool
	// Doubtful is set when it had too little to go by for new text to be written.
	Doubtful bool

	codec encoding.Encoding
}

var (
	// UTF8 is what a file is unless something says otherwise.
	UTF8    = Encoding{Name: "utf-8", codec: unicode.UTF8}
	utf16LE = Encoding{Name: "utf-16le", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	utf16BE = Encoding{Name: "utf-16be", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
)

// Named returns the encoding that browsers, IANA or Python know by a name. An empty
// name gives the zero Encoding.
func Named(name string) (Encoding, error) {
	label := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(name)))
	label = cmp.Or(map[string]string{
		"cp932": "shift_jis", "shiftjis": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "eucjp": "euc-jp", "euckr": "euc-kr",
		"latin-1": "latin1", "utf-8-sig": "utf-8", "utf-16-le": "utf-16le", "utf-16-be": "utf-16be",
	}[label], label)
	if label == "" || label == "auto" {
		return Encoding{}, nil
	}
	codec, err := htmlindex.Get(label)
	if err == nil {
		label, _ = htmlindex.Name(codec)
	} else {
		codec, _ = ianaindex.IANA.Encoding(label)
	}
	// In ISO-2022 a byte's meaning depends on all before it, so no edit could be local,
	// and EBCDIC would hide a file's secrets from their masking.
	if table, ok := codec.(*charmap.Charmap); codec == nil || label == "replacement" || label == "iso-2022-jp" || ok && table.DecodeByte('a') != 'a' {
		return Encoding{}, phrase.Errorf("%.40q is not an encoding that Reasonix reads; use a name such as windows-1252, shift_jis or gbk, or convert the file with iconv", name)
	}
	return Encoding{Name: label, codec: codec}, nil
}

// Legacy reports whether the encoding is known and is not one of Unicode's.
func (e Encoding) Legacy() bool { return e.codec != nil && !strings.HasPrefix(e.Name, "utf-") }

// Note tells the model of an assumed encoding, and is empty for any other.
func (e Encoding) Note() string {
	if !e.Assumed {
		return ""
	}
	return "Not UTF-8; read as " + e.Name + ", which is a guess."
}

// inspect judges a file by its head. A byte order mark outranks the named encoding.
func inspect(head []byte, named Encoding) (e Encoding, bom int, isText bool) {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return UTF8, 3, true
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("%PDF-")),
		bytes.HasPrefix(head, []byte("\x89PNG")), bytes.HasPrefix(head, []byte("\xff\xd8\xff")):
		return named, 0, false
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return utf16LE, 2, true
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return utf16BE, 2, true
	}
	// Text in UTF-16 has a NUL in each space and line end, and other text has none.
	wide, hasNUL := strings.HasPrefix(named.Name, "utf-16"), bytes.IndexByte(head, 0) >= 0
	if wide && !hasNUL {
		named = Encoding{}
	}
	return named, 0, wide || !hasNUL
}
