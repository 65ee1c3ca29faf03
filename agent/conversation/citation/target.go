package citation

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/util"
)

// target is a link's destination taken apart.
type target struct {
	// path is read as a URL; verbatim is for a name that really holds %, # or ?.
	path, verbatim string
	hasLines       bool
	line, endLine  int
}

var (
	// lineSuffix matches :12, :12-20, :12:5, #L12, #L12-L20 and #L12C5-L20C9.
	lineSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?::L?|#L)(\d+)(?:[:C]\d+)?(?:[-–]L?(\d+)(?:[:C]\d+)?)?$`)
	})
	// elsewhere matches anchors and addresses. Telling mailto:a from Makefile:12
	// takes knowing that the few schemes followed by a number are not files.
	elsewhere = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:$|[#?]|//|www\.|(?:tel|sms|geo|doi|arxiv|localhost|127\.0\.0\.1):|[a-z][a-z0-9+.-]+://|[a-z][a-z0-9+-]+:(?:[^\dL]|L\D))`)
	})
	// columnRange matches the end of :12:5-9, where 9 is a column.
	columnRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+:\d+-\d+$`) })
)

// parseTarget reports false for a destination that is not meant as a file.
func parseTarget(written string) (target, bool) {
	name := string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations([]byte(written)))))
	if local, ok := strings.CutPrefix(name, "file://"); ok {
		if name = strings.TrimPrefix(local, "localhost"); name != "" && filepath.VolumeName(name[1:]) != "" {
			name = name[1:]
		}
	}
	if elsewhere().MatchString(name) {
		return target{}, false
	}
	var t target
	if m := lineSuffix().FindStringSubmatch(name); m != nil {
		if columnRange().MatchString(m[0]) {
			m[2] = ""
		}
		// A number too large for an int becomes the largest, which is past any end.
		t.line, _ = strconv.Atoi(m[1])
		t.endLine, _ = strconv.Atoi(cmp.Or(m[2], m[1]))
		t.hasLines, name = true, strings.TrimSuffix(name, m[0])
	}
	t.path, t.verbatim = name, name
	if i := strings.IndexAny(name, "#?"); i >= 0 {
		t.path = name[:i]
	}
	if decoded, err := url.PathUnescape(t.path); err == nil {
		t.path = decoded
	}
	return t, true
}
