package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/doctor"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestDoctorPassesAHealthyMachine(t *testing.T) {
	m := newMachine(t)
	model := m.Script()
	m.exits(0, "doctor").says("ok key", "ok provider", "ok sandbox full", "ok git").lacks("Fix:", rig.Key)
	if n := len(model.Requests()); n > 0 {
		t.Errorf("%d requests were paid for", n)
	}
}

func TestDoctorNamesEachFix(t *testing.T) {
	configured := func(toml string) func(machine) { return func(m machine) { m.Configure(toml) } }
	env := func(entry string) func(machine) { return func(m machine) { m.Env = append(m.Env, entry) } }
	provider := func(m machine, address, key string) {
		m.Model = nil
		m.Configure(fmt.Sprintf("[[providers]]\nname = 'p'\nkind = 'openai'\nmodel = 'm'\nbase_url = %q\napi_key_env = %q", address, key))
	}
	for title, c := range map[string]struct {
		spoil  func(machine)
		name   string
		status doctor.Status
		want   string
	}{
		"bad value":   {func(m machine) { m.Write("reasonix.toml", "[agent]\nmax_steps = 'x'") }, "config", doctor.Failed, "reasonix.toml: line 2"},
		"unknown key": {configured("[agent]\nmax_stepz = 1"), "config", doctor.Warning, "max_stepz"},
		"idle rule":   {configured("[permissions]\ndeny = ['Bsh']"), "config", doctor.Failed, "can never match"},
		"idle hook": {func(m machine) {
			m.Write(".reasonix/settings.json", `{"PreToolUse": [{"match": "bsh", "command": "x"}]}`)
		}, "hooks", doctor.Failed, "settings.json: line 1"},
		"held setting": {func(m machine) { m.Write("reasonix.toml", "[sandbox]\nallow_write = ['/opt']") }, "trust", doctor.Warning, "reasonix trust"},
		"no key":       {func(m machine) { provider(m, m.Model.URL, "UNSET_KEY") }, "key", doctor.Failed, "UNSET_KEY"},
		"wrong key":    {func(m machine) { provider(m, refusing(m.t), "SCRIPTED_KEY") }, "provider", doctor.Failed, "valid key"},
		"unlisted":     {func(m machine) { provider(m, m.Model.URL, "SCRIPTED_KEY") }, "provider", doctor.Warning, "does not list m"},
		"no sandbox":   {func(m machine) { m.BreakSandbox() }, "sandbox", doctor.Failed, "refused"},
		"over the cap": {func(m machine) {
			m.Configure("[checkpoints]\nmax_mb = 1")
			m.Write(filepath.Join(m.Home, "tool-cache", "npm", "large"), strings.Repeat("x", 3<<20))
		}, "disk", doctor.Warning, "3 MB of the cap of 1 MB"},
		"no git":     {func(m machine) { m.Shadow("git", "#!/bin/sh\nexit 1") }, "git", doctor.Warning, "Install git"},
		"bad proxy":  {env("https_proxy=ftp://me:hunter2@127.0.0.1"), "proxy", doctor.Failed, "HTTPS_PROXY"},
		"idle proxy": {env("ALL_PROXY=socks5://me:hunter2@127.0.0.1:1"), "proxy", doctor.Warning, "Set HTTPS_PROXY"},
		"good proxy": {env("HTTPS_PROXY=me:hunter2@127.0.0.1:1"), "proxy", doctor.OK, "http://127.0.0.1:1"},
		"no login":   {configured("[serve]\nauth_mode = 'none'\nbehind_proxy = true"), "serve", doctor.Failed, "auth_mode"},
		"no hash":    {configured("[serve]\nauth_mode = 'password'"), "serve", doctor.Failed, "--hash-password"},
		"plain HTTP": {configured("[serve]\naddr = ':8787'"), "reverse proxy", doctor.Warning, "plain HTTP"},
		"forgeable":  {configured("[serve]\naddr = ':8787'\nbehind_proxy = true"), "reverse proxy", doctor.Warning, "forge"},
		"no cert":    {configured("[serve]\ntls_cert = 'absent.pem'\ntls_key = 'absent.pem'"), "tls", doctor.Failed, "absent.pem"},
		"open home":  {func(m machine) { m.Sh("chmod 777 " + m.Home) }, "home", doctor.Failed, "chmod 700"},
		"open keys": {func(m machine) {
			m.Sh("chmod 755 " + m.Home + " && chmod 644 " + filepath.Join(m.Home, ".env"))
		}, "home", doctor.Warning, "chmod go-rwx"},
	} {
		t.Run(title, func(t *testing.T) {
			m := newMachine(t)
			m.Script()
			c.spoil(m)
			code := 0
			if c.status == doctor.Failed {
				code = 1
			}
			checks := decode[struct{ Checks []doctor.Check }](m.exits(code, "doctor", "--json").lacks("hunter2", rig.Key)).Checks
			if !slices.ContainsFunc(checks, func(got doctor.Check) bool {
				return got.Name == c.name && got.Status == c.status && strings.Contains(got.Detail+got.Fix, c.want) && (got.Fix == "") == (c.status == doctor.OK)
			}) {
				t.Errorf("got %+v", checks)
			}
		})
	}
}
