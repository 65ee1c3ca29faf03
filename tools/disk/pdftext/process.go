package pdftext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// role is the first argument of the reading process. Any program that imports this
// package can play it, tests included.
const role = "internal:read-pdf"

// job is the second argument. The file comes on standard input.
type job struct {
	Range
	Size   int64
	Memory uint64
}

func init() {
	var j job
	if len(os.Args) == 3 && os.Args[1] == role && json.Unmarshal([]byte(os.Args[2]), &j) == nil {
		go j.keepBounds()
		j.do(os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// keepBounds ends the process when it has had its time or its memory.
func (j job) keepBounds() {
	debug.SetMaxStack(64 << 20)
	held := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for began := time.Now(); time.Since(began) < maxTime; time.Sleep(5 * time.Millisecond) {
		if metrics.Read(held); held[0].Value.Uint64() > j.Memory {
			break
		}
	}
	os.Exit(1)
}

func (j job) do(in io.Reader, out io.Writer) {
	send := func(r report) {
		line, _ := json.Marshal(r)
		fmt.Fprintf(out, "\n%s\n", line)
	}
	var file *pdf.Reader
	total := 0
	if err := attempt(func() (err error) {
		if file, err = open(in, j.Size); err == nil {
			total = file.NumPage()
		}
		return err
	}); err != nil {
		send(report{Locked: errors.Is(err, pdf.ErrInvalidPassword) || strings.Contains(err.Error(), "encrypt"), Failure: err.Error()})
		return
	}
	send(report{Total: max(0, total)})
	for n, room := j.First, j.Budget; n <= total && room > 0 && (j.Pages == 0 || n-j.First < j.Pages); n++ {
		s := &sheet{limit: utf8.UTFMax * j.Budget}
		err := attempt(func() error { return s.read(file.Page(n)) })
		page := report{Page: n, Text: s.text.String(), Pictured: s.pictured, Damaged: err != nil || s.illegible > s.text.Len()/20}
		send(page)
		room -= utf8.RuneCountInString(page.block(total))
	}
}

func open(in io.Reader, size int64) (*pdf.Reader, error) {
	content := make([]byte, size)
	if _, err := io.ReadFull(in, content); err != nil {
		return nil, err
	}
	// The library insists on version 1, and on nothing after the end mark. Viewers do not.
	copy(content, "%PDF-1.7\n")
	if end := bytes.LastIndex(content, []byte("%%EOF")); end >= 0 {
		content = content[:end+len("%%EOF")]
	}
	return pdf.NewReader(bytes.NewReader(content), int64(len(content)))
}

// attempt catches the panics by which the library reports a malformed file.
func attempt(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return work()
}
