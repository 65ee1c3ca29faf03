// Package pathname works out which file a model or a person means by a path as they
// typed it: in quotes, as a link or an @ reference, with a line number or backslashes,
// or in another form of Unicode. A file that has the very name always wins.
package pathname

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"reasonix/tools/sandbox"
)

// Lines is the range of lines that followed a name, or zero.
type Lines struct{ First, Last int }

var (
	plain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./-]*$`) })
	// Compilers write a.go:12:5: and a.ts(12,5), and code hosts a.go#L12-L20.
	place = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.+?)(?:(?::L?|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?|\((\d{1,9}),\d+\))$`)
	})
	// Some models turn a name into a link, as in src/[notes.md](http://notes.md).
	link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*)\[([^\[\]]+)\]\(([^()]+)\)$`) })
)

// Meant returns the name that tools should resolve. For a file that does not exist
// yet, it drops only what could be no part of a name.
func Meant(b *sandbox.Boundary, typed string) (name string, lines Lines) {
	if plain().MatchString(typed) {
		return typed, Lines{}
	}
	if name = atHome(typed); exists(b, name) {
		return name, Lines{}
	}
	name = atHome(unwrap(typed))
	if found, ok := find(b, name); ok {
		return found, Lines{}
	}
	if m := place().FindStringSubmatch(name); m != nil {
		if found, ok := find(b, atHome(unwrap(m[1]))); ok {
			first, _ := strconv.Atoi(cmp.Or(m[2], m[4]))
			last, _ := strconv.Atoi(cmp.Or(m[3], m[2], m[4]))
			return found, Lines{max(1, min(first, last)), max(1, first, last)}
		}
	}
	name = slashed(name)
	// A new file goes under @scope unless only the folder without the @ exists.
	if folder, _, nested := strings.Cut(name, "/"); nested && len(folder) > 1 && folder[0] == '@' && !exists(b, folder) && exists(b, folder[1:]) {
		name = name[1:]
	}
	return Respell(b, name), Lines{}
}

// find returns the name of a file that exists.
func find(b *sandbox.Boundary, name string) (string, bool) {
	readings := []string{name, slashed(name)}
	if bare, ok := strings.CutPrefix(name, "@"); ok && bare != "" {
		readings = append(readings, slashed(atHome(unwrap(bare))))
	}
	for _, reading := range readings {
		if reading = Respell(b, reading); exists(b, reading) {
			return reading, true
		}
	}
	return "", false
}

// exists is true of a hidden path too, whose refusal must not turn into another file.
func exists(b *sandbox.Boundary, name string) bool {
	p, err := b.Resolve(name)
	if err != nil {
		return errors.Is(err, sandbox.ErrHidden)
	}
	_, err = os.Lstat(p.Real)
	return err == nil
}

// unwrap takes off what surrounds a name.
func unwrap(name string) string {
	name = strings.TrimSpace(name)
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}, {"<", ">"}} {
		if inner, ok := strings.CutPrefix(name, pair[0]); ok && len(inner) > len(pair[1]) && strings.HasSuffix(inner, pair[1]) {
			name = strings.TrimSuffix(inner, pair[1])
		}
	}
	if m := link().FindStringSubmatch(name); m != nil && strings.HasSuffix(m[3], "://"+m[2]) {
		name = m[1] + m[2]
	} else if m != nil && m[1] == "" {
		name = m[3]
	}
	if rest, ok := strings.CutPrefix(name, "file:/"); ok {
		if name = "/" + rest; strings.HasPrefix(name, "//") {
			name = strings.TrimPrefix(name[2:], "localhost")
		}
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		if filepath.VolumeName(strings.TrimPrefix(name, "/")) != "" {
			name = name[1:]
		}
	}
	return name
}

// atHome expands what a shell would at the start of a path.
func atHome(name string) string {
	home, _ := os.UserHomeDir()
	for _, v := range [][2]string{{"~", home}, {"$HOME", home}, {"${HOME}", home}, {"%USERPROFILE%", home}, {"$PWD", "."}, {"${PWD}", "."}} {
		if rest, ok := strings.CutPrefix(name, v[0]); ok && v[1] != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
			return v[1] + rest
		}
	}
	return name
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([ ()\[\]&'"!$,;])`) })

// slashed reads a backslash as a shell's escape, as a terminal writes for a file that is
// dropped on it, and otherwise as Windows' separator.
func slashed(name string) string {
	if filepath.Separator == '\\' {
		return name
	}
	if strings.Contains(name, "/") || strings.Contains(name, `\ `) {
		name = escape().ReplaceAllString(name, "$1")
	}
	return strings.ReplaceAll(name, `\`, "/")
}
