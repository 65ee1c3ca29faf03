package browser

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"reasonix/tools/sandbox"
)

// filesHost is where the browser finds files. This process answers for it, in place of
// file://, so that the rules on reading hold for whatever a page includes, and so that
// modules and fetch work as they do on a server.
const filesHost = "workspace.localhost"

// outsideHost stands for a folder outside the workspace, so that no address names two files.
const outsideHost = "outside.localhost"

// maxFile and maxServing bound the memory that a page full of photographs takes here.
const maxFile, maxServing = 20 << 20, 2

// site is a folder that pages are served from.
type site struct {
	boundary *sandbox.Boundary
	host     string
	root     string
	// page is the real path that the call was allowed to read.
	page      string
	concealed func(path string) bool
}

// response is the parameters of Fetch.fulfillRequest.
type response struct {
	ID      string   `json:"requestId"`
	Status  int      `json:"responseCode"`
	Headers []header `json:"responseHeaders"`
	Body    []byte   `json:"body"`
}

type header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// openPage opens a file, or a folder's index.
func openPage(b *sandbox.Boundary, name string) (*os.File, sandbox.Path, error) {
	if p, err := b.Resolve(name); err == nil {
		if info, err := os.Stat(p.Real); err == nil && info.IsDir() {
			name += "/index.html"
		}
	}
	return b.Open(name)
}

func (s site) serve(id string, address *url.URL, own bool) response {
	body, kind, err := s.read(address, own)
	status := http.StatusOK
	if err != nil {
		status, body, kind = http.StatusForbidden, []byte(err.Error()), "text/plain; charset=utf-8"
	}
	if errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	}
	return response{id, status, []header{{"Content-Type", kind}, {"X-Frame-Options", "SAMEORIGIN"}}, body}
}

func (s site) read(address *url.URL, own bool) (body []byte, kind string, err error) {
	if s.root == "" || address.Host != s.host || !own {
		return nil, "", errors.New("only a file that has been opened may ask for those around it")
	}
	file, p, err := openPage(s.boundary, s.root+path.Clean("/"+address.Path))
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if p.Real != s.page && s.concealed(p.Real) {
		return nil, "", errors.New("a rule restricts reading " + p.Display)
	}
	if body, err = io.ReadAll(io.LimitReader(file, maxFile+1)); len(body) > maxFile {
		return nil, "", errors.New(p.Display + " is over 20 MB; serve it from a background job")
	}
	s.boundary.Secrets.Masker.Study(p.Real, bytes.NewReader(body))
	kind = cmp.Or(mime.TypeByExtension(path.Ext(p.Display)), http.DetectContentType(body))
	if !utf8.Valid(body) { // The page names its own encoding.
		kind, _, _ = strings.Cut(kind, ";")
	}
	return body, kind, err
}
