// Package push tells browsers whose page is closed that a conversation needs a person or
// has ended, by Web Push. It owns the server's key, the subscriptions, and the knowledge
// of which conversations are being looked at.
package push

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/tools/disk/document"
)

const (
	// lifetime is how long a push service holds a message for a phone that is off.
	lifetime = 24 * time.Hour
	// The waits between attempts grow fourfold, to outlast a network that is still coming up.
	attempts  = 4
	firstWait = 2 * time.Second
)

// Service is safe for concurrent use.
type Service struct {
	Audience
	path   string
	logger *slog.Logger
	client *http.Client
}

// New returns the service that keeps its file in a folder. It reads nothing yet.
func New(dir string, logger *slog.Logger) *Service {
	return &Service{path: filepath.Join(dir, "push.json"), logger: logger, client: &http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Run pushes news until ctx ends.
func (s *Service) Run(ctx context.Context, news <-chan conversation.News) {
	for {
		select {
		case n := <-news:
			s.unlessSeen(n.Conversation, func() { s.broadcast(ctx, n) })
		case <-ctx.Done():
			return
		}
	}
}

// message is what the service worker shows. URL is relative to the page's root.
type message struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"url"`
}

// messageOf names the folder and not the conversation, whose title is made from what was
// typed. It shows on a locked screen.
func messageOf(n conversation.News, l i18n.Language) message {
	m := message{Title: document.Clip(cmp.Or(n.Automation, filepath.Base(n.Workspace)), 80), URL: "s/" + n.Conversation}
	if n.Conversation == "" {
		m.URL = "automations"
	}
	switch automated := n.Automation != ""; {
	case n.Occasion == conversation.NeedsPerson:
		m.Body = l.T("Needs you")
	case n.Occasion == conversation.Failed && automated:
		m.Body = l.T("The automation failed")
	case n.Occasion == conversation.Failed:
		m.Body = l.T("The turn failed")
	case automated:
		m.Body = l.T("The automation has finished")
	default:
		m.Body = l.T("The turn has ended")
	}
	return m
}

func (s *Service) broadcast(ctx context.Context, n conversation.News) {
	r, err := s.load()
	if err != nil {
		s.logger.Warn("nothing was pushed", "error", err)
	}
	for _, sub := range r.Subscriptions {
		go func() {
			if err := s.deliver(ctx, r, sub, messageOf(n, sub.Language)); err != nil && ctx.Err() == nil {
				// The endpoint is a secret of the browser's, and stays out of the log.
				if failed, ok := errors.AsType[*url.Error](err); ok {
					err = failed.Err
				}
				s.logger.Warn("a push was not delivered", "error", err)
			}
		}()
	}
}

func (s *Service) deliver(ctx context.Context, r record, sub Subscription, m message) error {
	// Apple's service wants a sender that looks real, and the library makes this one a mailto.
	sender := "reasonix@example.com"
	if strings.HasPrefix(sub.Origin, "https://") {
		sender = sub.Origin
	}
	for attempt, wait := 1, firstWait; ; attempt, wait = attempt+1, 4*wait {
		payload, _ := json.Marshal(m) // strings cannot fail
		response, err := webpush.SendNotificationWithContext(ctx, payload, &sub.Subscription, &webpush.Options{
			HTTPClient: s.client, Subscriber: sender, TTL: int(lifetime.Seconds()), Urgency: webpush.UrgencyHigh,
			VAPIDPublicKey: r.PublicKey, VAPIDPrivateKey: r.PrivateKey,
		})
		if err == nil {
			response.Body.Close()
			err = fmt.Errorf("%s answered %s", response.Request.URL.Host, response.Status)
			switch status := response.StatusCode; {
			case status < 300:
				return nil
			case status == http.StatusNotFound, status == http.StatusGone:
				defer s.logger.Info("a push subscription has ended")
				return s.Unsubscribe(sub.Endpoint)
			case status != http.StatusTooManyRequests && status < 500:
				return err
			}
		}
		if attempt == attempts {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
