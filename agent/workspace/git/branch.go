package git

import (
	"context"
	"fmt"
	"strings"
)

// Standing is how a checkout stands to what its branch tracks, as of the last fetch.
type Standing struct {
	// Branch is "" if HEAD is detached, and Upstream if it tracks nothing, or a branch that is gone.
	Branch   string `json:"branch"`
	Upstream string `json:"upstream"`
	Ahead    int    `json:"ahead"`
	Behind   int    `json:"behind"`
	// Merging is set while a merge waits to be finished, and Conflicts are the files, from the
	// top of the repository, that git could not merge.
	Merging   bool     `json:"merging"`
	Conflicts []string `json:"conflicts"`
}

// Standing reads no file of the working tree, and so is quick in any repository.
func (r *Repo) Standing(ctx context.Context) (s Standing, err error) {
	s = Standing{Merging: r.merging(), Conflicts: []string{}}
	out, err := r.line(ctx, "for-each-ref", "--format=%(if)%(HEAD)%(then)%(refname:lstrip=2) %(upstream:short) %(upstream:track,nobracket)%(end)", "refs/heads")
	if err != nil {
		return s, err
	}
	s.Branch, out, _ = strings.Cut(out, " ")
	s.Upstream, out, _ = strings.Cut(out, " ")
	for part := range strings.SplitSeq(out, ", ") {
		fmt.Sscanf(part, "ahead %d", &s.Ahead)
		fmt.Sscanf(part, "behind %d", &s.Behind)
	}
	if out == "gone" {
		s.Upstream = ""
	}
	if s.Branch == "" { // It may have no commit yet.
		s.Branch, err = r.Branch(ctx)
	}
	if err == nil && s.Merging {
		s.Conflicts, err = r.conflicts(ctx)
	}
	return s, err
}

// Branch is a local one, or a remote's.
type Branch struct {
	// Name has the remote's name before it, if Remote is set.
	Name   string
	Remote bool
}

// Ref is the branch's full name.
func (b Branch) Ref() string {
	if b.Remote {
		return "refs/remotes/" + b.Name
	}
	return "refs/heads/" + b.Name
}

// Branches lists the local ones and then the remotes', each with the latest work first.
func (r *Repo) Branches(ctx context.Context) ([]Branch, error) {
	out, err := r.run(ctx, "", "for-each-ref", "--sort=-committerdate", "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)", "refs/heads", "refs/remotes")
	var local, remote []Branch
	for ref := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == '\n' }) {
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			local = append(local, Branch{Name: name})
		} else {
			remote = append(remote, Branch{strings.TrimPrefix(ref, "refs/remotes/"), true})
		}
	}
	return append(local, remote...), err
}

// Subjects returns those of the commits that HEAD has and a ref lacks, the oldest first.
func (r *Repo) Subjects(ctx context.Context, ref string) ([]string, error) {
	out, err := r.line(ctx, "log", "--reverse", "--no-merges", "--max-count=50", "--format=%s", "--end-of-options", ref+"..HEAD", "--")
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}
