package browser

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"reasonix/cmd/reasonix/internal/rig"
)

// The size of the desktop window.
const width, height = 1440, 900

// Desktop gives the tab the window that it opened with. From then on, headless
// Chromium says that the mouse cannot hover.
func (tab *Tab) Desktop() {
	tab.t.Helper()
	tab.do(chromedp.EmulateViewport(width, height, undrawn))
}

// Phone gives the tab a touch screen of 390×844.
func (tab *Tab) Phone() {
	tab.t.Helper()
	tab.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2), undrawn))
}

// watched reports whether the pixels matter, to a screenshot or to a measurement.
func watched() bool {
	return os.Getenv("REASONIX_SCREENSHOTS") != "" || flag.Lookup("test.bench").Value.String() != ""
}

// undrawn lays the page out at a size and leaves the window tiny, which spares painting it.
func undrawn(metrics *emulation.SetDeviceMetricsOverrideParams, _ *emulation.SetTouchEmulationEnabledParams) {
	metrics.DontSetVisibleSize = new(!watched())
}

// SystemTheme makes the system prefer "light" or "dark".
func (tab *Tab) SystemTheme(theme string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	tab.must(err)
}

// Screenshot saves what the tab shows, if screenshots were asked for.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	folder := os.Getenv("REASONIX_SCREENSHOTS")
	if folder == "" {
		return
	}
	// A page that shows a prompt never answers.
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience/4)
	defer cancel()
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err == nil {
		name = strings.NewReplacer("/", "-", " ", "-").Replace(strings.TrimPrefix(tab.t.Name(), "Test") + "-" + name)
		err = os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644)
	}
	if err != nil {
		tab.t.Errorf("screenshot: %v", err)
	}
}
