// Package assets embeds and serves the page's styles, scripts and images.
//
// Every file under static/ is served below one address that changes with the
// content, so browsers may keep it for ever and modules can import each other by
// relative name. All of static/css is joined into app.css, and every file directly
// in static/js is loaded on every page; anything else loads when asked for.
// Third-party files stay unmodified under static/vendor/NAME-VERSION; a large one
// is kept as FILE.gz and served as FILE. CodeMirror comes as many packages, so
// static/codemirror is bundled from those that codemirror/ pins.
package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:generate npm --prefix codemirror run build

//go:embed static
var static embed.FS

// Stylesheet names the file that joins all of static/css.
const Stylesheet = "app.css"

// Path returns the address of a file under static/, without any path prefix.
func Path(name string) string { return "/assets/" + Version() + "/" + name }

// Scripts names the modules directly in a folder under static/.
func Scripts(folder string) []string {
	names, _ := fs.Glob(static, "static/"+folder+"/*.js") // fails only on a bad pattern
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, "static/")
	}
	return names
}

// Version hashes our own files. A vendored file counts by its name, which holds
// its release, so that megabytes of rarely used script are never paged in.
var Version = sync.OnceValue(func() string {
	sum := sha256.New()
	fs.WalkDir(static, "static", func(name string, _ fs.DirEntry, _ error) error {
		sum.Write([]byte(name))
		if !strings.HasPrefix(name, "static/vendor/") {
			content, _ := static.ReadFile(name) // a folder has none
			sum.Write(content)
		}
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

// Serve answers a request for the address that Path gave, of which rest is the
// part after "/assets/".
func Serve(w http.ResponseWriter, r *http.Request, rest string) {
	requested, name, _ := strings.Cut(rest, "/")
	load, zipped := read, strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
	if zipped {
		load = readCompressed
	}
	content, err := load(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	h := w.Header()
	if zipped {
		h.Set("Content-Encoding", "gzip")
	}
	h.Add("Vary", "Accept-Encoding")
	h.Set("Content-Type", mediaType(name))
	// A tab opened before an upgrade still gets its files, but must not keep them.
	h.Set("Cache-Control", "no-cache")
	if requested == Version() {
		h.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Write(content)
}

// mediaType does not trust the system's table for scripts and styles: Windows
// often maps them to text/plain, which browsers refuse.
func mediaType(name string) string {
	switch ext := path.Ext(name); ext {
	case ".js", ".mjs":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".woff2":
		return "font/woff2"
	case "":
		return "text/plain; charset=utf-8"
	default:
		return mime.TypeByExtension(ext)
	}
}

func read(name string) ([]byte, error) {
	if packed, err := static.Open("static/" + name + ".gz"); err == nil {
		content, err := gzip.NewReader(packed)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(content)
	}
	if name != Stylesheet {
		return static.ReadFile("static/" + name)
	}
	var all []byte
	names, _ := fs.Glob(static, "static/css/*.css")
	for _, name := range names {
		content, err := static.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all = append(all, content...)
	}
	return all, nil
}

var compressed sync.Map // file name to its gzipped bytes

func readCompressed(name string) ([]byte, error) {
	if packed, err := static.ReadFile("static/" + name + ".gz"); err == nil {
		return packed, nil
	}
	if kept, ok := compressed.Load(name); ok {
		return kept.([]byte), nil
	}
	content, err := read(name)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	z.Write(content)
	z.Close()
	compressed.Store(name, packed.Bytes())
	return packed.Bytes(), nil
}
