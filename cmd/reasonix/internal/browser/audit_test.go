package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestTextThatHasPassedIsJudgedAgainOnceItLooksDifferent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<!doctype html><html lang="en"><title>Trial</title><style>
			body { background: #fff; color: #000 }
			@media (prefers-color-scheme: dark) { body { background: #000; color: #fff } .murky { background: #ddd } }
		</style><main><h1>Trial</h1><div><p>Some words</p></div></main>`)
	}))
	defer server.Close()
	tab := Open(t, server.URL)
	tab.Audit("clean")
	Eval[bool](tab, `document.querySelector("div").classList.toggle("murky"), document.querySelector("main").append(new Image(9, 9)), true`)
	for range 2 {
		found := tab.violations("spoilt")
		if len(found) != 2 || !strings.HasPrefix(found[0], "dark: color-contrast at p: Element has insufficient") || !strings.HasPrefix(found[1], "light: image-alt at img") {
			t.Errorf("found %q", found)
		}
	}
}
