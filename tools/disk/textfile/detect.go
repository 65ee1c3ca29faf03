package textfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding/charmap"
)

const (
	// sampleSize is how much decides a file's encoding. It starts lead bytes ahead of the
	// first one outside ASCII, to hold the whole of that word.
	sampleSize = 16 << 10
	lead       = 40
	// evidenceSize is how much the detector is given. It takes milliseconds for that.
	evidenceSize = 1 << 10
	// Under leastConfidence the detector's answers are noise. From sureConfidence, with
	// sureCharacters different ones, it took no multi-byte encoding for another in
	// 7,000 samples of GNU programs' Chinese, Japanese and Korean messages.
	leastConfidence = 0.3
	sureConfidence  = 0.95
	sureCharacters  = 24
)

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

// detect returns the encoding of a sample that has no byte order mark.
func detect(sample []byte) Encoding {
	if isUTF8(sample) {
		return UTF8
	}
	var evidence []byte
	for line := range bytes.Lines(sample) {
		if asciiPrefix(line) < len(line) && len(evidence) < evidenceSize {
			evidence = append(evidence, line[:min(len(line), evidenceSize)]...)
		}
	}
	// The detector says nothing of a word or two, unless it sees them several times.
	for _, result := range chardet.DetectAll(bytes.Repeat(append(evidence, '\n'), 1+200/len(evidence))) {
		for _, name := range candidates(result) {
			e, _ := Named(name)
			text := make([]byte, 3*len(sample))
			// A full sample may end inside a character, which the decoder then leaves.
			n, _, _ := e.codec.NewDecoder().Transform(text, sample, len(sample) < sampleSize)
			if !bytes.ContainsRune(text[:n], utf8.RuneError) {
				// Encodings of one byte a letter have siblings that differ in a letter or two.
				_, singleByte := e.codec.(*charmap.Charmap)
				e.Assumed, e.Doubtful = true, singleByte || result.Confidence < sureConfidence || variety(text[:n]) < sureCharacters
				return e
			}
		}
	}
	e, _ := Named("windows-1252") // as browsers do
	e.Assumed, e.Doubtful = true, true
	return e
}

// candidates names the encodings that a result stands for. The detector gives some of
// the rarer ones mostly for files in a common neighbour.
func candidates(result chardet.Result) []string {
	e, _ := Named(result.Charset)
	switch {
	case !e.Legacy() || result.Confidence < leastConfidence || slices.Contains([]string{"macintosh", "ibm855", "windows-1254"}, e.Name):
		return nil
	case e.Name == "x-mac-cyrillic":
		return []string{"windows-1251"}
	case e.Name == "gbk":
		return []string{"gbk", "gb18030"}
	}
	return []string{e.Name}
}

// isUTF8 lets a few stray bytes pass, as where a program cut a line short. The detector
// rules UTF-8 out at the first.
func isUTF8(sample []byte) bool {
	if utf8.Valid(sample) {
		return true
	}
	valid := bytes.ToValidUTF8(sample, nil)
	return len(valid)-utf8.RuneCount(valid) >= 3*(len(sample)-len(valid))
}

// variety counts the different characters outside ASCII.
func variety(text []byte) int {
	runes := slices.DeleteFunc(bytes.Runes(text), func(r rune) bool { return r < utf8.RuneSelf })
	slices.Sort(runes)
	return len(slices.Compact(runes))
}

// Mixed decodes what programs printed, in which only some lines may be in a legacy
// encoding. The encoding that it returns is that of those lines.
func Mixed(raw []byte) (string, Encoding) {
	var sample []byte
	for line := range bytes.Lines(raw) {
		if len(sample) < sampleSize && !utf8.Valid(line) {
			sample = append(sample, line[max(0, asciiPrefix(line)-lead):]...)
		}
	}
	if len(sample) == 0 || bytes.IndexByte(sample, 0) >= 0 {
		return Clean(raw), UTF8
	}
	e := detect(sample[:min(len(sample), sampleSize)])
	var text []byte
	for line := range bytes.Lines(raw) {
		if !utf8.Valid(line) {
			line, _ = e.codec.NewDecoder().Bytes(line) // decoders replace, and never fail
		}
		text = append(text, line...)
	}
	return string(text), e
}
