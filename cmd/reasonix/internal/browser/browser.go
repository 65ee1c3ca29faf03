// Package browser drives the page in a real Chromium, for end-to-end tests. The
// tests of a package share one browser, and each gets a clean profile. A
// script error or a breach of the Content-Security-Policy fails the test, and
// every action first waits for its element and for the page's requests.
//
// With $REASONIX_SCREENSHOTS naming a folder, each screen that a test audits, and
// each at which one fails, is saved there.
package browser

import (
	"context"
	_ "embed"
	"strings"
	"sync"
	"testing"

	devtools "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"reasonix/cmd/reasonix/internal/rig"
)

//go:embed driver.js
var driver string

// Tab is one tab of the browser. It is closed when the test ends.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open loads an address at desktop size, in a profile with no cookies and nothing stored for it.
func Open(t testing.TB, url string) *Tab {
	t.Helper()
	return light.profile(t, url).Another(url)
}

// OpenNotified is Open with the permission to show notifications.
func OpenNotified(t testing.TB, url string) *Tab {
	t.Helper()
	profile := whole.profile(t, url)
	_, err := chromedp.CallBrowser(profile.ctx, devtools.SetPermission, devtools.SetPermissionParams{
		Permission: &devtools.PermissionDescriptor{Name: "notifications"}, Setting: devtools.PermissionSettingGranted,
		BrowserContextID: chromedp.FromContext(profile.ctx).BrowserContextID,
	})
	profile.must(err)
	return profile.Another(url)
}

// Another opens a second tab in the same profile.
func (tab *Tab) Another(url string) *Tab {
	t := tab.t
	t.Helper()
	ctx, cancel := chromedp.NewContext(tab.ctx)
	tab = &Tab{t, ctx}
	console := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			if isFault(message) {
				t.Errorf("in the browser: %v", message)
			}
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			tab.Screenshot("failed")
		}
		cancel()
		watching.Wait()
	})
	// Tabs of tests that run side by side all behave as the one in front.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	tab.must(err)
	// Chromedp asks to hear of every request, node and style sheet.
	for _, disable := range []cdp.Command[cdp.Empty, cdp.Empty]{network.Disable, css.Disable, dom.Disable} {
		_, err = chromedp.Call(ctx, disable, cdp.Empty{})
		tab.must(err)
	}
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: driver})
	tab.must(err)
	_, err = chromedp.Call(ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1, DontSetVisibleSize: new(!watched())})
	tab.must(err)
	tab.do(chromedp.Navigate(url))
	return tab
}

// isFault leaves out refused and dropped requests, which tests bring about.
func isFault(m chromedp.ConsoleMessage) bool {
	if m.Source == "network" || strings.Contains(m.Text, "htmx:ws:error") || strings.Contains(m.Text, "htmx:error: Failed to fetch") {
		return false
	}
	return m.IsException() || m.Type == chromedp.ConsoleError || m.Source == "security"
}

func (tab *Tab) do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience)
	defer cancel()
	tab.must(chromedp.Do(ctx, steps...))
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}
