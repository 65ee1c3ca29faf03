package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// large is a file whose content Git LFS keeps, and of which git has only a pointer.
type large struct{ oid, path string }

var pointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n`)

// in is where the content lies below a repository's folder.
func (f large) in(dir string) string {
	return filepath.Join(dir, "lfs", "objects", f.oid[:2], f.oid[2:4], f.oid)
}

// largeIn finds the pointers that some revisions bring, where an attribute says that they are
// ones. It needs no git-lfs, whose absence must not let a push leave the content behind.
func (r Repo) largeIn(ctx context.Context, tips []string, not ...string) (files []large, err error) {
	if len(tips) == 0 {
		return nil, nil
	}
	if used, _ := r.Run(ctx, "", slices.Concat([]string{"grep", "--files-with-matches", "filter=lfs"}, tips, []string{"--", ":(top,glob)**/.gitattributes"})...); used == "" {
		return nil, nil
	}
	objects, err := r.Run(ctx, "", slices.Concat([]string{"rev-list", "--objects", "--filter=blob:limit=1024", "--missing=allow-any"}, tips, []string{"--not"}, not, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	kinds, err := r.Run(ctx, objects, "cat-file", "--batch-check=%(objecttype) %(objectname) %(rest)")
	if err != nil {
		return nil, err
	}
	var blobs strings.Builder
	for line := range strings.Lines(kinds) {
		if blob, ok := strings.CutPrefix(line, "blob "); ok {
			blobs.WriteString(blob)
		}
	}
	out, err := r.Run(ctx, blobs.String(), "cat-file", "--batch=%(objectsize) %(rest)")
	for err == nil && out != "" {
		head, rest, _ := strings.Cut(out, "\n")
		var size int
		if _, err := fmt.Sscan(head, &size); err != nil || size < 0 || size >= len(rest) {
			return nil, fmt.Errorf("git cat-file: %.100q", head)
		}
		if match := pointer.FindStringSubmatch(rest[:size]); match != nil {
			_, path, _ := strings.Cut(head, " ")
			files = append(files, large{match[1], path})
		}
		out = rest[size+1:]
	}
	return files, err
}

// carriesLarge says why the courier cannot move a file, if it cannot. It talks only to the
// remote's own server: an address in the repository could be the agent's, and nobody has seen it.
func (r Repo) carriesLarge(ctx context.Context, s *courier.Satchel, p courier.Person, file large, tip, remedy string) error {
	if !p.Has("git-lfs") {
		return refusal.Conflict.Errorf("%s is kept in Git LFS, which is not installed; install git-lfs, and try again", file.path)
	}
	const keys = `^(lfs\.(push)?url|remote\..*\.lfs(push)?url|lfs\.storage)$`
	committed, _ := r.Line(ctx, "config", "--blob", tip+":.lfsconfig", "--get-regexp", keys)
	matches := regexp.MustCompile(keys).MatchString
	if committed != "" || slices.ContainsFunc(s.Settings, func(e courier.Setting) bool { return matches(e.Key) && (e.Own || e.Key == "lfs.storage") }) {
		return refusal.Conflict.Errorf("%s is kept in Git LFS, for which this repository names a place of its own; run this in the terminal: %s", file.path, remedy)
	}
	// Its locks would take one more login, and only warn.
	s.Tell("lfs.locksverify", "false")
	return nil
}

// sendLarge uploads what Git LFS's own hook would, before the commits that point to it.
func (w pusher) sendLarge(ctx context.Context, s *courier.Satchel, m peer, updates []Update) error {
	r := w.repo
	var tips, known []string
	for _, u := range updates {
		if u.Object != "" {
			tips = append(tips, u.Object)
		}
	}
	if m.name != "" {
		known = []string{"--remotes=" + m.name}
	}
	files, err := r.largeIn(ctx, tips, known...)
	if err != nil || files == nil {
		return err
	}
	if err := r.carriesLarge(ctx, s, w.person, files[0], tips[0], "git lfs install --local && git push"); err != nil {
		return err
	}
	common, err := r.place(ctx, "--git-common-dir")
	if err != nil {
		return err
	}
	var oids []string
	for _, file := range files {
		if err := r.pack(file, common, s.Dir); err != nil {
			return phrase.Errorf("nothing was pushed, since Git LFS lacks the content of %s; run git lfs fetch --all in the terminal, and try again (%w)", file.path, err)
		}
		oids = append(oids, file.oid)
	}
	for some := range slices.Chunk(oids, 1000) {
		if _, err := s.Git(ctx, courier.Run{Asks: true, Loud: true}, append([]string{"lfs", "push", "--object-id", abroad}, some...)...); err != nil {
			return err
		}
	}
	return nil
}

// pack copies a file's content into a Satchel. Git LFS is not let into the repository's store,
// where a command could have put a link to something else.
func (r Repo) pack(file large, common, satchel string) error {
	from, _, err := r.Boundary.Open(file.in(common))
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(file.in(satchel)), 0o700); err != nil {
		return disk.Explain(err)
	}
	to, err := os.Create(file.in(satchel))
	if err != nil {
		return disk.Explain(err)
	}
	defer to.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, hash), from); err != nil {
		return disk.Explain(err)
	} else if fmt.Sprintf("%x", hash.Sum(nil)) != file.oid {
		return phrase.Errorf("the stored copy is damaged")
	}
	return disk.Explain(to.Close())
}

// FetchLarge downloads, for the user, the content that Git LFS will need to check a ref out.
// Git has no credentials for that in the sandbox, and would stop half-way through the files.
func (r Repo) FetchLarge(ctx context.Context, p courier.Person, name, ref string) error {
	tip, err := r.Line(ctx, "rev-parse", "--verify", ref+"^{commit}")
	if err != nil {
		return err
	}
	settings, err := r.Settings(ctx)
	from, ok := Named(settings, name, false)
	if err != nil || !ok || !p.Has("git-lfs") { // Without git-lfs, git writes the pointers.
		return err
	}
	var have []string
	if _, err := r.Line(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		have = []string{"HEAD^{tree}"}
	}
	files, err := r.largeIn(ctx, []string{tip + "^{tree}"}, have...)
	if err != nil || files == nil {
		return err
	}
	common, err := r.place(ctx, "--git-common-dir")
	if files = slices.DeleteFunc(files, func(f large) bool { return disk.Exists(f.in(common)) }); err != nil || len(files) == 0 {
		return err
	} else if err := confirm(ctx, p, from); err != nil {
		return err
	}
	s, err := r.satchel(ctx, p)
	if err != nil {
		return err
	}
	defer s.Close()
	addresses, err := r.aim(ctx, s, peerOf(settings, name), false)
	if err != nil || r.inside(ctx, p, addresses) {
		return err
	} else if err := r.carriesLarge(ctx, s, p, files[0], tip, "git lfs fetch "+name+" "+tip); err != nil {
		return err
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.path)
	}
	// The list is one argument of patterns. If it cannot hold the names, the whole tree comes.
	fetch := []string{"lfs", "fetch"}
	if all := strings.Join(paths, ""); len(all) < 50_000 && !strings.ContainsAny(all, `,*?[]\!#"`) {
		fetch = append(fetch, "--include="+strings.Join(paths, ","))
	}
	if _, err := s.Git(ctx, courier.Run{Asks: true, Loud: true}, slices.Concat(fetch, []string{abroad, tip})...); err != nil {
		return err
	}
	_, err = r.seeing(s.Dir).Run(ctx, "", slices.Concat([]string{"-c", "lfs.url=file://" + filepath.ToSlash(s.Dir)}, fetch, []string{name, tip})...)
	return err
}
