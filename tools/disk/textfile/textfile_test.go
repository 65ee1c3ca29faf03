package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func named(name string) Encoding {
	e, _ := Named(name)
	return e
}

func encoded(t rapid.TB, e Encoding, text string) []byte {
	raw, err := e.codec.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestRecognisesEncodings(t *testing.T) {
	for name, texts := range map[string][]string{
		"utf-8":    {"", "plain\n", "\ufeff汉字\r\n", "é" + strings.Repeat("汉", sampleSize)},
		"utf-16le": {"\ufeff汉字😀\r\n"},
		"utf-16be": {"\ufeff汉字\n"},
		"gbk": {"# 计算两个数的和\n", "// 和\n", "模式是\n", "// 返回nil\n", "你好", "這是繁體中文的註釋，請勿刪除\n", "# 計算兩個數的總和並傳回結果\n",
			strings.Repeat("ascii\n", 20_000) + "很晚才出现\n", "x" + strings.Repeat("这是中文 ", sampleSize)},
		"gb18030":      {"这是表情😀符号\n"},
		"windows-1252": {"Größe", "Größe = 5\n", "Die Größe der Datei\n", "café", "Müller", "été à Noël, 5 €", "It’s “quoted”\n"},
		"windows-1251": {"Привет\n", "# привет, мир\nx = 1\n"},
		"koi8-r":       {"# Возвращает сумму двух чисел\n"},
		"shift_jis":    {"表示するアイテム", "// 設定ファイルを読み込みます\n"},
		"euc-jp":       {"日本語のコメント\nn = 1\n", "合計を返す"},
		"euc-kr":       {"합계를 반환"},
		"big5":         {"計算兩個數的和，並且傳回結果"},
	} {
		for _, text := range texts {
			raw, want := encoded(t, named(name), text), strings.TrimPrefix(text, "\ufeff")
			if f, err := Decode(raw); err != nil || f.Encoding.Name != name || f.decoded != want || f.Encoding.Assumed != f.Encoding.Legacy() {
				t.Errorf("%s %.30q: got %v, %v", name, text, f.Encoding.Name, err)
			} else if streamed, err := io.ReadAll(iotest.OneByteReader(NewReader(bytes.NewReader(raw)))); err != nil || string(streamed) != want {
				t.Errorf("%s %.30q streams as %.30q, %v", name, text, streamed, err)
			}
		}
	}
	if f, _ := Decode([]byte("汉字和拼音 caf\xe9\n")); f.Text != "汉字和拼音 caf\ufffd\n" {
		t.Errorf("one stray byte made UTF-8 read as %q", f.Text)
	}
}

func TestNewTextNeedsACertainEncoding(t *testing.T) {
	for name, texts := range map[string][]string{
		"windows-1252": {"café", "größe", "ação"},
		"windows-1250": {"Zażółć gęślą jaźń, żeby sprawdzić kodowanie"},
		"windows-1251": {"да", "привет, мир"},
		"shift_jis":    {"表示するアイテム", "計算"},
		"euc-jp":       {"値", "合計を返す"},
		"euc-kr":       {"합계를 반환"},
		"gbk":          {"张堃喆"},
		"big5":         {"計算"},
	} {
		for _, text := range texts {
			saved := func(code string) []byte { return encoded(t, named(name), "# "+text+"\r\n"+code) }
			f, _ := Decode(saved("x = 1"))
			if got, err := f.Save(strings.TrimSuffix(f.Text, "1") + "2"); err != nil || !bytes.Equal(got, saved("x = 2")) {
				t.Errorf("%s: an ASCII edit gave %q, %v", text, got, err)
			}
			if got, err := f.Save(f.Text + text); !errors.Is(err, ErrUnsure) {
				t.Errorf("%s: adding its own text gave %q, %v", text, got, err)
			}
			f, _ = DecodeAs(saved("x = 1"), named(name))
			if got, err := f.Save(f.Text + text); err != nil || !bytes.Equal(got, saved("x = 1"+text)) {
				t.Errorf("%s: with its encoding named, got %q, %v", text, got, err)
			}
		}
	}
	const ample = "この関数は設定ファイルを読み込みます。\n見つからない場合は、既定のものを使います。\n"
	f, _ := Decode(encoded(t, named("euc-jp"), ample))
	if got, err := f.Save(ample + "値"); err != nil || !bytes.HasSuffix(got, []byte("\n\xc3\xcd")) {
		t.Errorf("with ample text, got %q, %v", got, err)
	}
	if got, err := f.Save(ample + "😀"); err == nil || !strings.Contains(err.Error(), "U+1F600") {
		t.Errorf("got %q, %v", got, err)
	}
	f, _ = DecodeAs([]byte("\x83A\x83C"), UTF8)
	if got, err := f.Save(strings.Replace(f.Text, "A", "B", 1)); err == nil {
		t.Errorf("half a character was replaced: %q", got)
	}
}

func TestBig5IsWrittenAsWindowsReadsIt(t *testing.T) {
	f, _ := DecodeAs(nil, named("cp950"))
	if got, err := f.Save("包港十"); err != nil || string(got) != "\xa5\x5d\xb4\xe4\xa4\x51" {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestMixed(t *testing.T) {
	const legacy = "設定ファイルを読み込みます\n"
	if text, e := Mixed(append([]byte("✓ 通过\n"), encoded(t, named("cp932"), legacy)...)); text != "✓ 通过\n"+legacy || e.Name != "shift_jis" {
		t.Errorf("got %q in %s", text, e.Name)
	}
	if text, e := Mixed([]byte("汉字汉字汉\xe6\xb1")); text != "汉字汉字汉\ufffd" || e.Assumed {
		t.Errorf("cut UTF-8 gave %q in %s", text, e.Name)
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
		set := rapid.SampledFrom([]Encoding{UTF8, utf16LE, utf16BE, named("gbk")}).Draw(t, "charset")
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		head := "\ufefftitle\n"
		if set.Legacy() {
			head = "这是一个中文标题，用来说明文件的内容\n"
		}
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n\n汉字")), 0, 30, -1)
		before, after := head+text.Draw(t, "before"), head+text.Draw(t, "after")
		saved := func(text string) []byte { return encoded(t, set, strings.ReplaceAll(text, "\n", eol)) }
		f, _ := DecodeAs(saved(before), set)
		got, err := f.Save(strings.TrimPrefix(after, "\ufeff"))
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
		if errors.Is(err, ErrUnsure) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		mark := encoded(t, file.Encoding, "~")
		for i := range len(raw) + 1 {
			if bytes.Equal(got, bytes.Join([][]byte{raw[:i], raw[i:]}, mark)) {
				if before, _ := file.Encoding.codec.NewDecoder().Bytes(raw[min(file.bom, i):i]); strings.ReplaceAll(string(before), "\r\n", "\n") == file.Text[:at] {
					return
				}
			}
		}
		t.Fatalf("inserting at %d of %q gave %q", at, raw, got)
	})
}
