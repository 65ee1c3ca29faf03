package veil

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// replacements is where the replace refs lie. Git heeds them only if told of the place, and
// neither packs nor fetches what is under refs/worktree.
const replacements = "refs/worktree/reasonix-hidden/"

// replace sees that each version of a hidden file has a replacement, and nothing else has.
func (r *repository) replace(ctx context.Context, tracked []entry) error {
	state := func() string {
		common := r.tree.Common
		return fmt.Sprint(tracked, stamp(filepath.Join(r.dir, "HEAD"), filepath.Join(r.dir, "refs", "worktree"), filepath.Join(common, "refs"),
			filepath.Join(common, "packed-refs"), filepath.Join(common, "reftable")))
	}
	if state() == r.covered {
		return nil
	}
	if err := r.readHistory(ctx); err != nil {
		return err
	}
	wanted := maps.Clone(r.blobs)
	for _, e := range tracked {
		if e.blob != "" {
			wanted[e.blob] = true
		}
	}
	// The blobs of an empty file, in the two hashes, hide nothing.
	maps.DeleteFunc(wanted, func(blob string, _ bool) bool {
		return strings.HasPrefix(blob, "e69de29bb2d1d643") || strings.HasPrefix(blob, "473a0f4c3be8a936")
	})
	if len(wanted) > 0 {
		// A file in plain sight with the same content would seem changed to git.
		all, err := r.index(ctx)
		if err != nil {
			return err
		}
		for _, e := range all {
			if wanted[e.blob] && !r.isHidden(e.path) {
				delete(wanted, e.blob)
			}
		}
	}
	r.replaced = len(wanted) > 0
	if err := r.setRefs(ctx, wanted); err != nil {
		return err
	}
	r.covered = state()
	return nil
}

// readHistory adds the hidden blobs of the commits that are new since it last looked.
func (r *repository) readHistory(ctx context.Context) error {
	out, err := r.tree.Run(ctx, "", "rev-list", "--no-walk", "--all", "--reflog")
	tips := strings.Fields(out)
	if err != nil || len(tips) == 0 || slices.Equal(tips, r.tips) {
		return err
	}
	for _, old := range r.tips {
		out += "^" + old + "\n"
	}
	out, err = r.tree.Run(ctx, out, append([]string{"-c", "log.follow=false", "-c", "log.diffMerges=separate", "log", "--ignore-missing", "--stdin", "--full-history", "-m", "--root",
		"--raw", "-z", "--no-abbrev", "--no-renames", "--format=", "--"}, r.specs...)...)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(records(out), 2) {
		if fields := strings.Fields(strings.TrimLeft(pair[0], ":\n")); len(pair) == 2 && len(fields) == 5 && r.isHidden(pair[1]) {
			for side := range 2 {
				if isFile(fields[side]) {
					r.blobs[fields[2+side]] = true
				}
			}
		}
	}
	r.tips = tips
	return nil
}

func (r *repository) setRefs(ctx context.Context, wanted map[string]bool) error {
	out, err := r.tree.Run(ctx, "", "for-each-ref", "--format=%(refname)", replacements)
	if err != nil {
		return err
	}
	var orders, contents strings.Builder
	for _, ref := range strings.Fields(out) {
		if blob := strings.TrimPrefix(ref, replacements); wanted[blob] {
			delete(wanted, blob)
		} else {
			orders.WriteString("delete " + ref + "\n")
		}
	}
	missing := slices.Sorted(maps.Keys(wanted))
	for _, blob := range missing {
		// Each differs, or a merge of two changes to a hidden file would come out clean.
		text := "[The sandbox hides this file. Version " + blob[:12] + ".]\n"
		fmt.Fprintf(&contents, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(text), text)
	}
	if len(missing) > 0 {
		if out, err = r.tree.Run(ctx, contents.String(), "fast-import", "--quiet"); err != nil {
			return err
		}
		for i, made := range strings.Fields(out) {
			orders.WriteString("update " + replacements + missing[i] + " " + made + "\n")
		}
	}
	if orders.Len() > 0 {
		_, err = r.tree.Run(ctx, orders.String(), "update-ref", "--stdin")
	}
	return err
}
