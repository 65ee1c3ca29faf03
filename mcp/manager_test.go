package mcp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"reasonix/tools/disk"
)

func TestHandWrittenServer(t *testing.T) {
	r := newRig(t, Options{}, stub("simple"))
	status := r.settled()
	if status.Protocol != "2024-11-05" || len(status.Tools) != 6 {
		t.Fatalf("%+v", status)
	}
	contains(t, status.Stderr, "Stub server running\n{\"level\":\"info\"}")
	odd := r.Tools(t.Context())[4]
	if len(odd.Name()) != 64 || odd.ReadOnly() {
		t.Errorf("%s, read-only %v", odd.Name(), odd.ReadOnly())
	}
	contains(t, r.call(odd.Name(), `{"who":"Ada"}`), "Hello, Ada")
	_, err := r.try("mcp__stub__absent", `{}`)
	contains(t, err, "no MCP server offers")
	_, err = r.try("mcp__stub__greet", `[]`)
	contains(t, err, "must be a JSON object")
}

func TestNoServersCostNothing(t *testing.T) {
	r := newRig(t, Options{})
	entries, _ := os.ReadDir(r.options.Home)
	if tools := r.Tools(t.Context()); len(tools)+len(entries) > 0 {
		t.Errorf("tools %v, files %v", tools, entries)
	}
}

func TestSecretsReachOnlyServersThatNameThem(t *testing.T) {
	t.Setenv("PROVIDER_KEY", "hidden")
	t.Setenv("OTHER_KEY", "inherited")
	t.Setenv("ORDINARY", "kept")
	server := stub("simple")
	server.Env["OTHER_KEY"] = "named"
	r := newRig(t, Options{SecretEnv: func() []string { return []string{"PROVIDER_KEY", "OTHER_KEY"} }}, server)
	env := r.call("mcp__stub__env", `{}`)
	if strings.Contains(env, "PROVIDER_KEY") || !strings.Contains(env, "OTHER_KEY=named") || !strings.Contains(env, "ORDINARY=kept") {
		t.Error("the server's environment is wrong")
	}
}

func TestSyncRestartsOnlyWhatChanged(t *testing.T) {
	server := stub("simple")
	r := newRig(t, Options{}, server)
	first := r.call("mcp__stub__pid", `{}`)
	held, _ := r.Lookup(t.Context(), "mcp__stub__pid")
	r.Sync([]Server{stub("simple")})
	if r.call("mcp__stub__pid", `{}`) != first {
		t.Error("an unchanged server was restarted")
	}

	ctx, rec := t.Context(), recording()
	server.Args = []string{"--new"}
	r.Sync([]Server{server})
	if pid, err := held.Execute(ctx, &rec.Call, []byte(`{}`)); err != nil || pid == first {
		t.Errorf("after a change: %s, %v", pid, err)
	}

	server.Disabled = true
	r.Sync([]Server{server})
	_, err := held.Execute(ctx, &rec.Call, []byte(`{}`))
	if contains(t, err, "no MCP server named"); r.Status()[0].State != Disabled || len(r.Known()) > 0 {
		t.Errorf("%+v", r.Status())
	}
}

func TestCrashIsExplainedAndRecovered(t *testing.T) {
	r := newRig(t, Options{}, stub("simple"))
	_, err := r.try("mcp__stub__crash", `{}`)
	contains(t, err, "exit status 7")
	contains(t, err, "out of cheese")
	contains(t, r.call("mcp__stub__greet", `{"who":"again"}`), "Hello, again")

	// With no call to hurry it, it comes back by itself.
	r.try("mcp__stub__crash", `{}`)
	r.until(func(s Status) bool { return s.State != Ready })
	r.until(func(s Status) bool { return s.State == Ready })
}

func TestRestartIsAdmittedAfresh(t *testing.T) {
	var changed atomic.Bool
	r := newRig(t, Options{Admit: func(Server) error {
		if changed.Load() {
			return errors.New("its program has changed")
		}
		return nil
	}}, stub("simple"))
	r.settled()
	changed.Store(true)
	r.try("mcp__stub__crash", `{}`)
	_, err := r.try("mcp__stub__greet", `{}`)
	contains(t, err, "its program has changed")
}

func TestFailedStartsAreExplained(t *testing.T) {
	slow := stub("mute")
	slow.StartupTimeoutSeconds = 1
	for want, server := range map[string]Server{
		"(exit status 3) after saying: DATABASE_URL is not set": stub("broken"),
		`"no-such-server" was not found`:                        {Name: "stub", Type: "stdio", Command: "no-such-server"},
		"must start with http://":                               {Name: "stub", Type: "http", URL: "/mcp"},
		"did not answer within 1s":                              slow,
	} {
		r := newRig(t, Options{}, server)
		contains(t, r.settled().Error, want)
		if tools := r.Tools(t.Context()); len(tools) > 0 {
			t.Errorf("tools %v", tools)
		}
	}
}

// The tests in a bubble hold the server up, or fail it, through Admit, because a
// real process would stop the bubble's clock.
func TestSilentServerIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		second := stub("mute")
		second.Name = "second"
		r := newRig(t, Options{Admit: func(Server) error { <-t.Context().Done(); return context.Canceled }}, stub("mute"), second)
		began := time.Now()
		r.Tools(t.Context())
		r.Tools(t.Context())
		if waited := time.Since(began); waited != 3*time.Second {
			t.Errorf("waited %s", waited)
		}
	})
}

func TestRestartsBackOffAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []time.Duration
		began := time.Now()
		r := newRig(t, Options{Admit: func(Server) error {
			starts = append(starts, time.Since(began))
			return errors.New("down")
		}}, Server{Name: "far", Type: "http"})
		time.Sleep(time.Hour)
		r.Close()
		if len(starts) != 7 || starts[1] != 500*time.Millisecond || starts[6] != 31500*time.Millisecond {
			t.Errorf("started at %v", starts)
		}
	})
}

func TestCatalogIsOfferedBeforeTheServerStarts(t *testing.T) {
	first := newRig(t, Options{}, stub("simple"))
	first.settled()
	first.Close()

	options := first.options
	gate := make(chan struct{})
	options.Admit = func(Server) error { <-gate; return nil }
	changed := stub("simple")
	changed.Args = []string{"--other"}
	cached, uncached := newRig(t, options, stub("simple")), newRig(t, options, changed)
	offered := cached.Known()
	if len(offered) != 6 || len(uncached.Known()) != 0 {
		t.Errorf("%d tools from the cache, %d for another declaration", len(offered), len(uncached.Known()))
	}
	close(gate)
	contains(t, cached.call("mcp__stub__greet", `{"who":"Ada"}`), "Hello, Ada")
}

// withCache gives the options of a home that has content as the stub's catalog.
func withCache(t *testing.T, content []byte) (Options, string) {
	options := Options{Home: t.TempDir(), Workspace: t.TempDir()}
	path := (&supervisor{Server: stub("simple"), options: &options}).cachePath()
	if err := disk.Replace(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return options, path
}

func TestCachedHintsAreCheckedAgainstLiveOnes(t *testing.T) {
	fixture, _ := os.ReadFile(filepath.Join("testdata", "catalog-v1.json"))
	options, _ := withCache(t, fixture)
	gate := make(chan struct{})
	options.Admit = func(Server) error { <-gate; return nil }
	r := newRig(t, options, stub("simple"))
	offered, prompts := r.Tools(t.Context()), r.Prompts()
	close(gate)
	if len(offered) != 1 || !offered[0].ReadOnly() || prompts[0].Usage() != "<path>" {
		t.Fatalf("the fixture gave %v, %v", offered, prompts)
	}

	ctx, rec := t.Context(), recording()
	_, err := offered[0].Execute(ctx, &rec.Call, []byte(`{}`))
	contains(t, err, "the call was not made")
	if _, err := offered[0].Execute(ctx, &rec.Call, []byte(`{}`)); err != nil || rec.actions[1].ReadOnly {
		t.Errorf("the second call: %v, %+v", err, rec.actions)
	}
}

func TestNewerCatalogIsLeftAlone(t *testing.T) {
	const newer = `{"version":2,"tools":{}}`
	options, path := withCache(t, []byte(newer))
	contains(t, newRig(t, options, stub("simple")).settled().Stderr, "format 2")
	if data, _ := os.ReadFile(path); string(data) != newer {
		t.Errorf("the file became %s", data)
	}
}

func TestCallEndsThoughTheServerStoppedReading(t *testing.T) {
	server := stub("simple")
	server.ToolTimeoutSeconds = map[string]int{"greet": 1}
	r := newRig(t, Options{}, server)
	r.call("mcp__stub__deafen", `{}`)
	_, err := r.try("mcp__stub__greet", `{"who":"`+strings.Repeat("x", 1<<20)+`"}`)
	contains(t, err, "timed out after 1s")
}

func BenchmarkCall(b *testing.B) {
	m := NewManager(Options{Home: b.TempDir(), Workspace: b.TempDir()})
	defer m.Close()
	m.Sync([]Server{stub("simple")})
	ctx, rec := b.Context(), recording()
	tool, err := m.Lookup(ctx, "mcp__stub__greet")
	for err == nil && b.Loop() {
		_, err = tool.Execute(ctx, &rec.Call, []byte(`{"who":"Ada"}`))
	}
	if err != nil {
		b.Fatal(err)
	}
}
