package textfile

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/traditionalchinese"

	"reasonix/providers/phrase"
)

// Encode returns the bytes of a new file, in UTF-16 after a byte order mark.
func (e Encoding) Encode(text string) ([]byte, error) {
	if strings.HasPrefix(e.Name, "utf-16") {
		text = "\ufeff" + strings.TrimPrefix(text, "\ufeff")
	}
	raw, err := e.encode(text)
	return []byte(raw), err
}

func (e Encoding) encode(text string) (string, error) {
	encoder := e.codec.NewEncoder()
	if !e.Legacy() {
		return encoder.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		code, err := encoder.String(string(r))
		if err != nil {
			return "", phrase.Errorf("the file is in %s, which has no %q (%U); use an escape or another character, or convert the file with iconv first", e.Name, string(r), r)
		}
		if e.Name == "big5" {
			code = cmp.Or(plainBig5()[r], code)
		}
		out.WriteString(code)
	}
	return out.String(), nil
}

// plainBig5 has the codes of Big5 proper. For a character that Hong Kong's supplement
// repeats, x/text writes the supplement's code, which Windows and iconv cannot read.
var plainBig5 = sync.OnceValue(func() map[rune]string {
	codes, decoder := map[rune]string{}, traditionalchinese.Big5.NewDecoder()
	for code := 0xf9d5; code >= 0xa140; code-- {
		raw := string([]byte{byte(code >> 8), byte(code)})
		if text, _ := decoder.String(raw); utf8.RuneCountInString(text) == 1 && (code < 0xc6a1 || code >= 0xc940) && code != 0xa2cc && code != 0xa2ce {
			codes[[]rune(text)[0]] = raw
		}
	}
	return codes
})
