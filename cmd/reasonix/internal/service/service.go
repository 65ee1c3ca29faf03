// Package service describes the server to the system's service manager, so that it runs
// as its user from boot or login on, and again after a crash.
package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const label = "dev.reasonix.serve"

// Spec is what to run.
type Spec struct {
	// Command starts with the program's absolute path.
	Command []string
	// Env holds NAME=value.
	Env []string
	// Log is the file for stderr, where the manager keeps no log of its own.
	Log string
}

// Definition is a service as one manager takes it.
type Definition struct {
	Path, Text string
	// Steps start it, once the file is written.
	Steps []Step
	// Logs and Remove are commands for the person.
	Logs, Remove string
}

// Step is a command of the manager.
type Step struct {
	Command []string
	// Optional steps may fail. Remedy then says what that costs, if anything.
	Optional bool
	Remedy   string
}

// Define returns the service for a system, named as in runtime.GOOS.
func Define(system string, s Spec) (Definition, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Definition{}, err
	}
	switch system {
	case "linux":
		settings := os.Getenv("XDG_CONFIG_HOME")
		if !filepath.IsAbs(settings) {
			settings = filepath.Join(home, ".config")
		}
		return systemd(filepath.Join(settings, "systemd", "user", "reasonix.service"), s), nil
	case "darwin":
		return launchd(filepath.Join(home, "Library", "LaunchAgents", label+".plist"), s), nil
	}
	return Definition{}, fmt.Errorf("--install-service knows systemd and launchd; on %s, have the system run `reasonix serve` at login", system)
}

const unit = `[Unit]
Description=Reasonix

[Service]
ExecStart=%s
Environment=%s
Restart=on-failure
RestartSec=5
# Stdout has only the login link, whose token does not belong in the journal.
StandardOutput=null
StandardError=journal
# SIGTERM goes to the server alone, which stores what it has and ends its commands.
KillMode=mixed
# A command that is killed for memory must not take the server with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

func systemd(path string, s Spec) Definition {
	quote := func(words []string) string {
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "%", "%%").Replace(word)+`"`)
		}
		return strings.Join(quoted, " ")
	}
	// Only a command's arguments have their variables expanded.
	command := quote(s.Command[:1]) + " " + strings.ReplaceAll(quote(s.Command[1:]), "$", "$$")
	return Definition{
		Path: path, Text: fmt.Sprintf(unit, command, quote(s.Env)),
		Steps: []Step{
			{Command: []string{"loginctl", "enable-linger"}, Optional: true, Remedy: "The server runs only while you are logged in, until you run: sudo loginctl enable-linger $USER"},
			{Command: []string{"systemctl", "--user", "daemon-reload"}},
			{Command: []string{"systemctl", "--user", "enable", "reasonix.service"}},
			{Command: []string{"systemctl", "--user", "restart", "reasonix.service"}},
		},
		Logs: "journalctl --user -u reasonix", Remove: "systemctl --user disable --now reasonix",
	}
}

const agent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array>%s</array>
	<key>EnvironmentVariables</key><dict>%s</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ProcessType</key><string>Interactive</string>
	<key>StandardErrorPath</key>%s
</dict>
</plist>
`

func launchd(path string, s Spec) Definition {
	element := func(tag, text string) string {
		var escaped strings.Builder
		xml.EscapeText(&escaped, []byte(text))
		return "<" + tag + ">" + escaped.String() + "</" + tag + ">"
	}
	var command, env string
	for _, word := range s.Command {
		command += element("string", word)
	}
	for _, variable := range s.Env {
		name, value, _ := strings.Cut(variable, "=")
		env += element("key", name) + element("string", value)
	}
	// Unlike bootout, unload returns only when the old server has gone.
	return Definition{
		Path: path, Text: fmt.Sprintf(agent, label, command, env, element("string", s.Log)),
		Steps: []Step{
			{Command: []string{"launchctl", "unload", path}, Optional: true},
			{Command: []string{"launchctl", "load", "-w", path}},
		},
		Logs: fmt.Sprintf("tail -f %q", s.Log), Remove: fmt.Sprintf("launchctl unload -w %q", path),
	}
}
