package automation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// notifyTimeout bounds a whole delivery.
const notifyTimeout = 10 * time.Second

// Service is the kind of receiver that an outgoing webhook is worded for.
type Service string

// The services. JSON is for a program of the user's own.
const (
	Slack   Service = "slack"
	Discord Service = "discord"
	Feishu  Service = "feishu"
	Ntfy    Service = "ntfy"
	JSON    Service = "json"
)

// Services lists every Service.
func Services() []Service { return []Service{Slack, Discord, Feishu, Ntfy, JSON} }

// Target is where to tell of runs. With no Service, nobody is told.
type Target struct {
	Service Service `json:"service"`
	// URL is a secret: whoever has it can post there.
	URL string `json:"url"`
	// Page is the address at which the user reaches the page, for links.
	Page string `json:"page,omitempty"`
}

func (t Target) check() error {
	if t.Service == "" {
		return nil
	}
	if !slices.Contains(Services(), t.Service) {
		return refusal.Invalid.Errorf("the service %q is unknown; use one of %v", t.Service, Services())
	}
	if u, err := url.Parse(t.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return refusal.Invalid.Errorf("the address to notify must be a whole URL that starts with https:// or http://")
	}
	return nil
}

// Host is the part of the address that may be shown.
func (t Target) Host() string {
	if u, err := url.Parse(t.URL); err == nil {
		return u.Host
	}
	return ""
}

// Tell posts the state of a run to the automation's target, if it has one. The
// error never holds more of the address than its host.
func (a *Automation) Tell(ctx context.Context, run Run) error {
	t := a.Notify
	if t.Service == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	body, header := newMessage(a, run).encode(t.Service)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body))
	if err != nil {
		return t.unreachable(err)
	}
	request.Header, request.Close = header, true
	// A redirect would turn the post into a GET, and that would pass for a delivery.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return t.unreachable(err)
	}
	defer response.Body.Close()
	return t.refusal(response)
}

func (t Target) unreachable(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return phrase.Errorf("%s did not answer within %s", t.Host(), notifyTimeout)
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return phrase.Errorf("%s cannot be reached (%w); check the address", t.Host(), err)
}

// refusal leaves out the body of an error page, which often repeats the path.
func (t Target) refusal(response *http.Response) error {
	if code := response.StatusCode; code >= 300 {
		return phrase.Errorf("%s answered %d %s; check the address and the service", t.Host(), code, http.StatusText(code))
	}
	// Feishu refuses with status 200.
	var verdict struct {
		Code int
		Msg  string
	}
	if t.Service == Feishu && json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(&verdict) == nil && verdict.Code != 0 {
		return phrase.Errorf("%s refused the message with code %d: %s", t.Host(), verdict.Code, document.Clip(verdict.Msg, 200))
	}
	return nil
}
