package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"reasonix/providers"
	"reasonix/tools"
	"reasonix/tools/disk/pdftext"
	"reasonix/tools/disk/textfile"
)

const readSchema = `{"type":"object","required":["path"],"properties":{
	"path":{"type":"string"},"offset":{"type":"integer"},"limit":{"type":"integer"},"column":{"type":"integer"},"encoding":{"type":"string"},"reveal":{"type":"boolean"}}}`

type readArgs struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset"`
	Limit    int    `json:"limit"`
	Column   int    `json:"column"`
	Reveal   bool   `json:"reveal"`
	Encoding string `json:"encoding"`
}

func readFile(ctx context.Context, r request, args readArgs) (string, error) {
	if args.Offset < 0 || args.Limit < 0 || args.Column < 0 {
		return "", errors.New("offset, limit and column cannot be negative; lines count from 1")
	}
	r.reveal = args.Reveal
	src, err := r.openToRead(ctx, args.Path)
	if err != nil {
		return "", err
	}
	defer src.Close()
	if src.info.IsDir() {
		return "", fmt.Errorf("%s is a folder; list it with ls", src.Display)
	}
	if pdftext.Is(src) {
		pages, err := pdftext.Read(ctx, src, src.info.Size(), pdftext.Range{First: max(args.Offset, 1), Pages: args.Limit, Budget: budget})
		if err != nil {
			return "", fmt.Errorf("%s: %w", src.Display, err)
		}
		return pages.Text, nil
	}
	// The hash comes first: if the file changes meanwhile, it counts as unseen.
	var hash string
	if src.info.Size() <= maxChange {
		if hash, err = textfile.Hash(io.LimitReader(src, maxChange)); err != nil {
			return "", named(src.Path, err)
		}
	}
	known := recall(r.Seen(src.Real), hash)
	encoding, err := textfile.Named(cmp.Or(args.Encoding, known.encoding))
	if err != nil {
		return "", err
	}
	from := textfile.Position{Line: max(args.Offset, 1), Column: args.Column}
	r.masker().Study(src.Real, src)
	page, err := textfile.ReadPage(ctx, src, textfile.Range{From: from, Lines: args.Limit, Budget: budget, Encoding: encoding, Through: r.masker().Reader})
	switch {
	case errors.Is(err, textfile.ErrBinary):
		return r.readBinary(src)
	case err != nil:
		return "", named(src.Path, err)
	case page.Lines == 0 && from.Line > 1:
		return "", fmt.Errorf("offset %d is past the end: %s has %s", from.Line, src.Display, plural(page.Total, "line", "lines"))
	}
	r.Detail.Count = page.Lines
	note := encodingNote(page.Encoding)
	if known.encoding = toRemember(encoding); encoding.Name != "" && strings.ContainsRune(page.Text, utf8.RuneError) {
		known.encoding, note = "", "[Some bytes are not "+page.Encoding.Name+". Name another encoding, or none to have it detected.]"
	}
	if hash != "" {
		r.Detail.Saw = &tools.Sighting{Path: src.Real, Hash: known.after(from, page.Gap).String()}
	}
	return cmp.Or(page.Text, "[The file is empty.]") + strings.TrimSpace(continuation(page, from.Line, src.info.Size())+" "+note), nil
}

func continuation(page textfile.Page, first int, size int64) string {
	if !page.More {
		return ""
	}
	total := fmt.Sprint(page.Total)
	if page.Total < 0 {
		total = fmt.Sprintf("a file of %d MB", size>>20)
	}
	next := first + page.Lines
	return fmt.Sprintf("[Lines %d-%d of %s. Continue with offset=%d.]", first, next-1, total, next)
}

func (r request) readBinary(src source) (string, error) {
	size := src.info.Size()
	mediaType, isImage := textfile.MediaType(src)
	if !isImage {
		return fmt.Sprintf("%s is a binary file (%s, %d bytes) and is not shown.", src.Display, mediaType, size), nil
	}
	if size > textfile.MaxImage {
		return "", fmt.Errorf("%s is an image of %d bytes, over the limit of %d; make a smaller copy and read that", src.Display, size, textfile.MaxImage)
	}
	data, err := io.ReadAll(io.NewSectionReader(src, 0, size))
	if err != nil {
		return "", named(src.Path, err)
	}
	r.Images = append(r.Images, providers.Image{MediaType: mediaType, Data: data})
	return fmt.Sprintf("%s is an image (%s, %d bytes).", src.Display, mediaType, size), nil
}
