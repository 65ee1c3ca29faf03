// Package secret tells secrets from ordinary text, and keeps them out of it. A Masker
// knows some by value, such as provider keys and what a workspace's .env files hold,
// and the rest by shape. Each is replaced by a mask that is the same for the same
// value, so that an edit can put the value back.
//
// This stops accidents. It does not stop a program that encodes what it prints.
package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"
	"sync/atomic"

	"reasonix/tools/disk/pathglob"
)

const (
	maskStart = "[masked:"
	maskSize  = len(maskStart) + 8 + len("]")
)

// Masker is safe for concurrent use. The nil Masker masks nothing.
type Masker struct {
	key    func() []byte
	lister pathglob.Lister

	// mu is held to change the known values, which are replaced whole.
	mu      sync.Mutex
	known   atomic.Pointer[values]
	watched []string
	studied map[string]study
}

// New returns a Masker. Masks are made with the key, so that nobody can test a guess
// against one. It is asked for when the first secret shows.
func New(key func() []byte) *Masker {
	m := &Masker{key: sync.OnceValue(key), studied: map[string]study{}}
	m.known.Store(&values{})
	return m
}

// Span is the place of a secret in a text. It never holds a line end.
type Span struct{ Start, End int }

// Mask returns text with a mask in place of each secret.
func (m *Masker) Mask(text string) string { return m.cover(text, m.Find(text), 0, len(text)) }

// Find returns the secrets of a text, in order and apart.
func (m *Masker) Find(text string) []Span {
	if m == nil {
		return nil
	}
	return m.find(text, &keyBlock{})
}

func (m *Masker) find(text string, key *keyBlock) []Span {
	return merge(append(append(m.known.Load().find(text), key.find(text)...), shapes(text)...))
}

// cover returns text[from:to] with its spans masked.
func (m *Masker) cover(text string, spans []Span, from, to int) string {
	if len(spans) == 0 {
		return text[from:to]
	}
	var out strings.Builder
	for _, s := range spans {
		if s.End > from && s.Start < to {
			out.WriteString(text[from:max(from, s.Start)] + m.maskOf(text[s.Start:s.End]))
			from = min(s.End, to)
		}
	}
	return out.String() + text[from:to]
}

func (m *Masker) maskOf(value string) string {
	sum := hmac.New(sha256.New, m.key())
	sum.Write([]byte(value))
	return maskStart + hex.EncodeToString(sum.Sum(nil)[:4]) + "]"
}

// FirstMask returns the first mask in a text, or "".
func FirstMask(text string) string {
	for {
		i := strings.Index(text, maskStart)
		if i < 0 || len(text) < i+maskSize {
			return ""
		}
		if mask := text[i : i+maskSize]; isHex(mask[len(maskStart):maskSize-1]) && mask[maskSize-1] == ']' {
			return mask
		}
		text = text[i+1:]
	}
}

// Restore puts back the secrets whose masks a text holds, and returns the first mask
// for which it cannot. It takes them only from the original that the text is to go
// into, or a mask would carry a secret to where a command can read it.
func (m *Masker) Restore(text, original string) (restored, unknown string) {
	if FirstMask(text) == "" {
		return text, ""
	}
	values := map[string]string{}
	for _, s := range m.Find(original) {
		values[m.maskOf(original[s.Start:s.End])] = original[s.Start:s.End]
	}
	var out strings.Builder
	for mask := FirstMask(text); mask != ""; mask = FirstMask(text) {
		value, ok := values[mask]
		if !ok && !strings.Contains(original, mask) {
			return "", mask
		} else if !ok {
			value = mask
		}
		var before string
		before, text, _ = strings.Cut(text, mask)
		out.WriteString(before + value)
	}
	return out.String() + text, ""
}
