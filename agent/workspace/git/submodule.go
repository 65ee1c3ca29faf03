package git

import (
	"context"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/git/courier"
	"reasonix/tools/disk"
)

// Pins has the commit that the index records for each submodule, by its path from the top.
type Pins map[string]string

// Pins leaves out what is in conflict, and is empty while git cannot read .gitmodules.
func (r *Repo) Pins(ctx context.Context) Pins {
	list := filepath.Join(r.top, ".gitmodules")
	if !disk.Exists(list) {
		return nil
	}
	r, err := r.at(r.top)
	if err != nil {
		return nil
	}
	out, _ := r.run(ctx, "", append([]string{"config", "--no-includes", "--file", list}, courier.ListSettings[1:]...)...)
	args := []string{"ls-files", "--stage", "-z", "--", ".gitmodules"}
	for _, e := range courier.ParseSettings(out) {
		if _, _, name := e.Parts(); name == "path" && filepath.IsLocal(e.Value) {
			args = append(args, literal(e.Value))
		}
	}
	out, _ = r.run(ctx, "", args...)
	pins := Pins{}
	for _, entry := range splitNul(out) {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && parseMode(fields[0]).IsDir() && fields[2] == "0" {
			pins[path] = fields[1]
		}
	}
	return pins
}

// Submodule returns the one at a path from the top with the commit that it is at, or nil if it
// is not checked out.
func (r *Repo) Submodule(ctx context.Context, path string) (sub *Repo, commit string) {
	sub, err := r.at(filepath.Join(r.top, path))
	if err == nil {
		commit, err = sub.head(ctx)
	}
	if err != nil {
		return nil, ""
	}
	return sub, commit
}

// Has reports whether the repository holds a commit.
func (r *Repo) Has(ctx context.Context, commit string) bool {
	_, err := r.run(ctx, "", "cat-file", "-e", commit+"^{commit}")
	return err == nil
}
