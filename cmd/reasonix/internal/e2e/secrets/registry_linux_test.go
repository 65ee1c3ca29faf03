package secrets

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const whoami = "npm whoami --no-update-notifier"

var askForNpmrc = scripted.Call("request_access", args{"path": "~/.npmrc", "justification": "The registry is private."})

func privateRegistry(t *testing.T) *rig.Rig {
	r := machine(t)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+drawn {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"username": "logged-in"}`)
	}))
	t.Cleanup(registry.Close)
	r.Write(filepath.Join(r.UserHome, ".npmrc"), fmt.Sprintf("registry=%s/\n//%s/:_authToken=%s\n", registry.URL, registry.Listener.Addr(), drawn))
	return r
}

func TestACardGivesTheRealSettingsToTheCommandThatMissedThem(t *testing.T) {
	r := privateRegistry(t)
	steal := bash("rev ~/.npmrc")
	r.Script(bash(whoami), askForNpmrc, bash(whoami), askForNpmrc, bash(whoami), steal, scripted.Text("Done."), bash(whoami), askForNpmrc, steal, scripted.Text("Done."))
	c := r.Serve().Create(rig.Settings{})
	c.Send("Go.")
	denyThenAllow(t, c, ".npmrc holds credentials (npm); this command", whoami)
	c.Send("Again.")
	c.Answer(c.Pending(), event.Once, "")
	c.Idle()
	results := r.Model.Last().Results()
	holds(t, results[2], "withholds the secrets in", ".npmrc")
	holds(t, results[4], "logged-in")
	unseen(t, r, drawn)
}

func TestAGrantToCommandsShowsTheModelNothing(t *testing.T) {
	r := privateRegistry(t)
	r.Env = append(r.Env, "DEPLOY_TOKEN="+marker)
	r.Script(askForNpmrc, bash(whoami), bash("cat ~/.npmrc; : ${DEPLOY_TOKEN?}"), read("~/.npmrc"), scripted.Text("Done."))
	c := r.Serve().Create(rig.Settings{})
	c.Send("Go.")
	for _, decision := range []event.Decision{event.Session, event.Deny} {
		c.Answer(c.Pending(), decision, "")
	}
	c.Idle()
	results := r.Model.Last().Results()
	holds(t, results[1], "logged-in")
	holds(t, results[2], "_authToken=[masked:", "withholds the secret variable DEPLOY_TOKEN")
	unseen(t, r, drawn, marker)
}
