package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

const writeSchema = `{"type":"object","required":["path","content"],"properties":{
	"path":{"type":"string"},"content":{"type":"string"},"encoding":{"type":"string"}}}`

type writeArgs struct {
	Path     string  `json:"path"`
	Content  *string `json:"content"`
	Encoding string  `json:"encoding"`
}

func writeFile(ctx context.Context, r request, args writeArgs) (string, error) {
	if args.Content == nil {
		return "", required("content")
	}
	if strings.HasSuffix(args.Path, "/") {
		return "", fmt.Errorf("%s names a folder; give a file in it, and the folder is made as well", args.Path)
	}
	p, err := r.resolve(ctx, args.Path)
	if err != nil {
		return "", err
	}
	c := change{path: p, known: true}
	if c.old, err = r.load(p, args.Encoding); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	content, err := r.restore(c, *args.Content)
	if err != nil {
		return "", err
	}
	c.text, c.raw = toLF(strings.TrimPrefix(content, "\ufeff")), []byte(content)
	verb := "Created"
	if c.old != nil {
		verb = "Wrote"
		if err := r.checkSeen(c); err != nil {
			return "", err
		}
		if c.note, err = checkPlaceholder(c.old.Text, c.text); err != nil {
			return "", err
		}
	}
	if err := c.encode(args.Encoding); err != nil {
		return "", unchanged(err)
	}
	return r.commit(ctx, c, fmt.Sprintf("%s %s", verb, p.Display))
}

// checkSeen refuses to replace anything that the model has not been shown.
func (r request) checkSeen(c change) error {
	stored, name := r.Seen(c.path.Real), c.path.Display
	switch k := recall(stored, c.old.hash); {
	case k.whole() || len(c.old.raw) == 0:
		return nil
	case stored == "":
		return fmt.Errorf("nothing was changed: %s already exists; read it first", name)
	case !strings.HasPrefix(stored, c.old.hash):
		return fmt.Errorf("nothing was changed: %s has changed since you read it; read it again first", name)
	case k.unseen.Column > 1:
		return fmt.Errorf("nothing was changed: you have seen only part of %s; use edit_file, or first read on from offset=%d column=%d", name, k.unseen.Line, k.unseen.Column)
	default:
		return fmt.Errorf("nothing was changed: you have seen only part of %s; use edit_file, or first read on from offset=%d", name, k.unseen.Line)
	}
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
