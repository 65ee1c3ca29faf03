// Package pdftext reads the text of a PDF's pages. A small file can unpack to gigabytes or
// send the parser round in circles, so the work is done by a copy of this program, which
// can be ended and whose memory is not the server's.
package pdftext

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"reasonix/providers/phrase"
)

const (
	maxFile = 100 << 20
	maxTime = 10 * time.Second
)

// maxMemory is a variable so that a test need not fill it.
var maxMemory uint64 = 400 << 20

// Range selects pages.
type Range struct {
	// First counts from 1, and Pages is zero for as many as fit.
	First, Pages int
	// Budget is the most characters to return, give or take a note.
	Budget int
}

// Excerpt is the text of some pages, for the model, each under a heading.
type Excerpt struct {
	Text string
	// Next is the first page that is left out, or zero.
	Next int
}

// report is one message from the reading process: first the count of pages or a failure,
// and then each page.
type report struct {
	Total   int
	Locked  bool
	Failure string

	Page int
	Text string
	// Pictured is set if the page has an image, and Damaged if some of it could not be read.
	Pictured, Damaged bool
}

// Is reports whether a file is a PDF.
func Is(file io.ReaderAt) bool {
	head := make([]byte, len(header))
	n, _ := file.ReadAt(head, 0)
	return string(head[:n]) == header
}

const header = "%PDF-"

// Read returns the pages of a range that fit its budget.
func Read(ctx context.Context, file io.ReaderAt, size int64, want Range) (Excerpt, error) {
	if size > maxFile {
		return Excerpt{}, phrase.Errorf("the PDF is over the limit of %d MB; split it, or use a command such as pdftotext", maxFile>>20)
	}
	reports, err := run(ctx, io.NewSectionReader(file, 0, size), job{want, size, maxMemory})
	switch {
	case err != nil:
		return Excerpt{}, err
	case len(reports) == 0:
		return Excerpt{}, phrase.Errorf("the PDF takes more time or memory to open than is allowed; it may be damaged")
	case reports[0].Locked:
		return Excerpt{}, phrase.Errorf("the PDF is encrypted, or locked with a password; it needs an unlocked copy, which qpdf --decrypt can make")
	case reports[0].Total == 0:
		return Excerpt{}, phrase.Errorf("the PDF is damaged, or of a kind that cannot be read here (%.200s); a command such as pdftotext may do better", cmp.Or(reports[0].Failure, "0 pages"))
	case want.First > reports[0].Total:
		return Excerpt{}, phrase.Errorf("the PDF ends at page %d", reports[0].Total)
	}
	return excerpt(reports[1:], reports[0].Total, want), nil
}

func run(ctx context.Context, content io.Reader, j job) (reports []report, err error) {
	self := "/proc/self/exe" // which outlasts an update
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	order, _ := json.Marshal(j)
	cmd := exec.CommandContext(ctx, self, role, string(order))
	cmd.Stdin, cmd.Env = content, []string{}
	// However it ended, the pages that it finished are good.
	out, err := cmd.Output()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	for line := range bytes.Lines(out) {
		var r report
		if json.Unmarshal(line, &r) == nil { // the library prints complaints of its own
			reports = append(reports, r)
		}
	}
	return reports, nil
}

func excerpt(pages []report, total int, want Range) Excerpt {
	var text strings.Builder
	room, next := want.Budget, want.First
	for _, page := range pages {
		block := page.block(total)
		if room -= utf8.RuneCountInString(block); room < 0 && next > want.First {
			break
		} else if room < 0 {
			block = fmt.Sprintf("%.*s\n[The rest of this page is left out.]\n", want.Budget, block)
		}
		text.WriteString(block)
		next++
	}
	if len(pages) == 0 {
		text.WriteString(report{Page: next, Text: "[This page takes more time or memory to read than is allowed.]"}.block(total))
		next++
	}
	if next > total {
		next = 0
	}
	if next > 0 {
		fmt.Fprintf(&text, "[read_file continues this PDF from offset=%d.]", next)
	}
	return Excerpt{text.String(), next}
}

func (r report) block(total int) string {
	text := strings.TrimSpace(r.Text)
	switch {
	case r.Damaged:
		text += "\n[Some of this page could not be read; a command such as pdftotext may do better.]"
	case text == "" && r.Pictured:
		text = "[No text, only a picture: the page is probably scanned. To see it, make an image with a command such as pdftoppm -png, or run OCR.]"
	case text == "":
		text = "[No text.]"
	}
	return fmt.Sprintf("--- Page %d of %d ---\n%s\n", r.Page, total, strings.TrimSpace(text))
}
