package sandbox

import (
	"archive/zip"
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
)

// In these tests the user downloads a package from a source that then goes away.

func TestGoUsesTheUsersModuleCache(t *testing.T) {
	s := newSite(t, "/var/tmp")
	for name, value := range map[string]string{"GOPATH": "", "GOMODCACHE": "", "GOFLAGS": "-modcacherw", "GOSUMDB": "off", "GOTOOLCHAIN": "local"} {
		t.Setenv(name, value)
	}
	s.host(`mkdir -p ../outside/example.com/dep/@v; cd ../outside/example.com/dep/@v; echo 'module example.com/dep' > v1.0.0.mod; echo '{"Version":"v1.0.0"}' > v1.0.0.info`)
	file, err := os.Create(s.outside + "/example.com/dep/@v/v1.0.0.zip")
	s.must(err)
	archive := zip.NewWriter(file)
	source, _ := archive.Create("example.com/dep@v1.0.0/dep.go")
	source.Write([]byte("package dep\n"))
	archive.Close()
	file.Close()
	proxy := httptest.NewServer(http.FileServer(http.Dir(s.outside)))
	t.Setenv("GOPROXY", proxy.URL)
	s.host(`printf 'module m\ngo 1.21\nrequire example.com/dep v1.0.0\n' > go.mod; echo 'package m; import _ "example.com/dep"' > m.go; go mod download example.com/dep`)
	proxy.Close()
	for _, s.Online = range []bool{true, false} {
		s.run("go build ./... && rm -r $GOMODCACHE")
	}
	s.Writable = nil
	s.run("go build ./...")
}

func TestNpmUsesTheUsersCache(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil || testing.Short() {
		t.Skip("needs npm and a few seconds")
	}
	s := newSite(t, "/var/tmp")
	t.Setenv("npm_config_cache", s.home+"/.npm")
	t.Setenv("npm_config_update_notifier", "false")
	source := httptest.NewServer(http.FileServer(http.Dir(s.outside)))
	s.host(`cd ../outside; mkdir package; echo '{"name":"dep","version":"1.0.0"}' > package/package.json; tar czf dep.tgz package
		npm cache add ` + source.URL + `/dep.tgz`)
	source.Close()
	s.Online = false
	s.run("echo {} > package.json; npm install --offline --no-audit " + source.URL + "/dep.tgz 2>said; test -f node_modules/dep/package.json")
	s.run("if grep 'Unknown env config' said; then false; fi")
}

func TestCargoUsesTheUsersCache(t *testing.T) {
	if _, err := exec.LookPath("cargo"); err != nil || testing.Short() {
		t.Skip("needs cargo")
	}
	t.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), os.Getenv("HOME")+"/.rustup"))
	s := newSite(t, "/var/tmp")
	t.Setenv("CARGO_HOME", s.home+"/.cargo")
	source := httptest.NewServer(http.FileServer(http.Dir(s.outside)))
	s.host(`cargo init -q --vcs none; echo 'dep = "0.1"' >> Cargo.toml; mkdir -p ~/.cargo ../outside/3/d
		printf '[source.crates-io]\nreplace-with = "test"\n[source.test]\nregistry = "sparse+` + source.URL + `/"\n' > ~/.cargo/config.toml
		(cd ../outside; cargo new -q --lib --vcs none --name dep dep-0.1.0; tar czf dep.crate dep-0.1.0
		echo '{"dl":"` + source.URL + `/{crate}.crate"}' > config.json
		printf '{"name":"dep","vers":"0.1.0","deps":[],"features":{},"cksum":"%s"}\n' $(sha256sum dep.crate | cut -c-64) > 3/d/dep)
		cargo fetch`)
	source.Close()
	s.Online = false
	s.run("cargo check --offline")
}
