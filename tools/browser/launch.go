package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"reasonix/tools/piped"
	"reasonix/tools/sandbox"
)

const maxMemory = 3 << 30

// programs are tried in order. Ubuntu's chromium is a snap, which no sandbox can start, so
// Chrome goes first.
var programs = []string{
	"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "brave-browser",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
}

// flags keep Chromium from calling home and from asking anything. Frames stay in their page's
// process, so that one session reads them all.
const flags = `--headless --remote-debugging-pipe --no-startup-window --no-first-run --no-default-browser-check --mute-audio --disable-gpu
	--disable-background-networking --disable-component-update --disable-default-apps --disable-extensions --disable-sync --no-pings
	--disable-breakpad --disable-domain-reliability --disable-field-trial-config --disable-component-extensions-with-background-pages
	--password-store=basic --use-mock-keychain --allow-insecure-localhost --disable-site-isolation-trials --component-updater=url-source=data:none
	--disable-features=AutofillServerCommunication,BackForwardCache,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate`

// Chromium takes its pipe on descriptors 3 and 4. The sandbox's proxy has a port only once
// the command starts, so the shell names that too.
const (
	plumbing     = ` 3<&0 4>&1 </dev/null >&2`
	startPlain   = `exec "$@"` + plumbing
	startProxied = `exec "$@" --proxy-server="$HTTP_PROXY" --proxy-bypass-list='<-loopback>'` + plumbing
)

func installed() (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.New("the browser tool does not work on Windows; run Reasonix under WSL")
	}
	if named := os.Getenv("CHROME_PATH"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("CHROME_PATH names no program (%w); ask the user to correct it", err)
		}
		return path, nil
	}
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("neither Chrome nor Chromium is installed; ask the user to install one or to set CHROME_PATH, and meanwhile use web_fetch or curl")
}

// launch returns a browser that is held.
func launch(ctx context.Context, b *sandbox.Boundary, idle time.Duration) (*chromium, error) {
	path, err := installed()
	if err != nil {
		return nil, err
	}
	// Each browser has a new profile, so never the user's logins. On Linux it goes with the sandbox.
	home, script, ownHome := "/dev/shm", startPlain, b.Unconfined || runtime.GOOS != "linux"
	if ownHome {
		home = filepath.Join(b.Tmp, "browser-"+rand.Text()[:8])
	}
	argv := append(strings.Fields(flags), "--user-data-dir="+filepath.Join(home, "profile"))
	if !b.Unconfined {
		script = startProxied
	}
	// Chromium's own sandbox starts neither inside another nor for root.
	if !b.Unconfined || os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox")
	}
	c := newChromium(b)
	c.Program, err = piped.Start(b, piped.Options{
		Argv:   slices.Concat([]string{"/bin/sh", "-c", script, "sh", path}, argv),
		Env:    []string{"XDG_CONFIG_HOME=" + home + "/config", "XDG_CACHE_HOME=" + home + "/cache", "XDG_DATA_HOME=" + home + "/data"},
		Permit: c.traffic.permit, MaxMemory: maxMemory, Idle: idle,
		Split: splitAtNUL, Frame: func(message []byte) []byte { return append(message, 0) }, Handle: c.handle,
	})
	if err != nil {
		return nil, err
	}
	c.Hold()
	go func() {
		defer close(c.gone)
		if <-c.Life().Done(); ownHome {
			os.RemoveAll(home)
		}
		c.traffic.end()
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it did not answer"))
	defer cancel()
	if err := c.greet(ctx); err != nil {
		if c.close(); errors.Is(err, sandbox.ErrUnavailable) {
			return nil, err
		}
		return nil, fmt.Errorf("%s did not start: %w. A snap or a Flatpak cannot run in the sandbox; the user can name another browser in CHROME_PATH", path, err)
	}
	return c, nil
}

func (c *chromium) greet(ctx context.Context) error {
	for _, m := range []piped.Message{
		piped.Request("Browser.setDownloadBehavior", json.RawMessage(`{"behavior":"deny"}`)),
		piped.Request("Target.setDiscoverTargets", json.RawMessage(`{"discover":true}`)),
		piped.Request("Target.setAutoAttach", json.RawMessage(`{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true,"filter":[{"type":"page"}]}`)),
		piped.Request("Fetch.enable", nil),
	} {
		if err := c.Call(ctx, m, nil); err != nil {
			return err
		}
	}
	return nil
}

func splitAtNUL(data []byte, _ bool) (advance int, message []byte, err error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	}
	return 0, nil, nil
}
