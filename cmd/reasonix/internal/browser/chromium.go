package browser

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"reasonix/cmd/reasonix/internal/rig"
)

// The headless shell is Chromium's engine without its windows, where that is installed. It takes
// a quarter less time, and has no notifications.
var light, whole = &chromium{program: "chromium-headless-shell"}, &chromium{program: "chromium"}

// chromium is a browser that starts when a test first needs it.
type chromium struct {
	program string

	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error

	mu sync.Mutex
	// spare are the profiles that no test is using, each with a blank tab that keeps its renderer.
	spare []context.Context
}

// Main runs a package's tests and then ends the browsers. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, c := range []*chromium{light, whole} {
		if c.stop != nil {
			chromedp.Cancel(c.ctx)
			c.stop()
		}
	}
}

func (c *chromium) start(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.StartTimeout(rig.Patience), chromedp.DisableGPU, chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("accept-lang", "en"),
		// Each of these spares a process, which would show nothing of ours.
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument"),
		chromedp.Flag("enable-features", "NetworkServiceInProcess2"), chromedp.Flag("in-process-gpu", true), chromedp.Flag("disable-software-rasterizer", true),
		chromedp.Flag("renderer-process-limit", "1"), chromedp.Flag("process-per-site", true), chromedp.Flag("disable-site-isolation-trials", true),
		// Headless, it would claim to have no mouse.
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"))
	if !watched() {
		// A test's page lives too briefly to repay the optimising compilers, and spinners are drawn by the processor.
		options = append(options, chromedp.WindowSize(64, 64), chromedp.Flag("force-prefers-reduced-motion", true),
			chromedp.Flag("js-flags", "--no-maglev --no-turbofan --single-threaded --min-semi-space-size=32 --no-flush-bytecode"))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	c.ctx, c.stop = chromedp.NewExecAllocator(context.Background(), options...)
	c.ctx, _ = chromedp.NewContext(c.ctx)
	c.err = chromedp.Do(c.ctx)
}

// profile lends the blank tab of a profile until the test ends, cleaned for a page at url.
// Making one costs as much as a short test.
func (c *chromium) profile(t testing.TB, url string) *Tab {
	t.Helper()
	program, err := exec.LookPath(c.program)
	if err != nil {
		program = rig.Need(t, whole.program)
	}
	if c.once.Do(func() { c.start(program) }); c.err != nil {
		t.Fatalf("start %s: %v", program, c.err)
	}
	blank := &Tab{t: t}
	c.mu.Lock()
	if last := len(c.spare) - 1; last >= 0 {
		blank.ctx, c.spare = c.spare[last], c.spare[:last]
	}
	c.mu.Unlock()
	if blank.ctx == nil {
		blank.ctx, _ = chromedp.NewContext(c.ctx, chromedp.WithNewBrowserContext())
		blank.must(chromedp.Do(blank.ctx))
	}
	t.Cleanup(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		// A failure may have left the renderer stuck.
		if !t.Failed() {
			c.spare = append(c.spare, blank.ctx)
		}
	})
	id := chromedp.FromContext(blank.ctx).BrowserContextID
	_, err = chromedp.CallBrowser(blank.ctx, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: id})
	blank.must(err)
	// An earlier server may have had the same port.
	_, err = chromedp.Call(blank.ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: url, StorageTypes: "all"})
	blank.must(err)
	return blank
}
