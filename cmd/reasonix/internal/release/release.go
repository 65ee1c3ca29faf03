// Package release knows how a Reasonix release is laid out, and installs one over
// the running program.
//
// A release is a folder, served from anywhere, with an archive for each system and
// a signed file of their SHA-256 sums. The archives' names carry the version.
package release

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/semver"
)

// Checksums is the file that lists the archives, as sha256sum writes it.
const Checksums = "checksums.txt"

// Target is a system and a processor, in Go's names.
type Target struct{ OS, Arch string }

// Program is the name of the executable.
func (t Target) Program() string {
	if t.OS == "windows" {
		return "reasonix.exe"
	}
	return "reasonix"
}

// Folder is the one folder in a version's archive.
func (t Target) Folder(version string) string {
	return "reasonix_" + version + "_" + t.OS + "_" + t.Arch
}

// Archive is the name of a version's archive.
func (t Target) Archive(version string) string {
	if t.OS == "windows" {
		return t.Folder(version) + ".zip"
	}
	return t.Folder(version) + ".tar.gz"
}

// versionOf is the inverse of Archive.
func (t Target) versionOf(archive string) (version string, ok bool) {
	prefix, suffix, _ := strings.Cut(t.Archive("*"), "*")
	version = strings.TrimSuffix(strings.TrimPrefix(archive, prefix), suffix)
	return version, ValidVersion(version) && t.Archive(version) == archive
}

var (
	versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`) })
	describedForm  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?(.*?)(?:-(\d+)-g[0-9a-f]+)?(?:-dirty)?$`) })
)

// ValidVersion reports whether a version can be part of a file's name and an address.
func ValidVersion(version string) bool { return versionPattern().MatchString(version) }

// Compare orders two versions as git describe gives them, where v1.2.0-3-gabc1234
// comes after v1.2.0. It is not ok if either stems from no version tag.
func Compare(a, b string) (order int, ok bool) {
	tagA, commitsA := described(a)
	tagB, commitsB := described(b)
	return cmp.Or(semver.Compare(tagA, tagB), cmp.Compare(commitsA, commitsB)), semver.IsValid(tagA) && semver.IsValid(tagB)
}

func described(version string) (tag string, commits int) {
	parts := describedForm().FindStringSubmatch(version)
	// A commit's hash can be all digits, which would pass for a major version.
	if parts == nil || !strings.Contains(parts[1], ".") {
		return "", 0
	}
	commits, _ = strconv.Atoi(parts[2])
	return "v" + parts[1], commits
}
