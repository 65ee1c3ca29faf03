package providers

import (
	"time"

	"reasonix/providers/phrase"
)

// Fault classifies a failed request by what can be done about it.
type Fault string

// The faults.
const (
	FaultAuth      Fault = "auth"       // the key is missing or wrong
	FaultBalance   Fault = "balance"    // the account has no credit or allowance left
	FaultRateLimit Fault = "rate_limit" // 429
	FaultServer    Fault = "server"     // 5xx, overloaded
	FaultStream    Fault = "stream"     // cut, silent or unreadable
	FaultAddress   Fault = "address"    // no connection could be made
	FaultOverflow  Fault = "overflow"   // the prompt is past the window
	FaultSize      Fault = "size"       // the request has too many bytes, or too large or too many images
	FaultBlind     Fault = "images"     // the model takes no images
	FaultImage     Fault = "image"      // one of the images cannot be read
	FaultSchema    Fault = "schema"     // a tool's schema is refused
	FaultContent   Fault = "content"    // a filter objects to something in the prompt
	FaultRequest   Fault = "request"    // any other refusal
)

// Error is a failed request. Its text gives the cause and the remedy, and
// never holds the key.
type Error struct {
	Fault Fault
	Says  phrase.Phrase
	// RetryAfter is how long the provider asked to be left alone.
	RetryAfter time.Duration
	// Window is the most tokens that a prompt may have, and Prompt how many this one
	// had. Each is zero unless an overflow error states it.
	Window, Prompt int
	// Tool is the one whose schema was refused, if the server points to one.
	Tool string
}

func (e *Error) Error() string { return e.Says.String() }

// Phrase makes the error a phrase.Speaker.
func (e *Error) Phrase() phrase.Phrase { return e.Says }
