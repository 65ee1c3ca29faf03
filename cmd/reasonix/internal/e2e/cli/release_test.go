package cli

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/release"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// The release is built once, and then installed, used and updated in turn.
func TestARelease(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program again")
	}
	m, target := newMachine(t), release.Target{OS: runtime.GOOS, Arch: runtime.GOARCH}
	dist := filepath.Join(m.Outside, "dist")
	m.Sh(fmt.Sprintf("cd %s && minisign -GW -s our.key -p our.pub && minisign -GW -s other.key -p other.pub", m.Outside))
	build := exec.Command("make", "dist", "VERSION=v1.10.0", fmt.Sprintf("ARGS=-out %s -key %s/our.key -targets %s/%s", dist, m.Outside, target.OS, target.Arch))
	build.Dir = rig.Source(t)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	archive := target.Archive("v1.10.0")
	m.Sh(fmt.Sprintf("cd %s && minisign -VHm checksums.txt -p ../our.pub && sha256sum -c checksums.txt && tar -xf %s", dist, archive))
	folder := filepath.Join(dist, target.Folder("v1.10.0"))
	program := filepath.Join(folder, "reasonix")
	installed := func(code int, args ...string) output {
		t.Helper()
		got := m.Start(m.Program(program, args...)).Wait()
		if got.Code != code {
			t.Fatalf("%q: %+v", args, got)
		}
		return output{got, t}
	}
	file := func(path string) output { return output{rig.Result{Stdout: m.Read(path)}, t} }
	file(filepath.Join(folder, "THIRD_PARTY_LICENSES.txt")).says("The Go Authors", "github.com/go-chi/chi", "htmx", "lucide")
	installed(0, "version", "--licenses").says("reasonix v1.10.0", "The Go Authors", "gitleaks").lacks("pgregory.net/rapid")
	file(filepath.Join(dist, "reasonix.rb")).says(`version "1.10.0"`, archive, fmt.Sprintf("%x", sha256.Sum256([]byte(m.Read(filepath.Join(dist, archive))))))

	m.Script(scripted.Call("bash", args{"command": "echo made > made.txt"}), scripted.Text("Made it."))
	installed(0, "run", "Make a file").says("Made it.")
	file("made.txt").says("made")

	installed(1, "update").says("no release address is set")
	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	m.Write("reasonix.toml", fmt.Sprintf("[update]\nurl = %q", server.URL))
	installed(1, "update").says("no release address is set")
	m.Configure(fmt.Sprintf("[update]\nurl = %q", server.URL))
	installed(0, "upgrade").says("up to date")

	before, _ := os.Stat(program)
	installed(0, "update", "--force").says("Updated")
	if after, _ := os.Stat(program); os.SameFile(before, after) || after.Mode() != before.Mode() {
		t.Errorf("the program is %v, and was %v", after, before)
	}

	// Other versions are scripts, which need no build.
	sign := func(key string) { m.Sh(fmt.Sprintf("cd %s && minisign -Sm checksums.txt -s ../%s", dist, key)) }
	publish := func(version string) {
		var packed strings.Builder
		script := release.File{Name: "reasonix", Mode: 0o755, Data: []byte("#!/bin/sh\necho reasonix " + version)}
		if err := target.Pack(&packed, version, before.ModTime(), []release.File{script}); err != nil {
			t.Fatal(err)
		}
		m.Write(filepath.Join(dist, target.Archive(version)), packed.String())
		m.Sh(fmt.Sprintf("cd %s && sha256sum %s > checksums.txt", dist, target.Archive(version)))
		installed(1, "update", "--force").says("is not signed with the key")
		sign("our.key")
	}
	publish("v1.9.0")
	installed(0, "update").says("older", "--force")
	publish("abc1234")
	installed(1, "update").says("cannot be told")
	publish("v1.10.1")
	installed(0, "update", "--check", "--force").says("v1.10.1 is available")
	os.Remove(filepath.Join(dist, release.Signature))
	installed(1, "update").says("has no signature")
	sign("other.key")
	installed(1, "update").says("is not signed with the key")
	installed(0, "version").says("v1.10.0")
	m.Configure(fmt.Sprintf("[update]\nurl = %q\npublic_key = %q", server.URL, m.Sh("tail -n 1 "+m.Outside+"/other.pub")))
	installed(0, "update").says("from v1.10.0 to v1.10.1")
	installed(0, "version").says("v1.10.1")
}
