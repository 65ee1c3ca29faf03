package release

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"
)

var linux = Target{"linux", "amd64"}

func TestVersionsAreOrderedAsGitDescribesThem(t *testing.T) {
	rising := []string{"v0.0.0-20260101000000-abcdef123456", "v1.2.0-rc.1", "v1.2.0-rc.1-2-gabc1234", "v1.2.0", "v1.2.0-9-gabc1234-dirty", "v1.2.0-10-g1234567", "1.9.0", "v1.10.0"}
	for i := range len(rising) - 1 {
		if order, ok := Compare(rising[i], rising[i+1]); order >= 0 || !ok {
			t.Errorf("%s against %s: %d, %v", rising[i], rising[i+1], order, ok)
		}
	}
	for _, untagged := range []string{"dev", "abc1234-dirty", "1234567", ""} {
		if _, ok := Compare(untagged, "v1.0.0"); ok {
			t.Errorf("%q has an order", untagged)
		}
	}
}

func TestOnlyProtectedAddressesAreFollowed(t *testing.T) {
	for _, c := range []struct {
		first, next string
		want        bool
	}{
		{"https://a.example", "https://b.example", true},
		{"http://localhost:1", "http://[::1]:2", true},
		{"http://a.example", "http://a.example", false},
		{"http://127.0.0.1", "http://127.0.0.1.example", false},
		{"https://a.example", "http://127.0.0.1", false},
		{"ftp://localhost", "ftp://localhost", false},
	} {
		first, _ := url.Parse(c.first)
		if next, _ := url.Parse(c.next); protected(next, first) != c.want {
			t.Errorf("%+v does not hold", c)
		}
	}
}

func pack(t *testing.T, target Target, name, content string) []byte {
	var archive bytes.Buffer
	if err := target.Pack(&archive, "v2.0.0", time.Unix(1e9, 0), []File{{"README.md", 0o644, nil}, {name, 0o755, []byte(content)}}); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func TestWindowsArchivesHoldTheProgram(t *testing.T) {
	windows := Target{"windows", "arm64"}
	if got, err := unpackZip(pack(t, windows, "reasonix.exe", "MZ"), "reasonix_v2.0.0_windows_arm64/reasonix.exe"); string(got) != "MZ" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABadReleaseChangesNothing(t *testing.T) {
	public, secret, _ := minisign.GenerateKey(nil)
	good := pack(t, linux, "reasonix", "#!/bin/sh\necho reasonix v2.0.0")
	for why, c := range map[string]struct{ listed, served []byte }{
		"does not match its checksum": {good, good[:len(good)-1]},
		"has no reasonix_v2.0.0":      {served: pack(t, linux, "../reasonix", "#!/bin/sh")},
		"does not run here":           {served: pack(t, linux, "reasonix", "#!/bin/sh\nexit 1")},
		"calls itself":                {served: pack(t, linux, "reasonix", "#!/bin/sh\necho reasonix v1.0.0")},
		"no release key":              {served: good},
		"not a minisign":              {served: good},
		"gzip":                        {served: []byte("<html>not an archive</html>")},
	} {
		if c.listed == nil {
			c.listed = c.served
		}
		routes := http.NewServeMux()
		routes.HandleFunc("/r/"+linux.Archive("v2.0.0"), func(w http.ResponseWriter, _ *http.Request) { w.Write(c.served) })
		sums := fmt.Appendf(nil, "\uFEFF%X *%s\r\n\r\n00  %s\r\n", sha256.Sum256(c.listed), linux.Archive("v2.0.0"), linux.Archive("v1.0.0"))
		routes.HandleFunc("/r/"+Checksums, func(w http.ResponseWriter, _ *http.Request) { w.Write(sums) })
		routes.HandleFunc("/r/"+Signature, func(w http.ResponseWriter, _ *http.Request) { w.Write(minisign.Sign(secret, sums)) })
		server := httptest.NewServer(routes)
		defer server.Close()
		program := filepath.Join(t.TempDir(), "reasonix")
		os.WriteFile(program, []byte("old"), 0o755)

		key, bad := map[string]string{"no release key": "", "not a minisign": "RW"}[why]
		if !bad {
			key = public.String()
		}
		latest, err := Latest(t.Context(), server.URL+"/r/", key, linux)
		if err == nil {
			err = latest.Install(t.Context(), program)
		}
		left, _ := os.ReadDir(filepath.Dir(program))
		if content, _ := os.ReadFile(program); err == nil || !strings.Contains(err.Error(), why) || string(content) != "old" || len(left) != 1 {
			t.Errorf("%s: %v, with %q in %v", why, err, content, left)
		}
	}
}

func FuzzChecksumsNameNoOtherFolder(f *testing.F) {
	for _, version := range []string{"v1.0.0", "../../x", "v1%2F", "", "v1?x"} {
		f.Add("00  " + linux.Archive(version))
	}
	f.Fuzz(func(t *testing.T, checksums string) {
		if r := newestIn(checksums, linux); r != nil && (r.Version == "" || strings.ContainsAny(r.Version, "/\\%?#\x1b")) {
			t.Errorf("the version is %q", r.Version)
		}
	})
}
