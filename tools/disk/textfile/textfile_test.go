package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/traditionalchinese"
	"pgregory.net/rapid"
)

func encoded(t rapid.TB, set *charset, text string) []byte {
	raw, err := set.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestRecognisesEncodings(t *testing.T) {
	for _, c := range []struct {
		set  *charset
		text string
	}{
		{utf8Set, ""}, {utf8Set, "plain\n"}, {utf8Set, "\ufeff汉字\r\n"}, {utf8Set, "é" + strings.Repeat("汉", sampleSize)},
		{utf16LE, "\ufeff汉字😀\r\n"}, {utf16BE, "\ufeff汉字\n"},
		{gbk, "# 计算两个数的和\n"}, {gbk, "// 和\n"}, {gbk, "模式是\n"}, {gbk, "// 返回nil\n"}, {gbk, "這是繁體中文的註釋，請勿刪除\n"},
		{gbk, strings.Repeat("ascii\n", 20_000) + "很晚才出现\n"}, {gb18030, "表情😀符号\n"},
		{gbk, "# 計算兩個數的總和並傳回結果\n"}, {gbk, "# 张堃喆\n"}, {gbk, "x" + strings.Repeat("汉字 ", sampleSize)},
	} {
		raw, want := encoded(t, c.set, c.text), strings.TrimPrefix(c.text, "\ufeff")
		f, err := Decode(raw)
		if err != nil || f.set != c.set || f.decoded != want {
			t.Errorf("%s %.30q: got %v, %v", c.set.name, c.text, f.set.name, err)
		}
		r := NewReader(bytes.NewReader(raw))
		if streamed, err := io.ReadAll(r); err != nil || string(streamed) != want {
			t.Errorf("%s %.30q streams as %.30q, %v", c.set.name, c.text, streamed, err)
		}
	}
}

func TestOtherEncodingsAreNeverMixedOrSplit(t *testing.T) {
	for set, texts := range map[encoding.Encoding][]string{
		charmap.Windows1252:     {"café", "Müller", "größe", "ação", "été à Noël, 5 €"},
		charmap.Windows1251:     {"да", "привет, мир"},
		japanese.ShiftJIS:       {"表示するアイテム", "計算"},
		japanese.EUCJP:          {"合計を返す"},
		korean.EUCKR:            {"합계를 반환"},
		traditionalchinese.Big5: {"計算兩個數的和，並且傳回結果"},
	} {
		for _, text := range texts {
			saved := func(code string) []byte { return encoded(t, &charset{Encoding: set}, "# "+text+"\n"+code) }
			f, _ := Decode(saved("x = 1\n"))
			end := len(f.Text)
			if got, err := f.Apply([]udiff.Edit{{Start: end - 2, End: end - 1, New: "2"}}); err != nil || !bytes.Equal(got, saved("x = 2\n")) {
				t.Errorf("%s: an ASCII edit gave %q, %v", text, got, err)
			}
			if got, err := f.Apply([]udiff.Edit{{Start: end, End: end, New: text}}); err == nil {
				t.Errorf("%s: adding its own text gave %q", text, got)
			}
		}
	}
	f, _ := Decode(encoded(t, &charset{Encoding: japanese.ShiftJIS}, "アイ"))
	if at := strings.Index(f.Text, "A"); at < 0 {
		t.Errorf("the second byte of ア does not show in %q", f.Text)
	} else if got, err := f.Apply([]udiff.Edit{{Start: at, End: at + 1, New: "B"}}); err == nil {
		t.Errorf("half a character was replaced: %q", got)
	}
}

func TestRefusesBinaries(t *testing.T) {
	for _, raw := range []string{"\x7fELF\x02\x01\x00\x00", "\x00", "a\x00b", "%PDF-1.7\n", "\x01\x00\x02\x00", "text\x00more text\n", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if _, err := Decode([]byte(raw)); !errors.Is(err, ErrBinary) {
			t.Errorf("%q: %v", raw, err)
		}
	}
}

func TestEditsInAnyEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := rapid.SampledFrom([]*charset{utf8Set, utf16LE, utf16BE, gbk}).Draw(t, "charset")
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		head := "\ufefftitle\n"
		if set == gbk {
			head = "这是一个中文标题，用来说明文件的内容\n"
		}
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n\n汉字")), 0, 30, -1)
		before, after := head+text.Draw(t, "before"), head+text.Draw(t, "after")
		saved := func(text string) []byte { return encoded(t, set, strings.ReplaceAll(text, "\n", eol)) }
		f, _ := Decode(saved(before))
		got, err := f.Apply(udiff.Lines(f.Text, strings.TrimPrefix(after, "\ufeff")))
		if err != nil || !bytes.Equal(got, saved(after)) {
			t.Fatalf("got %q, %v; want %q", got, err, saved(after))
		}
	})
}

// Whatever the bytes, streaming agrees with decoding, and an insertion only adds.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{"a\r\nb\n\r\r\n", "汉字\xff汉\xe6\xb1", "\xbc\xc6\xcb\xe3\x81", "\xff\xfea\x00\x00\xd8b\x00c", "caf\xe9\x81"} {
		f.Add([]byte(seed), uint(3))
	}
	f.Fuzz(func(t *testing.T, raw []byte, position uint) {
		file, err := Decode(raw)
		if err != nil {
			return
		}
		r := NewReader(bytes.NewReader(raw))
		if streamed, _ := io.ReadAll(r); Clean(streamed) != file.decoded {
			t.Fatalf("streamed %q, decoded %q", streamed, file.decoded)
		}
		runes := []rune(file.Text)
		at := len(string(runes[:position%uint(len(runes)+1)]))
		got, err := file.Apply([]udiff.Edit{{Start: at, End: at, New: "~"}})
		if file.foreign && errors.Is(err, errForeign) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		mark := encoded(t, file.set, "~")
		for i := range len(raw) + 1 {
			if bytes.Equal(got, bytes.Join([][]byte{raw[:i], raw[i:]}, mark)) {
				if before, _ := file.set.NewDecoder().Bytes(raw[min(file.bom, i):i]); strings.ReplaceAll(string(before), "\r\n", "\n") == file.Text[:at] {
					return
				}
			}
		}
		t.Fatalf("inserting at %d of %q gave %q", at, raw, got)
	})
}
