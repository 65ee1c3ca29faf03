// Package workday tests what lets a person work on a remote box without leaving the page.
package workday

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestMain(m *testing.M) { browser.Main(m) }

type args = map[string]any

// visit logs a new browser in, and opens a path.
func visit(t testing.TB, front *rig.Client, path string) *browser.Tab {
	t.Helper()
	tab := browser.Open(t, front.URL+path+"#token="+rig.Token)
	tab.Live()
	return tab
}

// showTab opens the side panel if need be, and goes to one of its tabs.
func showTab(tab *browser.Tab, label string) {
	if !browser.Eval[bool](tab, `"panel" in document.getElementById("app").dataset`) {
		tab.Click("#main [data-toggle=panel]", "")
	}
	tab.Click("#panel > .bar a", label)
	tab.See("#panel > .bar a[aria-current]", label)
}

func want(t testing.TB, what string, got rig.Response, status int, text string) {
	t.Helper()
	if got.StatusCode != status || !strings.Contains(got.Text, text) {
		t.Errorf("%s: %s %s\nwant %d with %q", what, got.Status, got.Text, status, text)
	}
}

// advice is what the Preview tab says to put in a file, when it has no address for previews:
// first for a wildcard domain, then for a second port.
func advice(t testing.TB, r *rig.Rig) func(file string, way int) string {
	t.Helper()
	s := r.Serve("--behind-proxy")
	defer s.Stop()
	tab := s.With("X-Forwarded-Host: localhost").Must("GET", "/ui/s/"+s.Create(rig.Settings{}).ID+"/panel?tab=preview", nil).Text
	cert, key := r.Certificate()
	return func(file string, way int) string {
		lines := regexp.MustCompile(`(?s)<pre data-file="`+file+`">(.*?)</pre>`).FindAllStringSubmatch(tab, -1)[way][1]
		return strings.NewReplacer("CERTIFICATE.pem", cert, "KEY.pem", key).Replace(html.UnescapeString(lines)) + "\n"
	}
}

// The ways of advice.
const (
	wildcard = iota
	secondPort
)

// behindNginx sets a box up as the manual and the Preview tab say. It returns the server, and
// nginx, which serves it under a sub-path.
func behindNginx(t testing.TB, r *rig.Rig, way int) (*rig.Server, *rig.Client) {
	t.Helper()
	lines, addr := advice(t, r), rig.FreeAddr(t)
	r.Configure(strings.Replace(lines("config.toml", way), "8443", portOf(addr), 1))
	s := r.Serve("--behind-proxy")
	return s, r.NginxWith(s, strings.Replace(lines("nginx", way), "8443", addr, 1))
}

func portOf(addr string) string { return addr[strings.LastIndexByte(addr, ':')+1:] }
