package acp

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"time"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/log/transcript"
)

// replay sends a stored conversation. Only then does the editor lack the user's words.
func (s *session) replay(events []event.Event) {
	for _, e := range events {
		s.take(e)
		switch p := e.Payload.(type) {
		case event.TurnEnd:
			if p.Outcome == event.Failed {
				s.remark(p.Text)
			}
		case event.User:
			s.send(protocol.UpdateUserMessageText(p.Text))
			for _, attachment := range p.Attachments {
				s.send(protocol.UpdateUserMessage(s.attachment(attachment)))
			}
		}
	}
	s.sendUsage()
}

// attachment is a picture, or the name of any other file.
func (s *session) attachment(a event.Attachment) protocol.ContentBlock {
	if blob, err := s.conversation.Log.Blob(a.Blob); err == nil {
		defer blob.Close()
		if !a.IsImage() {
			return protocol.TextBlock("\n[" + a.Name + "]")
		}
		if data, err := io.ReadAll(blob); err == nil {
			return protocol.ImageBlock(base64.StdEncoding.EncodeToString(data), a.MediaType)
		}
	}
	return protocol.TextBlock("\n[" + a.Name + " is missing]")
}

func (s *session) take(e event.Event) {
	s.transcript.Add(e)
	switch p := e.Payload.(type) {
	case event.Thinking:
		s.think(p.Text)
	case event.Delta:
		s.say(p.Text)
	case event.Discarded:
		// What has been sent cannot be taken back.
		if s.said != "" {
			s.remark("That text is withdrawn, and the reply starts again.")
		}
		s.said, s.thought = "", ""
	case event.Assistant:
		s.reply(p)
	case event.Progress:
		s.progress(p)
	case event.ToolResult:
		s.result(p)
	case event.Notice:
		s.remark(p.Text)
	case event.Compacted:
		s.remark(transcript.Compaction(i18n.English, p))
	case event.Routed:
		s.remark(transcript.Route(i18n.English, p))
	case event.Planned:
		s.send(protocol.UpdateAgentMessageText("\n\n" + p.Text + "\n\n"))
	case event.GoalSet:
		status := i18n.English.GoalState(p.Goal.Status)
		s.remark(fmt.Sprintf("%s, round %d: %s", status, p.Goal.Round, cmp.Or(p.Goal.Reason, p.Goal.Objective)))
	case event.TurnEnd:
		s.ended, s.said, s.thought = p, "", ""
	}
}

func (s *session) think(text string) {
	if s.thought += text; text != "" {
		s.send(protocol.UpdateAgentThoughtText(text))
	}
}

func (s *session) say(text string) {
	if s.said += text; text != "" {
		s.send(protocol.UpdateAgentMessageText(text))
	}
}

// remark sets the host's own words apart from the model's.
func (s *session) remark(text string) {
	s.send(protocol.UpdateAgentMessageText("\n\n> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n"))
}

// reply sends what was not streamed, which in a replay is everything.
func (s *session) reply(e event.Assistant) {
	if rest, ok := strings.CutPrefix(e.Reasoning, s.thought); ok {
		s.think(rest)
	}
	if rest, ok := strings.CutPrefix(e.Text, s.said); ok {
		s.say(rest)
	}
	s.said, s.thought = "", ""
	for _, citation := range e.Citations {
		if !citation.OK {
			s.remark("Broken citation " + citation.Target + ": " + citation.Reason)
		}
	}
	for _, use := range s.transcript.Calls {
		s.announce(use)
	}
}

// observe sends what has changed outside the transcript.
func (s *session) observe(state conversation.State) {
	old := s.state
	s.state = state
	if modeOf(state) != modeOf(old) {
		s.send(protocol.SessionUpdate{CurrentModeUpdate: &protocol.SessionCurrentModeUpdate{CurrentModeId: modeOf(state)}})
	}
	if modeOf(state) != modeOf(old) || state.Model != old.Model || state.Effort != old.Effort {
		s.send(protocol.SessionUpdate{ConfigOptionUpdate: &protocol.SessionConfigOptionUpdate{ConfigOptions: s.agent.options(state)}})
	}
	if state.Title != old.Title {
		s.send(protocol.SessionUpdate{SessionInfoUpdate: &protocol.SessionSessionInfoUpdate{Title: protocol.PatchSet(state.Title)}})
	}
	if state.Totals != old.Totals {
		s.sendUsage()
	}
	if retry := state.Retry; retry != nil && (old.Retry == nil || retry.At != old.Retry.At) {
		wait := time.Until(time.UnixMilli(retry.At)).Round(time.Second)
		s.send(protocol.UpdateAgentThoughtText(fmt.Sprintf("\n\n%s; retry %d of %d in %s\n\n", retry.Cause, retry.Attempt, retry.Of, wait)))
	}
	if silence := state.Silence; silence != nil && silence != old.Silence {
		lasted := time.Since(time.UnixMilli(silence.Since)).Truncate(time.Second)
		s.send(protocol.UpdateAgentThoughtText(fmt.Sprintf("\n\n%s has been silent for %s\n\n", silence.Model, lasted)))
	}
	s.markRunning(state)
	s.askAbout(state.Pending)
}

func (s *session) sendUsage() {
	usage := &protocol.SessionUsageUpdate{Used: int64(s.state.Context.Used), Size: int64(s.state.Context.Window)}
	if s.state.Totals.Unpriced == 0 {
		usage.Cost = &protocol.Cost{Amount: s.state.Totals.CostUSD, Currency: "USD"}
	}
	if usage.Size > 0 {
		s.send(protocol.SessionUpdate{UsageUpdate: usage})
	}
}
