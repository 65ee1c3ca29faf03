package automation

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"reasonix/providers/phrase"
)

// message tells of a run. As it is, it is the body for the service JSON.
type message struct {
	Automation string `json:"automation"`
	Name       string `json:"name"`
	Run
	Title string `json:"title"`
	Link  string `json:"link,omitempty"`
}

func newMessage(a *Automation, run Run) message {
	verb := "finished"
	switch run.State {
	case Waiting:
		verb = "needs you"
	case Failed:
		verb = "failed"
	case Stopped, Interrupted:
		verb = "was " + string(run.State)
	}
	m := message{Automation: a.ID, Name: a.Name, Run: run, Title: fmt.Sprintf("Reasonix: %s %s", a.Name, verb)}
	m.Undelivered, m.UndeliveredPhrase, m.Phrase = "", phrase.Phrase{}, phrase.Phrase{}
	if a.Notify.Page != "" {
		m.Link = a.Notify.Page + "/automations"
		if run.Conversation != "" {
			m.Link = a.Notify.Page + "/s/" + run.Conversation
		}
	}
	return m
}

// encode words the message for a service. A model wrote part of it, so whatever
// would call on the people in a channel is made plain text.
func (m message) encode(service Service) ([]byte, http.Header) {
	text := strings.TrimSpace(strings.TrimSpace(m.Title+"\n"+m.Detail) + "\n" + m.Link)
	switch service {
	case Slack:
		return asJSON(struct {
			Text string `json:"text"`
		}{strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)})
	case Discord:
		return asJSON(struct {
			Content  string          `json:"content"`
			Mentions json.RawMessage `json:"allowed_mentions"`
		}{text, json.RawMessage(`{"parse":[]}`)})
	case Feishu:
		type content struct {
			Text string `json:"text"`
		}
		return asJSON(struct {
			Type    string  `json:"msg_type"`
			Content content `json:"content"`
		}{"text", content{strings.ReplaceAll(text, "<", "＜")}})
	case Ntfy:
		header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("utf-8", m.Title)}}
		if m.Link != "" {
			header.Set("Click", m.Link)
		}
		if m.State == Waiting || m.State == Failed {
			header.Set("Priority", "high")
		}
		return []byte(strings.TrimSpace(m.Detail + "\n" + m.Link)), header
	}
	return asJSON(m)
}

func asJSON[T any](body T) ([]byte, http.Header) {
	data, _ := json.Marshal(body) // these types always encode
	return data, http.Header{"Content-Type": {"application/json"}}
}
