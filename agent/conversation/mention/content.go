package mention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/pdftext"
	"reasonix/tools/disk/textfile"
	"reasonix/tools/pathname"
	"reasonix/tools/sandbox"
	"reasonix/tools/walk"
)

const (
	maxEntries = 300
	// minRoom is the least of a file that is worth including.
	minRoom = 500
)

var errFull = phrase.Errorf("the message already brings in as much as it may")

// add appends one block for the model.
func (x *expander) add(tag, name, body string) {
	if x.Text != "" {
		x.Text += "\n"
	}
	block := fmt.Sprintf("<%s name=%q>\n%s\n</%s>", tag, name, strings.TrimSuffix(body, "\n"), tag)
	x.Text, x.room = x.Text+block, x.room-utf8.RuneCountInString(block)
}

func (x *expander) cutShort(name string) {
	x.Notices = append(x.Notices, phrase.New("@%s is long; only part of it was included.", name))
}

func (x *expander) addPath(ctx context.Context, p sandbox.Path, lines pathname.Lines) error {
	if x.conceals(p.Real) {
		return errConcealed
	}
	if x.room < minRoom {
		return errFull
	}
	file, err := x.Boundary.OpenReal(p.Real)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return x.addFolder(ctx, p)
	}
	if pdftext.Is(file) {
		return x.addPDF(ctx, p, file, info.Size(), lines)
	}
	if err = x.addText(ctx, p, file, lines); errors.Is(err, textfile.ErrBinary) {
		return x.addBinary(p, file, info.Size())
	}
	return err
}

func (x *expander) addText(ctx context.Context, p sandbox.Path, file *os.File, lines pathname.Lines) error {
	// The hash comes first: if the file changes meanwhile, it counts as unseen.
	hash, err := textfile.Hash(io.LimitReader(file, maxEach*utf8.UTFMax))
	if err != nil {
		return err
	}
	want := textfile.Range{From: textfile.Position{Line: max(1, lines.First)}, Budget: min(maxEach, x.room)}
	masker := x.Boundary.Secrets.Masker
	masker.Study(p.Real, file)
	want.Through = masker.Reader
	if lines.First > 0 {
		want.Lines = lines.Last - lines.First + 1
	}
	page, err := textfile.ReadPage(ctx, file, want)
	switch {
	case err != nil:
		return err
	case page.Lines == 0 && lines.First > 0:
		return phrase.Errorf("it ends at line %d", page.Total)
	case page.Gap.Line == 0 && want.From.Line == 1:
		x.Saw = append(x.Saw, tools.Sighting{Path: p.Real, Hash: hash})
	case page.Gap.Line > 0 && (lines.Last == 0 || page.Gap.Line <= lines.Last):
		x.cutShort(p.Display)
	}
	if page.More {
		page.Text += fmt.Sprintf("[The file goes on; read_file continues it from offset=%d.]", want.From.Line+page.Lines)
	}
	if note := page.Encoding.Note(); note != "" {
		page.Text += "[" + note + " read_file takes another encoding.]"
	}
	x.add("file", p.Display, cmp.Or(page.Text, "[The file is empty.]"))
	return nil
}

// addPDF takes a range of lines for one of pages.
func (x *expander) addPDF(ctx context.Context, p sandbox.Path, file *os.File, size int64, pages pathname.Lines) error {
	want := pdftext.Range{First: max(1, pages.First), Budget: min(maxEach, x.room)}
	if pages.First > 0 {
		want.Pages = pages.Last - pages.First + 1
	}
	x.lookups += maxLookups / 20 // each may take seconds
	excerpt, err := pdftext.Read(ctx, file, size, want)
	if err != nil {
		// The model too must know why it has not got what the message speaks of.
		x.add("file", p.Display, "[Not shown: "+err.Error()+".]")
		return err
	}
	if excerpt.Next > 0 && (pages.Last == 0 || excerpt.Next <= pages.Last) {
		x.cutShort(p.Display)
	}
	x.add("file", p.Display, x.Boundary.Secrets.Masker.Mask(excerpt.Text))
	return nil
}

func (x *expander) addBinary(p sandbox.Path, file *os.File, size int64) error {
	mediaType, isImage := textfile.MediaType(file)
	if !isImage {
		x.add("file", p.Display, fmt.Sprintf("[A binary file (%s, %d bytes), not shown.]", mediaType, size))
		return nil
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, textfile.MaxImage+1))
	if err == nil {
		err = x.addImage(providers.Image{MediaType: mediaType, Data: data})
	}
	if err == nil {
		x.add("file", p.Display, "[An image, attached.]")
	}
	return err
}

func (x *expander) addImage(image providers.Image) error {
	switch {
	case len(image.Data) > textfile.MaxImage:
		return phrase.Errorf("an image may have at most %.2f MB", textfile.MaxImage/1e6)
	case len(x.Images) == maxImages:
		return phrase.Errorf("a message may refer to at most %d images", maxImages)
	}
	x.Images = append(x.Images, image)
	return nil
}

func (x *expander) addFolder(ctx context.Context, p sandbox.Path) error {
	var listing strings.Builder
	entries := 0
	err := walk.Ordered(ctx, p.Real, x.walkOptions(), func(e walk.Entry) error {
		if entries++; entries > maxEntries || listing.Len() > min(maxEach, x.room) {
			listing.WriteString("[There is more; use ls or glob.]")
			x.cutShort(p.Display)
			return fs.SkipAll
		}
		listing.WriteString(withSlash(e.Rel, e.IsDir()) + "\n")
		return nil
	})
	if err == nil {
		x.add("folder", p.Display, cmp.Or(listing.String(), "[The folder is empty.]"))
	}
	return err
}

func (s Sources) walkOptions() walk.Options {
	workspace, _ := s.Boundary.Resolve(".")
	return walk.Options{Top: workspace.Real, Skip: func(e walk.Entry) bool { return s.skips(e.Path) }}
}

func withSlash(name string, isDir bool) string {
	if isDir {
		return name + "/"
	}
	return name
}

func (x *expander) addResource(ctx context.Context, server, uri string) error {
	if x.room < minRoom {
		return errFull
	}
	name := server + ":" + uri
	x.lookups += maxLookups / 50 // a request costs far more than a look at the disk
	text, images, err := x.Resource(ctx, server, uri)
	if err != nil {
		return err
	}
	text = x.Boundary.Secrets.Masker.Mask(text)
	if kept := fmt.Sprintf("%.*s", min(maxEach, x.room), text); len(kept) < len(text) {
		text = kept + "\n[The rest is left out.]"
		x.cutShort(name)
	}
	x.add("resource", name, text)
	for _, image := range images {
		if err := x.addImage(image); err != nil {
			return err
		}
	}
	return nil
}
