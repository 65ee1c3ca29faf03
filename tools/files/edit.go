package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/tools/secret"
)

const editSchema = `{"type":"object","required":["path","old_string","new_string"],"properties":{
	"path":{"type":"string"},"old_string":{"type":"string"},"new_string":{"type":"string"},"replace_all":{"type":"boolean"},"encoding":{"type":"string"}}}`

type editArgs struct {
	Path       string  `json:"path"`
	Old        string  `json:"old_string"`
	New        *string `json:"new_string"`
	ReplaceAll bool    `json:"replace_all"`
	Encoding   string  `json:"encoding"`
}

// maxReplacements bounds the memory of one call.
const maxReplacements = 100_000

func editFile(ctx context.Context, r request, args editArgs) (string, error) {
	switch {
	case args.New == nil:
		return "", fmt.Errorf(`%w; to delete text, pass ""`, required("new_string"))
	case args.Old == "":
		return "", fmt.Errorf("%w and cannot be empty; to create a file, use write_file", required("old_string"))
	case toLF(args.Old) == toLF(*args.New):
		return "", errors.New("nothing was changed: old_string and new_string are the same, line ends aside")
	}
	p, err := r.resolve(ctx, args.Path)
	if err != nil {
		return "", err
	}
	// Even a failed match tells what a file holds.
	if r.Concealed(p.Real) && r.Seen(p.Real) == "" {
		return "", fmt.Errorf("nothing was changed: a rule restricts reading %s; read it first", p.Display)
	}
	old, err := r.load(p, args.Encoding)
	if errors.Is(err, fs.ErrNotExist) {
		err = r.notFound(ctx, p)
	}
	if err != nil {
		return "", err
	}
	c := change{path: p, old: old, known: recall(r.Seen(p.Real), old.hash).whole(), encoding: toRemember(old.named)}
	from, err := r.restore(c, toLF(args.Old))
	if err != nil {
		return "", err
	}
	to, err := r.restore(c, toLF(*args.New))
	if err != nil {
		return "", err
	}
	places, err := c.replace(ctx, from, to, args.ReplaceAll, r.maskerOf(p))
	if err != nil {
		return "", unchanged(err)
	}
	if c.note, err = checkPlaceholder(args.Old, *args.New); err != nil {
		return "", err
	}
	summary := fmt.Sprintf("Edited %s at %s", p.Display, lineList(old.Text, places))
	if len(places) > 1 {
		summary += fmt.Sprintf(": %d replacements", len(places))
	}
	return r.commit(ctx, c, summary)
}

// replace fills in the new content and returns the offsets of the matches. What the
// model knows only as a mask is matched whole or not at all.
func (c *change) replace(ctx context.Context, old, new string, all bool, masker *secret.Masker) (places []int, err error) {
	// Each pass over a large file takes a good part of a second, so Stop is heeded between them.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	secrets := masker.Find(c.old.Text)
	text, step := c.old.Text, 1 // "aa" is ambiguous in "aaa"
	if all {
		step = len(old)
	}
	for at := 0; len(places) <= maxReplacements; at += step {
		i := strings.Index(text[at:], old)
		if i < 0 {
			break
		}
		if at += i; splits(secrets, at) || splits(secrets, at+len(old)) {
			at += 1 - step
			continue
		}
		places = append(places, at)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(places) == 0:
		why := explainMiss(ctx, masker.Mask(text), masker.Mask(old), masker.Mask(new))
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("old_string is not in %s. %s", c.path.Display, why))
	case len(places) > maxReplacements:
		return nil, fmt.Errorf("old_string occurs more than %d times in %s; use a command such as sed", maxReplacements, c.path.Display)
	case len(places) > 1 && !all:
		return nil, fmt.Errorf("old_string occurs %d times in %s, at %s; include more of the text around it, or set replace_all", len(places), c.path.Display, lineList(text, places))
	case len(text)+len(places)*(len(new)-len(old)) > maxChange:
		return nil, tooLarge(c.path)
	}
	// Lines that old and new share are left alone, and so keep their own line ends.
	within := udiff.Lines(old, new)
	for _, at := range places {
		for _, e := range within {
			c.edits = append(c.edits, udiff.Edit{Start: at + e.Start, End: at + e.End, New: e.New})
		}
	}
	if c.text, err = udiff.Apply(text, c.edits); err != nil {
		return nil, err
	}
	c.raw, err = c.old.Apply(c.edits)
	return places, err
}

// lineList names the lines of the first few offsets.
func lineList(text string, places []int) string {
	const most = 20
	var numbers []string
	line, counted := 1, 0
	for _, at := range places[:min(len(places), most)] {
		line, counted = line+strings.Count(text[counted:at], "\n"), at
		numbers = append(numbers, strconv.Itoa(line))
	}
	if numbers = slices.Compact(numbers); len(places) > most {
		numbers = append(numbers, "…")
	}
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}
