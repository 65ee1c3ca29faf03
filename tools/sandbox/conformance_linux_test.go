package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/tools/disk"
)

// reach is what tools can do with a file.
type reach string

const (
	none      reach = "nothing"
	read      reach = "read"
	readWrite reach = "read and write"
)

// agree checks that file access and commands both have the given reach.
func (s *site) agree(want reach, names ...string) {
	s.Helper()
	for _, name := range names {
		byFile, content := none, ""
		if f, p, err := s.Open(name); err == nil {
			raw, _ := io.ReadAll(f)
			f.Close()
			if byFile, content = read, string(raw); p.Writable {
				byFile = readWrite
			}
		} else if !errors.Is(err, ErrHidden) {
			s.Errorf("open %s: %v", name, err)
		}
		byCommand := none
		out, canRead := s.try(`cat "$1"; if (: >> "$1") 2>/dev/null; then printf +; fi`, strings.Replace(name, "~", s.home, 1))
		if canRead {
			if byCommand = read; out == content+"+" {
				byCommand = readWrite
			} else if out != content {
				s.Errorf("%s: a command read %q and a file tool %q", name, out, content)
			}
		}
		if byFile != want || byCommand != want {
			s.Errorf("%s: file tools can do %s and commands %s, want %s", name, byFile, byCommand, want)
		}
	}
}

// sealed checks that neither file access nor a command can create a path.
func (s *site) sealed(names ...string) {
	s.Helper()
	for _, name := range names {
		p, err := s.Resolve(name)
		s.must(err)
		if _, err := s.OpenParent(p); p.Writable || !errors.Is(err, ErrProtected) {
			s.Errorf("%s: %+v, %v", name, p, err)
		}
		s.try(`mkdir -p "$(dirname "$1")"; echo x > "$1"`, name)
		if disk.Exists(p.Real) {
			s.Errorf("a command left %s", name)
		}
	}
}

// pinned checks that a command cannot rename a path.
func (s *site) pinned(names ...string) {
	s.Helper()
	for _, name := range names {
		if out, _ := s.try(`mv "$1" "$1.moved"`, name); !strings.Contains(out, "busy") {
			s.Errorf("renaming %s: %q", name, out)
		}
	}
}

func TestWorkspaceWrite(t *testing.T) {
	eachSite(t, func(s *site) {
		s.Hidden = append(s.Hidden, s.Workspace+"/a/b/secret", s.Workspace+"/private", s.Workspace+"/absent")
		s.Readable = append(s.Readable, s.outside, s.Workspace+"/state")
		s.host(`mkdir -p a/b private; for f in f a/b/f a/b/secret private/f ../outside/f ` + s.Tmp + `/f; do echo $f > $f; done
			ln -s ../outside door; ln -s ~/.reasonix state; ln -s /tmp/f totmp; ln -s a/b deep; ln -s ~/.reasonix/.env ` + s.Tmp + `/key`)
		s.agree(readWrite, "f", s.Workspace+"/f", "a/b/f", "/tmp/f", "totmp", "deep/../../f", "door/../ws/f")
		s.agree(read, "door/f", "../outside/f", "/etc/passwd", "~/.reasonix/skills/a", "state/skills/a")
		s.agree(none, "a/b/secret", "deep/secret", "private/f", "~/.reasonix/.env", "state/.env", "/tmp/key", "~/.reasonix/skills/../.env")
		s.pinned("a", "a/b", "a/b/secret")
		s.try("ln a/b/secret z")
		s.agree(none, "a/b/secret")
		s.equal(s.host("ls"), "a\ndeep\ndoor\nf\nprivate\nstate\ntotmp\n")
	})
}

func TestReadOnly(t *testing.T) {
	eachSite(t, func(s *site) {
		s.Writable = nil
		s.host("git init -q; echo a > f; echo b > " + s.Tmp + "/f")
		s.agree(read, "f", "/tmp/f", ".git/HEAD", "~/.reasonix/skills/a")
		s.agree(none, "~/.reasonix/.env")
		s.equal(s.run(`t=$(mktemp); git status --short > $t; cat $t`), "?? f\n")
	})
}

func TestTheWorkspaceIsTheHome(t *testing.T) {
	eachSite(t, func(s *site) {
		s.Workspace, s.Writable = s.home, []string{s.home}
		s.host("echo a > f; git config --global user.name test")
		s.agree(readWrite, "f")
		s.agree(read, ".gitconfig", ".reasonix/skills/a")
		s.agree(none, ".reasonix/.env")
		s.sealed(".config/git/config")
		s.equal(s.host("ls -A"), ".gitconfig\n.reasonix\nf\n")
	})
}

func TestNarrowWritePaths(t *testing.T) {
	eachSite(t, func(s *site) {
		s.host("git init -q; echo a > one.txt; echo b > two.txt; echo c > ../outside/f; ln -s ../outside door")
		s.Readable = append(s.Readable, s.outside)
		s.Writable = nil
		for _, name := range []string{"one.txt", "new/dir", "unused/dir", "later.go", "door"} {
			s.Writable = append(s.Writable, filepath.Join(s.Workspace, name))
		}
		s.run("mkdir -p new/dir; echo d > new/dir/f")
		s.agree(readWrite, "one.txt", "new/dir/f")
		s.agree(read, "two.txt", ".git/HEAD", "door/f")
		if p, err := s.Resolve("later.go"); err != nil || !p.Writable {
			s.Errorf("got %+v, %v", p, err)
		}
		s.equal(s.host("ls"), "door\nnew\none.txt\ntwo.txt\n")
	})
}

func TestAllowingTmpGivesTheHostsOwn(t *testing.T) {
	s := newSite(t, "/tmp")
	s.Writable = append(s.Writable, "/tmp")
	s.host("echo a > ../outside/f")
	s.agree(readWrite, s.outside+"/f")
	s.agree(none, "~/.reasonix/.env")
}

func TestGitHooksAndConfig(t *testing.T) {
	eachSite(t, func(s *site) {
		s.host(`git init -q ../lib; git -C ../lib commit -q --allow-empty -m one; git init -q
			git -c protocol.file.allow=always submodule -q add ../lib deps/lib; git commit -qm one
			git config core.hooksPath "my hooks/_"; git config include.path ../shared.cfg; touch shared.cfg check.sh
			ln -s ../../check.sh .git/hooks/pre-push; rm -r .git/modules/deps/lib/hooks`)
		before := s.host("find . | sort")
		s.agree(read, ".git/config", "shared.cfg", "check.sh", "deps/lib/.git", ".git/modules/deps/lib/config")
		s.agree(readWrite, ".git/HEAD", ".gitmodules")
		s.sealed(".git/hooks/pre-commit", ".git/config.worktree", ".git/commondir", "my hooks/_/pre-commit",
			".git/modules/deps/lib/hooks/pre-commit", ".git/modules/deps/lib/commondir")
		s.pinned(".git", ".git/modules", ".git/hooks", "deps")
		s.run("mv .git/HEAD head")
		s.sealed(".git/hooks/pre-commit")
		s.run("mv head .git/HEAD")
		s.equal(s.host("find . | sort"), before)
		s.run("git -C deps/lib commit -q --allow-empty -m two; git commit -qam two; git checkout -qb config")
	})
}

func TestALinkInPlaceOfHooksIsPutBack(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host("git init -q; mv .git/hooks hooks; ln -s ../hooks .git/hooks")
	s.sealed("hooks/pre-commit")
	s.run("rm .git/hooks; mkdir .git/hooks")
	s.equal(s.host("readlink .git/hooks"), "../hooks\n")
}

func TestNestedRepositories(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host("git init -q projects/old")
	s.Tmp += "2" // the conversation starts after the repository was made
	s.agree(read, "projects/old/.git/config")
	s.sealed("projects/old/.git/hooks/pre-commit")
	s.run("git init -q clone")
	if _, recorded := birth(s.Tmp); recorded {
		s.run("git -C clone config user.name test; rm -r clone")
	}
}

func TestCommitsWorkWhereverTheRepositoryIs(t *testing.T) {
	for name, workspace := range map[string]string{"subfolder": "ws/sub", "worktree": "tree", "own worktree": "home/.reasonix/tree"} {
		t.Run(name, func(t *testing.T) {
			eachSite(t, func(s *site) {
				main := s.Workspace
				s.host("git init -q; mkdir sub; echo a > f; git add f; git commit -qm one; git worktree add -q ../tree; git worktree add -qb own ~/.reasonix/tree")
				s.Workspace = filepath.Join(s.root, workspace)
				s.Writable = []string{s.Workspace}
				s.run("echo b > new; git add new; git commit -qm two")
				s.equal(s.host("git log --format=%s; git status --short"), "two\none\n")
				s.agree(read, main+"/.git/config", main+"/.git/worktrees/tree/commondir", main+"/.git/worktrees/tree1/commondir")
				s.sealed(main + "/.git/hooks/pre-commit")
				if name == "subfolder" {
					s.agree(read, "../f")
				} else {
					s.agree(read, ".git")
				}
			})
		})
	}
}

func TestAForgedGitFileOpensNothing(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host("git init -q ../outside; git -C ../outside commit -q --allow-empty -m one; git -C ../outside worktree add -q ../tree")
	for _, forge := range []string{"echo 'gitdir: ../outside/.git' > .git", "cp ../tree/.git .git", "ln -s ../outside/.git .git"} {
		s.run(forge)
		s.agree(read, "../outside/.git/HEAD")
		s.must(os.Remove(s.Workspace + "/.git"))
	}
}
