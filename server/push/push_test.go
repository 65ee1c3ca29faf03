package push

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestNewsIsHeldWhileATabLooksAndSentIfThatFallsSilent(t *testing.T) {
	for name, tc := range map[string]struct {
		before, after func(*Audience)
		atOnce, later int32
	}{
		"it has left":         {before: func(a *Audience) { a.Look("c", "1", false) }, atOnce: 1, later: 1},
		"another is still on": {before: func(a *Audience) { a.Look("c", "2", false) }, after: func(a *Audience) { a.Look("c", "1", true) }},
		"it leaves after":     {after: func(a *Audience) { a.Look("c", "1", false) }},
		"it falls asleep":     {later: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var a Audience
			var told atomic.Int32
			if a.Look("c", "1", true); tc.before != nil {
				tc.before(&a)
			}
			a.unlessSeen("c", func() { told.Add(1) })
			atOnce := told.Load()
			if tc.after != nil {
				tc.after(&a)
			}
			if time.Sleep(2 * lapse); atOnce != tc.atOnce || told.Load() != tc.later {
				t.Errorf("%s: told %d times at once and %d in all", name, atOnce, told.Load())
			}
		})
	}
}

func TestTheStoredFormatOpensAndANewerOneIsLeftAlone(t *testing.T) {
	r, err := New("testdata", slog.Default()).load()
	if err != nil || r.PrivateKey != "private" || r.PublicKey != "public" || len(r.Subscriptions) != 1 || r.Subscriptions[0].Keys.Auth != "secret" || r.Subscriptions[0].Language != "zh-CN" {
		t.Errorf("%+v, %v", r, err)
	}
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "push.json"), []byte(`{"format":2}`), 0o600)
	err = New(dir, slog.Default()).Unsubscribe("any")
	if now, _ := os.ReadFile(filepath.Join(dir, "push.json")); err == nil || !strings.Contains(err.Error(), "newer") || string(now) != `{"format":2}` {
		t.Errorf("%v, and the file holds %s", err, now)
	}
}
