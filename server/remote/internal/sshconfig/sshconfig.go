// Package sshconfig works out what OpenSSH's client files say about one host. As
// in ssh_config(5), the first value found for a keyword wins.
package sshconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// Source is a file to read.
type Source struct {
	Path string
	// Base is the folder from which a relative Include starts.
	Base string
}

// Query names a host and who is asking.
type Query struct {
	// Alias is the host as typed. User and Port, if typed too, outrank the files.
	Alias, User, Port string
	// Home and LocalUser are this machine's.
	Home, LocalUser string
	// Exec runs the command of a "Match exec" and reports whether it succeeded.
	Exec func(command string) bool
}

// Host holds the values that apply to one host, by keyword in lower case.
type Host struct {
	query  Query
	values map[string][]string
}

// Resolve reads the sources in order. One that does not exist is skipped.
func Resolve(q Query, sources ...Source) (*Host, error) {
	h := &Host{query: q, values: map[string][]string{}}
	for keyword, typed := range map[string]string{"user": q.User, "port": q.Port} {
		if typed != "" {
			h.values[keyword] = []string{typed}
		}
	}
	for _, source := range sources {
		if err := h.read(source, 0); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// All returns a keyword's arguments, or the defaults if no file sets it.
func (h *Host) All(keyword string, defaults ...string) []string {
	if values, ok := h.values[keyword]; ok {
		return values
	}
	return defaults
}

// Get returns a keyword's first argument, or "".
func (h *Host) Get(keyword string) string { return h.All(keyword, "")[0] }

// Is reports whether a keyword has one of some values in lower case, however it is written.
func (h *Host) Is(keyword string, values ...string) bool {
	return slices.Contains(values, strings.ToLower(h.Get(keyword)))
}

// Name is the host's real name or address.
func (h *Host) Name() string {
	return strings.ToLower(strings.NewReplacer("%h", h.query.Alias, "%%", "%").Replace(cmp.Or(h.Get("hostname"), "%h")))
}

// User is the account to log in to.
func (h *Host) User() string { return cmp.Or(h.Get("user"), h.query.LocalUser) }

// Port is the port that the host's server listens on.
func (h *Host) Port() string { return cmp.Or(h.Get("port"), "22") }

const maxDepth = 16

func (h *Host) read(source Source, depth int) error {
	text, err := disk.ReadText(source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	active := true
	for i, line := range strings.Split(text, "\n") {
		keyword, args, err := parseLine(line)
		switch {
		case err != nil, keyword == "":
		case keyword == "host":
			active = matches(args, h.query.Alias)
		case keyword == "match":
			active, err = h.satisfies(args)
		case !active:
		case keyword == "include":
			err = h.include(source.Base, args, depth)
		default:
			h.set(keyword, args)
		}
		if _, located := errors.AsType[*lineError](err); located {
			return err
		} else if err != nil {
			return &lineError{source.Path, i + 1, err}
		}
	}
	return nil
}

type lineError struct {
	path string
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("%s line %d: %v", e.path, e.line, e.err) }

func (h *Host) include(base string, patterns []string, depth int) error {
	if depth >= maxDepth {
		return errors.New("files include each other in a circle")
	}
	for _, pattern := range patterns {
		if pattern = h.Path(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return err
		}
		for _, path := range paths {
			if isFolderOrHidden(path, pattern) {
				continue
			}
			if err := h.read(Source{path, base}, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Host) set(keyword string, args []string) {
	_, isSet := h.values[keyword]
	switch keyword {
	case "identityfile", "certificatefile":
		h.values[keyword] = append(h.values[keyword], args[0])
		return
	case "proxyjump", "proxycommand":
		// Whichever of the two comes first decides the route.
		isSet = h.Get("proxyjump")+h.Get("proxycommand") != ""
	}
	if !isSet {
		h.values[keyword] = args
	}
}
