// Package mention expands the @ references in a user's message: @path brings in a
// file or a folder's listing, and @server:uri a resource of an MCP server. Whatever
// names neither, such as an e-mail address or a person, stays plain text.
package mention

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/pathname"
	"reasonix/tools/pathname/atsign"
	"reasonix/tools/sandbox"
)

const (
	// maxText is the most characters that all references of a message add, and
	// maxEach the most that one does.
	maxText   = 160_000
	maxEach   = tools.MaxResult
	maxImages = 8
	// maxLookups keeps a pasted log full of @ signs from holding up the message.
	maxLookups = 5000
)

// Sources is where references may lead.
type Sources struct {
	Boundary *sandbox.Boundary
	// Concealed reports whether a rule keeps a real path from the model. It may be nil.
	Concealed func(realPath string) bool
	// Servers names the MCP servers that Resource can read from.
	Servers  []string
	Resource func(ctx context.Context, server, uri string) (string, []providers.Image, error)
}

// Expansion is what a message's references add to it.
type Expansion struct {
	// Text goes to the model after the message, which is itself left as written.
	Text   string
	Images []providers.Image
	// Paths are the real paths of the files and folders that were named.
	Paths []string
	// Saw lists the files that Text holds in full, which the model may then replace.
	Saw []tools.Sighting
	// Notices tell the user of references that failed or were cut short.
	Notices []phrase.Phrase
}

var errConcealed = phrase.Errorf("a permission rule restricts reading it")

// expander gathers one Expansion.
type expander struct {
	Sources
	Expansion
	room    int
	lookups int
	done    map[string]bool
}

// Expand reads what message refers to. A failure becomes a notice, never an error.
func (s Sources) Expand(ctx context.Context, message string) Expansion {
	x := expander{Sources: s, room: maxText, done: map[string]bool{}}
	s.Boundary.Secrets.Masker.Refresh()
	for ref := range atsign.Find(message) {
		if ctx.Err() != nil {
			break
		}
		if x.lookups >= maxLookups {
			x.Notices = append(x.Notices, phrase.New("The message has too many @ signs; the later ones were left as text."))
			break
		}
		if x.first("@" + ref.Text) {
			x.expand(ctx, ref)
		}
	}
	return x.Expansion
}

func (x *expander) first(key string) bool {
	done := x.done[key]
	x.done[key] = true
	return !done
}

func (x *expander) expand(ctx context.Context, ref atsign.Reference) {
	if server, uri, ok := ref.Resource(); ok && slices.Contains(x.Servers, server) {
		if x.first(server + ":" + uri) {
			x.report(server+":"+uri, x.addResource(ctx, server, uri))
		}
		return
	}
	for _, reading := range ref.Readings() {
		x.lookups++
		p, err := x.Boundary.Resolve(pathname.Respell(x.Boundary, reading.Path))
		if errors.Is(err, sandbox.ErrHidden) {
			x.report(strings.TrimRight(reading.Path, atsign.Trailing), sandbox.ErrHidden)
			return
		}
		if err != nil {
			continue
		}
		if _, err := os.Lstat(p.Real); err != nil {
			continue
		}
		if x.first(fmt.Sprint(p.Real, reading.Lines)) {
			x.Paths = append(x.Paths, p.Real)
			x.report(p.Display, x.addPath(ctx, p, reading.Lines))
		}
		return
	}
	if ref.Quoted {
		x.report(ref.Text, fs.ErrNotExist)
	}
}

func (x *expander) report(name string, err error) {
	if err != nil {
		x.Notices = append(x.Notices, phrase.New("@%s was not included: %v.", name, err))
	}
}

func (s Sources) conceals(realPath string) bool { return s.Concealed != nil && s.Concealed(realPath) }

// skips reports whether a listing must leave out a real path.
func (s Sources) skips(realPath string) bool {
	return s.Boundary.Hides(realPath) || s.conceals(realPath)
}
