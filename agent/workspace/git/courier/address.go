package courier

import (
	"net/url"
	"path/filepath"
	"strings"

	"reasonix/tools/egress"
)

// Address is where a remote is, in any of git's spellings.
type Address string

// Path returns the folder of a remote on this machine, which may be relative.
func (a Address) Path() (string, bool) {
	text := string(a)
	if rest, ok := strings.CutPrefix(text, "file://"); ok {
		// Git takes no notice of a host here.
		path := rest[max(0, strings.IndexByte(rest, '/')):]
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
		return path, true
	}
	colon, slash := strings.IndexByte(text, ':'), strings.IndexByte(text, '/')
	return text, colon < 0 || slash >= 0 && slash < colon || filepath.VolumeName(text) != ""
}

// URL reads the address of another machine, where user@host:path stands for ssh.
func (a Address) URL() (*url.URL, bool) {
	text := string(a)
	if _, local := a.Path(); local || strings.HasPrefix(text, "-") {
		return nil, false
	}
	if !strings.Contains(text, "://") {
		cut := strings.Index(text, "]:") + 1
		if cut == 0 {
			cut = strings.IndexByte(text, ':')
		}
		if strings.HasPrefix(text[cut:], "::") { // the address of a remote helper
			return nil, false
		}
		text = "ssh://" + text[:cut] + "/" + strings.TrimPrefix(text[cut+1:], "/")
	}
	u, err := url.Parse(text)
	return u, err == nil && u.Hostname() != "" && !strings.HasPrefix(u.Host, "-")
}

// Endpoint is the host and port of an address that has a URL.
func (a Address) Endpoint() (egress.Endpoint, bool) {
	u, ok := a.URL()
	if !ok {
		return egress.Endpoint{}, false
	}
	to, err := egress.Parse(u.Scheme+"://"+u.Host, 0)
	return to, err == nil
}

// String is the address without a password, or a token in the place of the name.
func (a Address) String() string {
	// An address that cannot be parsed may hold one too.
	scheme, rest, _ := strings.Cut(string(a), "://")
	at := strings.LastIndexByte(rest[:strings.IndexByte(rest+"/", '/')], '@')
	if at < 0 {
		return string(a)
	} else if strings.HasPrefix(scheme, "http") {
		return scheme + "://" + rest[at+1:]
	}
	name, _, _ := strings.Cut(rest[:at], ":")
	return scheme + "://" + name + rest[at:]
}
