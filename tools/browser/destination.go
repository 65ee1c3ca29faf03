package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// destination is a page to open.
type destination struct {
	url    *url.URL
	action tools.Action
	// server is set for an address. For a file, root is the folder that is served.
	server egress.Endpoint
	root   string
}

// locate reads an address as people write one, or the name of a file.
func locate(b *sandbox.Boundary, text string) (*destination, error) {
	address, err := url.Parse(text)
	switch {
	case err == nil && address.Scheme == "file":
		return locateFile(b, address.Path, address)
	case strings.Contains(text, "://"):
	case isFile(b, text):
		return locateFile(b, text, new(url.URL))
	case err == nil && address.Scheme == "" && (isFile(b, address.Path) || namesFile(address.Path)):
		return locateFile(b, address.Path, address)
	default:
		scheme := "https://"
		if to, err := egress.Parse("http://"+text, 0); err == nil && (to.Loopback() || to.Port != 80 && to.Port != 443) {
			scheme = "http://"
		}
		address, err = url.Parse(scheme + text)
	}
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%.200q is neither an http or https address nor a file", text)
	} else if address.Host == filesHost {
		return locateFile(b, "."+address.Path, address)
	} else if address.Host == outsideHost {
		return nil, errors.New("that address stands for a file outside the workspace; give the file's path")
	}
	server, err := egress.Parse(address.String(), 0)
	if err != nil {
		return nil, err
	}
	return &destination{url: address, server: server, action: tools.Action{
		Tool: "browser", Effect: tools.EffectNetwork, Target: server.String(), Preview: address.Redacted(),
	}}, nil
}

func isFile(b *sandbox.Boundary, name string) bool {
	p, err := b.Resolve(name)
	if err != nil {
		return errors.Is(err, sandbox.ErrHidden)
	}
	_, err = os.Stat(p.Real)
	return name != "" && err == nil
}

// namesFile keeps the name of a page that is missing from being taken for a host's.
func namesFile(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return !strings.Contains(strings.Trim(first, "."), ".") && first != "localhost" || strings.HasPrefix(path.Ext(first), ".htm")
}

// locateFile serves the workspace, or for a file outside it that file's folder.
func locateFile(b *sandbox.Boundary, name string, like *url.URL) (*destination, error) {
	file, p, err := openPage(b, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; give a file's path, or an address that starts with http", p.Display)
	} else if err != nil {
		return nil, err
	}
	file.Close()
	host, root, rest := filesHost, ".", p.Display
	if filepath.IsAbs(rest) {
		host = outsideHost
		root, rest = path.Split(rest)
	}
	return &destination{
		url:  &url.URL{Scheme: "http", Host: host, Path: "/" + rest, RawQuery: like.RawQuery, Fragment: like.Fragment},
		root: root, action: tools.Action{Tool: "browser", Effect: tools.EffectRead, Target: p.Real, ReadOnly: true},
	}, nil
}
