package ui

import (
	"context"
	"embed"
	"fmt"
	"io"
	"strings"

	"github.com/a-h/templ"
)

// The files are those of the npm package lucide-static 1.94.0.
//
//go:embed lucide/*.svg
var lucide embed.FS

// Icon draws the icon of that name in lucide/, in the colour of the text. It is
// hidden from screen readers, so its control needs a label.
func Icon(name string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		file, err := lucide.ReadFile("lucide/" + name + ".svg")
		if err != nil {
			return fmt.Errorf("icon: %w", err)
		}
		_, shapes, _ := strings.Cut(string(file), "\n>\n")
		_, err = fmt.Fprintf(w, `<svg class="icon icon-%s" viewBox="0 0 24 24" aria-hidden="true">%s`, name, strings.Join(strings.Fields(shapes), " "))
		return err
	})
}
