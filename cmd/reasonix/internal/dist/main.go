// Dist builds a release from the source tree in the current folder: an archive for
// each target, their signed checksums, the third-party licences and a Homebrew formula.
// `make dist` runs it.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"aead.dev/minisign"

	"reasonix/cmd/reasonix/internal/notices"
	"reasonix/cmd/reasonix/internal/release"
)

const allTargets = "darwin/amd64,darwin/arm64,linux/amd64,linux/arm64,windows/amd64,windows/arm64"

// dist is one release in the making.
type dist struct {
	version, out, url string
	targets           []release.Target
	// key is nil for a release that is not signed.
	key *minisign.PrivateKey
}

func main() {
	var d dist
	flag.StringVar(&d.version, "version", "", "the `version`, as git describe gives it")
	flag.StringVar(&d.out, "out", "dist", "the `folder` to write to")
	flag.StringVar(&d.url, "url", "", "the `address` that the archives will have, for the formula (default: the folder)")
	targets := flag.String("targets", allTargets, "the `list` of systems and processors")
	keyFile := flag.String("key", "", "the minisign secret key `file` to sign with")
	flag.Parse()
	for target := range strings.SplitSeq(*targets, ",") {
		system, arch, _ := strings.Cut(strings.TrimSpace(target), "/")
		d.targets = append(d.targets, release.Target{OS: system, Arch: arch})
	}
	if err := d.make(*keyFile); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func (d dist) make(keyFile string) (err error) {
	if !release.ValidVersion(d.version) {
		return fmt.Errorf("%q cannot name a release; give -version something like v1.2.0", d.version)
	}
	if keyFile == "" {
		defer fmt.Fprintln(os.Stderr, "dist: without -key the release is not signed, and `reasonix update` will not install it")
	} else if d.key, err = readKey(keyFile); err != nil {
		return err
	}
	licences := release.File{Name: notices.FileName, Mode: 0o644, Data: []byte(notices.Text)}
	manual, err := manual()
	if err != nil {
		return err
	}
	if err := d.clean(); err != nil {
		return err
	}
	var checksums bytes.Buffer
	sums := map[release.Target]string{}
	for _, target := range d.targets {
		archive, err := d.archive(target, append(manual, licences))
		if err != nil {
			return err
		}
		if err := d.write(target.Archive(d.version), archive); err != nil {
			return err
		}
		sums[target] = fmt.Sprintf("%x", sha256.Sum256(archive))
		fmt.Fprintf(&checksums, "%s  %s\n", sums[target], target.Archive(d.version))
	}
	formula, err := d.formula(sums)
	if err != nil {
		return err
	}
	if d.key != nil {
		err = d.write(release.Signature, d.sign(checksums.Bytes()))
	}
	return errors.Join(err, d.write(licences.Name, licences.Data), d.write("reasonix.rb", formula), d.write(release.Checksums, checksums.Bytes()))
}

// clean removes an earlier release from the folder, and nothing else.
func (d dist) clean() error {
	if err := os.MkdirAll(d.out, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(d.out)
	for _, entry := range entries {
		name := entry.Name()
		if name == release.Checksums || name == release.Signature || strings.HasPrefix(name, "reasonix_") && (strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".zip")) {
			err = errors.Join(err, os.Remove(filepath.Join(d.out, name)))
		}
	}
	return err
}

func (d dist) write(name string, data []byte) error {
	path := filepath.Join(d.out, name)
	fmt.Println(path)
	return os.WriteFile(path, data, 0o644)
}
