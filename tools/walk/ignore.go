package walk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// maxRuleFile keeps a stray huge file from being read as rules.
const maxRuleFile = 4 << 20

// ruleSet is one ignore file, in front of those that it overrides. Nil has no rules.
type ruleSet struct {
	prefix string // the folder that the rules are relative to, ending in a separator
	rules  []rule
	outer  *ruleSet
}

// with puts the rules of file, which speak of dir, in front of s.
func (s *ruleSet) with(dir, file string) *ruleSet {
	var rules []rule
	for line := range strings.SplitSeq(readSmall(file), "\n") {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	if rules == nil {
		return s
	}
	return &ruleSet{withSeparator(dir), rules, s}
}

// ignores applies git's precedence: the last matching line of the deepest file.
func (s *ruleSet) ignores(path, name string, isDir bool) bool {
	for ; s != nil; s = s.outer {
		rel := filepath.ToSlash(path[len(s.prefix):])
		for i := len(s.rules) - 1; i >= 0; i-- {
			if s.rules[i].matches(rel, name, isDir) {
				return !s.rules[i].negated
			}
		}
	}
	return false
}

// inherited gathers the rules of the folders above root, as far up as its
// repository, or else as top. It also reports whether they ignore root or a folder above it.
func inherited(root, top string, isDir bool) (rules *ruleSet, ignored bool) {
	chain := ancestry(root, func(dir string) bool { return disk.Exists(filepath.Join(dir, ".git")) })
	if chain == nil {
		chain = ancestry(root, func(dir string) bool { return dir == top })
	}
	if len(chain) < 2 {
		return nil, false
	}
	rules = repositoryRules(chain[0])
	for i, dir := range chain[1:] {
		rules = rules.with(chain[i], filepath.Join(chain[i], ".gitignore"))
		if rules.ignores(dir, filepath.Base(dir), isDir || dir != root) {
			rules, ignored = nil, true // whoever asks for an ignored folder wants to see inside it
		}
	}
	return rules, ignored
}

// Ignores reports whether git would ignore a path. Top is as in Options.
func Ignores(top, path string, isDir bool) bool {
	_, ignored := inherited(path, top, isDir)
	return ignored
}

// Pattern returns what tells whether a file's path, from the folder of a .gitignore or a
// .gitattributes, matches one of its patterns.
func Pattern(pattern string) func(rel string) bool {
	r, ok := parseRule(pattern)
	return func(rel string) bool { return ok && r.matches(rel, rel[strings.LastIndexByte(rel, '/')+1:], false) }
}

// ancestry lists the folders from the nearest one that isTop down to dir.
func ancestry(dir string, isTop func(string) bool) []string {
	chain := []string{dir}
	for !isTop(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		dir, chain = parent, append(chain, parent)
	}
	slices.Reverse(chain)
	return chain
}

// repositoryRules reads info/exclude for the work tree at dir. In a linked work
// tree or a submodule, .git is a file that leads to it.
func repositoryRules(dir string) *ruleSet {
	git := filepath.Join(dir, ".git")
	if target, ok := strings.CutPrefix(readSmall(git), "gitdir:"); ok {
		git = follow(dir, target)
		git = follow(git, readSmall(filepath.Join(git, "commondir")))
	}
	return (*ruleSet)(nil).with(dir, filepath.Join(git, "info", "exclude"))
}

func follow(dir, target string) string {
	if target = strings.TrimSpace(target); filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// readSmall returns "" for anything but a small regular file. Like git, it does
// not follow a link.
func readSmall(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxRuleFile {
		return ""
	}
	text, _ := disk.ReadText(path)
	return text
}
