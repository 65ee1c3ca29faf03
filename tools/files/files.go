// Package files holds the tools that read, change, list and search files. They run
// inside the server, so each one goes through the call's sandbox.Boundary and asks
// for permission with the real path that it is about to touch.
package files

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"reasonix/tools"
	"reasonix/tools/sandbox"
	"reasonix/tools/walk"
)

var (
	//go:embed read_file.md
	readDoc string
	//go:embed write_file.md
	writeDoc string
	//go:embed edit_file.md
	editDoc string
	//go:embed ls.md
	listDoc string
	//go:embed glob.md
	globDoc string
	//go:embed grep.md
	grepDoc string
)

func init() {
	register(tools.Spec{Name: "read_file", Description: readDoc, Schema: readSchema, ReadOnly: true, Paged: true}, readFile)
	register(tools.Spec{Name: "write_file", Description: writeDoc, Schema: writeSchema}, writeFile)
	register(tools.Spec{Name: "edit_file", Description: editDoc, Schema: editSchema}, editFile)
	register(tools.Spec{Name: "ls", Description: listDoc, Schema: listSchema, ReadOnly: true}, list)
	register(tools.Spec{Name: "glob", Description: globDoc, Schema: globSchema, ReadOnly: true}, glob)
	register(tools.Spec{Name: "grep", Description: grepDoc, Schema: grepSchema, ReadOnly: true}, grep)
}

// budget is the characters that a result may fill, leaving room for its notes.
const budget = tools.MaxResult - 700

// request is one running call.
type request struct {
	*tools.Call
	tool string
	// reveal is set when the model asks to see secrets.
	reveal bool
}

func register[Args any](spec tools.Spec, run func(context.Context, request, Args) (string, error)) {
	spec.Guarded, spec.Path = true, "path"
	tools.RegisterBuiltin(tools.New(spec, func(ctx context.Context, call *tools.Call, args Args) (string, error) {
		return run(ctx, request{Call: call, tool: spec.Name}, args)
	}))
}

func required(argument string) error { return fmt.Errorf("the argument %q is required", argument) }

func (r request) resolve(ctx context.Context, name string) (sandbox.Path, error) {
	if name == "" {
		return sandbox.Path{}, required("path")
	}
	p, err := r.Boundary.Resolve(name)
	if hidden, ok := errors.AsType[*sandbox.CredentialError](err); ok {
		p, err = r.askForCredential(ctx, name, hidden)
	}
	r.Detail.Path = p.Display
	return p, err
}

// source is an open file or folder.
type source struct {
	sandbox.Path
	*os.File
	info fs.FileInfo
}

// openToRead resolves a name, asks whether it may be read, and opens it.
func (r request) openToRead(ctx context.Context, name string) (source, error) {
	p, err := r.resolve(ctx, name)
	if err != nil {
		return source{}, err
	}
	if err := r.authorizeRead(ctx, p); err != nil {
		return source{}, err
	}
	src, err := r.open(p)
	if errors.Is(err, fs.ErrNotExist) {
		err = r.notFound(ctx, p)
	}
	return src, err
}

func (r request) open(p sandbox.Path) (source, error) {
	file, err := r.Boundary.OpenReal(p.Real)
	if err != nil {
		return source{}, named(p, err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return source{}, named(p, err)
	}
	return source{p, file, info}, nil
}

// named restates an error from the system with the path as the model knows it.
func named(p sandbox.Path, err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%s: %w", p.Display, err)
}

// walkOptions leaves out of a walk what the model may not know of.
func (r request) walkOptions(all bool) walk.Options {
	workspace, _ := r.Boundary.Resolve(".")
	return walk.Options{Top: workspace.Real, All: all, Skip: func(e walk.Entry) bool {
		return r.Boundary.Hides(e.Path) || r.Concealed(e.Path)
	}}
}

// display names an entry under root as the model would, a folder with a slash.
func display(root sandbox.Path, e walk.Entry) string {
	if e.IsDir() {
		return path.Join(root.Display, e.Rel) + "/"
	}
	return path.Join(root.Display, e.Rel)
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
