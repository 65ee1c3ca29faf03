package pdftext

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func init() { maxMemory = 30 << 20 }

func stream(dictionary, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dictionary, len(content), content)
}

func says(text string) string { return stream("", "BT /F 12 Tf 72 700 Td "+text+" ET") }

// build makes a PDF with a page for each content stream. They can use the font F, the
// image I and the form X.
func build(trailer string, contents ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", stream("/Subtype/Image", "x"), stream("/Subtype/Form", "BT /F 9 Tf (stamp) Tj ET")}
	var kids string
	for _, content := range contents {
		objects = append(objects, content, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+1))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</I 3 0 R/X 4 0 R>>>>>>", len(contents), kids)
	file, table := bytes.NewBufferString("%PDF-2.0\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R%[3]s>>\nstartxref\n%d\n%%%%EOF\n\x00", len(objects)+1, table, trailer, file.Len())
	return file.Bytes()
}

func read(ctx context.Context, file []byte, want Range) (Excerpt, error) {
	return Read(ctx, bytes.NewReader(file), int64(len(file)), want)
}

// printed.pdf is printed.html, as Chromium prints it.
func TestReadsWhatABrowserPrinted(t *testing.T) {
	t.Parallel()
	file, _ := os.ReadFile("testdata/printed.pdf")
	got, err := read(t.Context(), file, Range{First: 1, Budget: 1000})
	const want = "--- Page 1 of 1 ---\nQuarterly report\n\nThe first office finding: Größe matters, x2. 这是中文的一段文字。日本語のテキスト。\n\nName Qty\nQuince 12\n\nif a:\n    b()\nIn a form\n"
	if err != nil || got != (Excerpt{Text: want}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPagesAndFailures(t *testing.T) {
	t.Parallel()
	book := build("", says("[(ker)20(ned)-300(words)] TJ 0 -14 Td (below) Tj"), stream("", "/I Do"), stream("", "/X Do"), stream("/Filter/FlateDecode", "not zlib"))
	key := strings.Repeat("ab", 32)
	var bomb bytes.Buffer
	packer := zlib.NewWriter(&bomb)
	packer.Write(bytes.Repeat([]byte("1 "), 4<<20))
	packer.Close()
	for name, c := range map[string]struct {
		file []byte
		Range
		want string
	}{
		"one page":    {book, Range{1, 1, 999}, "--- Page 1 of 4 ---\nkerned words\nbelow\n[read_file continues this PDF from offset=2.]"},
		"the budget":  {book, Range{1, 0, 60}, "below\n[read_file continues this PDF from offset=2.]"},
		"a long page": {book, Range{1, 0, 26}, "kerned\n[The rest of this page is left out.]"},
		"scanned":     {book, Range{2, 0, 999}, "probably scanned"},
		"a form":      {book, Range{3, 0, 999}, "stamp\n--- Page 4 of 4 ---\n[Some of this page could not be read"},
		"past":        {book, Range{5, 0, 999}, "ends at page 4"},
		"cut off":     {book[:300], Range{1, 0, 999}, "damaged"},
		"locked":      {build("/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", says("")), Range{1, 0, 999}, "password"},
		"a bomb":      {build("", stream("/Filter/FlateDecode", bomb.String()), says("")), Range{1, 0, 999}, "than is allowed.]\n[read_file continues this PDF from offset=2.]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, err := read(t.Context(), c.file, c.Range); !strings.Contains(fmt.Sprint(got.Text, err), c.want) {
				t.Errorf("got %q, %v", got.Text, err)
			}
		})
	}
}

// ending ends a context once the reading process has taken its file.
type ending struct {
	*bytes.Reader
	cancel func()
}

func (e ending) ReadAt(p []byte, at int64) (int, error) {
	defer e.cancel()
	return e.Reader.ReadAt(p, at)
}

func TestStopEndsAPageTreeThatRunsInACircle(t *testing.T) {
	t.Parallel()
	file := bytes.Replace(build("", says("")), []byte("Kids[6"), []byte("Kids[2"), 1)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Read(ctx, ending{bytes.NewReader(file), cancel}, int64(len(file)), Range{1, 0, 999}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
