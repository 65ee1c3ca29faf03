package event

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
)

// CardKind is what a card asks of a person.
type CardKind string

// The kinds of card.
const (
	// CardApproval asks whether an Action may go ahead.
	CardApproval CardKind = "approval"
	// CardNetwork asks whether a command may connect to the host and port of an Action.
	// A job's comes also while no turn runs.
	CardNetwork CardKind = "network"
	// CardQuestion asks Text, and takes any of Choices or free words.
	CardQuestion CardKind = "question"
	// CardPlan shows the plan in Text. Once approves it; Deny with feedback asks
	// for another, and without feedback cancels.
	CardPlan CardKind = "plan"
	// CardSpend says in Text which cap was reached. Once carries on.
	CardSpend CardKind = "spend"
	// CardForm is an MCP server's request: Text with a Schema to fill in or a URL
	// to visit.
	CardForm CardKind = "form"
)

// FromGit is the From of a form in which git or ssh asks for a password, or about a host's key.
const FromGit = "git"

// Approves reports whether the card is about an Action, and takes once, session or deny.
func (k CardKind) Approves() bool { return k == CardApproval || k == CardNetwork }

// Card is a question that holds up a turn or a job until a person answers.
type Card struct {
	ID   string   `json:"id"`
	Kind CardKind `json:"kind"`
	// Revision is the permission revision that an answer must quote.
	Revision int `json:"revision"`
	// Call is the id of the tool call that waits.
	Call string `json:"call,omitempty"`
	// From names the subagent or MCP server that asks.
	From string `json:"from,omitempty"`
	// Text is the question, or for an approval the reason it is needed.
	Text   string        `json:"text,omitempty"`
	Action *tools.Action `json:"action,omitempty"`
	// Scope says what "for this session" would cover. Empty, it is not offered.
	Scope    string          `json:"scope,omitempty"`
	Choices  []string        `json:"choices,omitempty"`
	Multiple bool            `json:"multiple,omitempty"`
	Schema   json.RawMessage `json:"schema,omitempty"`
	URL      string          `json:"url,omitempty"`
	// Phrase and ScopePhrase are Text and Scope with their keys, where Reasonix
	// worded them.
	Phrase      phrase.Phrase `json:"phrase,omitzero"`
	ScopePhrase phrase.Phrase `json:"scopePhrase,omitzero"`
}

// Decision is a person's verdict on a card.
type Decision string

// The decisions.
const (
	Once    Decision = "once"
	Session Decision = "session"
	Deny    Decision = "deny"
)

// Answer replies to a card.
type Answer struct {
	Decision Decision `json:"decision"`
	Revision int      `json:"revision"`
	// Text is the reason for a denial, feedback on a plan, or the answer to a
	// question.
	Text string `json:"text,omitempty"`
	// Values is a filled-in form, as a JSON object.
	Values json.RawMessage `json:"values,omitempty"`
}

// NewID names a card, a grant or a queued message.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }
