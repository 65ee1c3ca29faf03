package push

import (
	"crypto/ecdh"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	webpush "github.com/SherClockHolmes/webpush-go"

	"reasonix/agent/i18n"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	format = 1
	// Past maxSubscriptions, the browser that was heard from longest ago is dropped.
	maxSubscriptions = 50
	maxEndpoint      = 4 << 10
)

// Subscription is a browser's PushSubscription, with what its messages depend on.
type Subscription struct {
	webpush.Subscription
	Language i18n.Language `json:"language,omitempty"`
	// Origin is the page's, which push services are given as the sender.
	Origin string `json:"origin,omitempty"`
}

// record is the file. It is read for each use, since servers may share a home.
type record struct {
	Format        int            `json:"format"`
	PrivateKey    string         `json:"privateKey"`
	PublicKey     string         `json:"publicKey"`
	Subscriptions []Subscription `json:"subscriptions"`
}

func (s *Service) load() (r record, err error) {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if r.Format > format {
		return record{}, phrase.Errorf("%s was written by a newer Reasonix; upgrade this one", s.path)
	} else if err != nil {
		return record{}, phrase.Errorf("%s cannot be read (%w); delete it, and turn notifications on again", s.path, err)
	}
	return r, nil
}

// update makes the keys if there are none yet.
func (s *Service) update(change func(*record)) (r record, err error) {
	lock, err := disk.Lock(s.path + ".lock")
	if err != nil {
		return r, err
	}
	defer lock.Close()
	r, err = s.load()
	if err == nil && r.PrivateKey == "" {
		r.Format = format
		r.PrivateKey, r.PublicKey, err = webpush.GenerateVAPIDKeys()
	}
	if err != nil {
		return r, err
	}
	change(&r)
	data, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	return r, disk.Replace(s.path, data, 0o600)
}

// Key is the public key that a browser subscribes with.
func (s *Service) Key() (string, error) {
	r, err := s.load()
	if err == nil && r.PublicKey == "" {
		r, err = s.update(func(*record) {})
	}
	return r.PublicKey, err
}

// Subscribe adds a browser, or renews it.
func (s *Service) Subscribe(sub Subscription) error {
	if address, err := url.Parse(sub.Endpoint); err != nil || address.Scheme != "https" || address.Host == "" || len(sub.Endpoint) > maxEndpoint {
		return refusal.Invalid.Errorf("the endpoint must be an https address; send the browser's PushSubscription as JSON")
	}
	if _, err := ecdh.P256().NewPublicKey(decodeKey(sub.Keys.P256dh)); err != nil || len(decodeKey(sub.Keys.Auth)) != 16 {
		return refusal.Invalid.Errorf("keys.p256dh must be a P-256 point and keys.auth 16 bytes, both in base64url")
	}
	_, err := s.update(func(r *record) {
		r.drop(sub.Endpoint)
		r.Subscriptions = append(r.Subscriptions[max(0, len(r.Subscriptions)+1-maxSubscriptions):], sub)
	})
	return err
}

func decodeKey(text string) []byte {
	key, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return key
}

func (r *record) drop(endpoint string) {
	r.Subscriptions = slices.DeleteFunc(r.Subscriptions, func(sub Subscription) bool { return sub.Endpoint == endpoint })
}

// Unsubscribe forgets a browser, if it is known.
func (s *Service) Unsubscribe(endpoint string) error {
	_, err := s.update(func(r *record) { r.drop(endpoint) })
	return err
}

// UnsubscribeAll forgets every browser, and keeps the keys.
func (s *Service) UnsubscribeAll() error {
	r, err := s.load()
	if len(r.Subscriptions) > 0 {
		_, err = s.update(func(r *record) { r.Subscriptions = nil })
	}
	return err
}
