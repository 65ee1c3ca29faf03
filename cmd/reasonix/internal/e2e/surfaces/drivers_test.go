package surfaces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

type apiSurface struct {
	t       *testing.T
	r       *rig.Rig
	server  *rig.Server
	session *rig.Session
	events  *rig.Events
	said    string
}

func openAPI(t *testing.T, r *rig.Rig) surface {
	s := &apiSurface{t: t, r: r, server: r.Serve()}
	s.session = s.server.Create(rig.Settings{})
	s.events = s.session.Events(0)
	return s
}

func (s *apiSurface) send(text string) { s.said = ""; s.session.Send(text) }

func (s *apiSurface) shows(text string) {
	for !strings.Contains(s.said, text) {
		s.said += rig.Streamed(s.events.Through(event.Delta{}))
	}
}

func (s *apiSurface) decide(file string, allow bool) {
	card, decision := s.session.Pending(), event.Deny
	if allow {
		decision = event.Once
	}
	contains(s.t, card.Action.Target, file)
	s.session.Answer(card, decision, "")
}

func (s *apiSurface) ends(outcome event.Outcome) {
	events := s.events.Through(event.TurnEnd{})
	if end, _ := event.Last[event.TurnEnd](events); end.Outcome != outcome {
		s.t.Fatalf("the turn ended with %+v", end)
	}
	s.said += rig.Streamed(events)
}

func (s *apiSurface) finishes(text string)    { s.ends(event.Done); contains(s.t, s.said, text) }
func (s *apiSurface) setPreset(preset string) { s.session.Configure(rig.Settings{Preset: preset}) }
func (s *apiSurface) stop()                   { s.session.Post("cancel"); s.ends(event.Stopped) }

func (s *apiSurface) resume() string {
	s.server.Stop()
	s.session = s.r.Serve().Session(s.session.ID)
	s.events = s.session.Events(s.session.State().Seq)
	return fmt.Sprint(s.session.Messages())
}

type olderSurface struct {
	t             *testing.T
	r             *rig.Rig
	server        *rig.Server
	frames        *bufio.Scanner
	session, said string
}

type frame struct {
	Kind, Text, Status, SessionID string
	Approval                      struct{ ID, Subject string }
}

func openOlder(t *testing.T, r *rig.Rig) surface {
	s := &olderSurface{t: t, r: r, server: r.Serve()}
	s.listen()
	return s
}

func (s *olderSurface) listen() {
	body := s.server.Open("GET", "/events", nil).Body
	limit := time.AfterFunc(rig.Patience, func() { body.Close() })
	s.t.Cleanup(func() { limit.Stop(); body.Close() })
	s.frames = bufio.NewScanner(body)
}

func (s *olderSurface) next(kind string) frame {
	for s.frames.Scan() {
		var f frame
		if json.Unmarshal([]byte(strings.TrimPrefix(s.frames.Text(), "data: ")), &f); f.Kind == "text" {
			s.said += f.Text
		}
		if f.Kind == kind {
			return f
		}
	}
	s.t.Fatalf("no %s came", kind)
	return frame{}
}

func (s *olderSurface) send(text string) {
	s.said = ""
	s.server.Must("POST", "/submit", object{"input": text})
}

func (s *olderSurface) shows(text string) {
	for !strings.Contains(s.said, text) {
		s.next("text")
	}
}

func (s *olderSurface) decide(file string, allow bool) {
	approval := s.next("approval_request").Approval
	contains(s.t, approval.Subject, file)
	s.server.Must("POST", "/approve", object{"id": approval.ID, "allow": allow})
}

func (s *olderSurface) finishes(text string) {
	done := s.next("turn_done")
	s.session = done.SessionID
	contains(s.t, done.Status+s.said, "completed", text)
}

func (s *olderSurface) setPreset(preset string) {
	revision := rig.JSON[struct{ Revision int }](s.server.Client, "GET", "/permission", nil).Revision
	s.server.Must("POST", "/permission/preset", object{"preset": preset, "expectedRevision": revision})
}

func (s *olderSurface) stop() {
	s.server.Must("POST", "/cancel", nil)
	contains(s.t, s.next("turn_done").Status, "interrupted")
}

func (s *olderSurface) resume() string {
	s.server.Stop()
	s.server = s.r.Serve()
	s.server.Must("POST", "/resume", object{"sessionId": s.session})
	s.listen()
	return s.server.Must("GET", "/history", nil).Text
}

type acpSurface struct{ *editor }

func openACP(t *testing.T, r *rig.Rig) surface {
	return &acpSurface{openEditor(t, r, object{}).start()}
}

func (s *acpSurface) send(text string) { s.updates = nil; s.prompt(text) }

func (s *acpSurface) shows(text string) {
	s.until(func(message) bool { return strings.Contains(s.chunks("agent_message_chunk"), text) })
}

func (s *acpSurface) decide(file string, allow bool) {
	request := s.request()
	contains(s.t, request.Params.ToolCall.Title, file)
	s.choose(request, map[bool]string{true: "Allow once", false: "Deny"}[allow])
}

func (s *acpSurface) finishes(text string) {
	s.ends("end_turn")
	contains(s.t, s.chunks("agent_message_chunk"), text)
}

func (s *acpSurface) setPreset(preset string) { s.setMode(preset) }

func (s *acpSurface) stop() {
	s.write(object{"method": "session/cancel", "params": object{"sessionId": s.session}})
	s.ends("cancelled")
}

func (s *acpSurface) resume() string {
	s.close()
	id := s.session
	s.editor = openEditor(s.t, s.r, object{})
	s.load(id)
	return s.chunks("user_message_chunk") + s.chunks("agent_message_chunk")
}

type chatSurface struct {
	*terminal
	r *rig.Rig
}

func openChat(t *testing.T, r *rig.Rig) surface { return &chatSurface{chat(t, r), r} }

func (s *chatSurface) send(text string)     { s.press(text, enter) }
func (s *chatSurface) shows(text string)    { s.see(text) }
func (s *chatSurface) finishes(text string) { s.see(text, idle) }
func (s *chatSurface) stop()                { s.press("\x1b"); s.see("Stopped", idle) }

func (s *chatSurface) decide(file string, allow bool) {
	if strings.Contains(file, ":") {
		s.see("Let a command connect to this host?", "connect to "+file, "Deny")
	} else {
		s.see("Make this change?", file, "Deny")
	}
	s.press(map[bool]string{true: "1", false: "3" + enter}[allow])
}

// setPreset goes round the cycle, between the two presets that the script uses.
func (s *chatSurface) setPreset(preset string) {
	if preset == "read-only" {
		s.press(shiftTab, shiftTab, shiftTab)
		s.status("Read only")
	} else {
		s.press(shiftTab)
		s.status("Workspace write")
	}
}

func (s *chatSurface) resume() string {
	s.press(ctrlD)
	if code := s.exitCode(); code != 0 {
		s.t.Errorf("exit %d", code)
	}
	id := regexp.MustCompile(`--resume (\S+)`).FindStringSubmatch(s.see("--resume "))[1]
	s.terminal = chat(s.t, s.r, "--resume", id)
	return s.see("Stopped")
}
