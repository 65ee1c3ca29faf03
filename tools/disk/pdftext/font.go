package pdftext

import (
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"

	"reasonix/tools/disk/textfile"
)

const (
	unknown = string(utf8.RuneError)
	maxCode = 0xffff
)

// font says which text and width each code of a string stands for.
type font struct {
	dictionary pdf.Value
	// codeSize is in bytes.
	codeSize int
	texts    map[int]string
	// widths and usual are in the font's units, of which its size has 1/unit.
	widths      map[int]float64
	usual, unit float64
	// height is that of its letters, over its size.
	height float64
	// simple reads the codes of one byte that texts lacks.
	simple pdf.TextEncoding
	// standard is set where the strings are in an ordinary encoding.
	standard textfile.Encoding
}

type glyph struct {
	text string
	// width is in the font's size.
	width float64
}

// standards has the encodings of Adobe's predefined maps, by a part of their names.
var standards = [][2]string{{"UCS2", "utf-16be"}, {"UTF16", "utf-16be"}, {"RKSJ", "shift_jis"}, {"GB", "gb18030"}, {"B5", "big5"}, {"KSC", "euc-kr"}, {"EUC", "euc-jp"}}

func loadFont(v pdf.Value) *font {
	f := &font{dictionary: v, codeSize: 1, texts: map[int]string{}, widths: map[int]float64{}, usual: 500, unit: 0.001, height: 1}
	if v.Key("Subtype").Name() == "Type0" {
		f.loadComposite(v)
	} else {
		f.simple = (&pdf.Font{V: v}).Encoder()
		f.setWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"))
	}
	if unit := v.Key("FontMatrix").Index(0).Float64(); unit != 0 {
		// A font that is drawn has units of its own, and its widest glyph is about square.
		f.unit, f.usual = unit, 0
		for _, width := range f.widths {
			f.usual = max(f.usual, width/2)
		}
		f.height = cmp.Or(2*f.usual*unit, 1)
	}
	if table := v.Key("ToUnicode"); table.Kind() == pdf.Stream {
		_ = attempt(func() error { pdf.Interpret(table, f.addTexts); return nil }) // a part is better than none
	}
	return f
}

func (f *font) loadComposite(v pdf.Value) {
	inner := v.Key("DescendantFonts").Index(0)
	f.codeSize, f.usual = 2, cmp.Or(inner.Key("DW").Float64(), 1000)
	for _, s := range standards {
		if f.standard.Name == "" && strings.Contains(v.Key("Encoding").Name(), s[0]) {
			f.standard, _ = textfile.Named(s[1])
		}
	}
	// Each entry is a code and a list, or two codes and one width for all between.
	for list, i := inner.Key("W"), 0; i+1 < list.Len(); i += 2 {
		first, next := int(list.Index(i).Int64()), list.Index(i+1)
		if f.setWidths(first, next); next.Kind() != pdf.Array {
			for code := max(0, first); code <= min(int(next.Int64()), maxCode); code++ {
				f.widths[code] = list.Index(i + 2).Float64()
			}
			i++
		}
	}
}

func (f *font) setWidths(first int, list pdf.Value) {
	for i := range list.Len() {
		f.widths[first+i] = list.Index(i).Float64()
	}
}

// addTexts takes one operator of a ToUnicode table.
func (f *font) addTexts(stack *pdf.Stack, op string) {
	switch op {
	case "findresource":
		// The begin that follows needs a dictionary, and any will do.
		stack.Push(f.dictionary)
	case "beginbfchar", "beginbfrange":
		operands(stack)
	case "endbfchar":
		for args := operands(stack); len(args) >= 2; args = args[2:] {
			f.texts[number(args[0].RawString())] = args[1].TextFromUTF16()
		}
	case "endbfrange":
		for args := operands(stack); len(args) >= 3; args = args[3:] {
			first, start := number(args[0].RawString()), []rune(args[2].TextFromUTF16())
			for code := first; code <= min(number(args[1].RawString()), maxCode); code++ {
				if f.texts[code] = args[2].Index(code - first).TextFromUTF16(); len(start) > 0 {
					f.texts[code] = string(start[:len(start)-1]) + string(start[len(start)-1]+rune(code-first))
				}
			}
		}
	}
}

func number(code string) (n int) {
	for _, b := range []byte(code) {
		n = (n<<8 | int(b)) & maxCode
	}
	return n
}

func (f *font) glyphs(raw string) iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		if f.standard.Name != "" {
			if decoded, err := textfile.DecodeAs([]byte(raw), f.standard); err == nil {
				yield(glyph{decoded.Text, float64(len(raw)) / 2})
				return
			}
		}
		for ; len(raw) >= f.codeSize; raw = raw[f.codeSize:] {
			code := number(raw[:f.codeSize])
			if f.texts[code] == "" && f.simple != nil {
				f.texts[code] = f.simple.Decode(raw[:1])
			}
			if !yield(glyph{legible(cmp.Or(f.texts[code], unknown)), cmp.Or(f.widths[code], f.usual) * f.unit}) {
				return
			}
		}
	}
}

// legible parts ligatures, and restores the characters that fonts draw as radicals, so
// that the text can be searched for and quoted.
func legible(text string) string {
	switch r, _ := utf8.DecodeRuneInString(text); {
	case unicode.IsSpace(r):
		return " "
	case unicode.IsControl(r) || !utf8.ValidString(text):
		return unknown
	case 'ﬀ' <= r && r <= 'ﬆ', unicode.Is(unicode.Radical, r):
		return norm.NFKC.String(text)
	}
	return text
}
