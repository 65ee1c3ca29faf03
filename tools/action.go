package tools

import (
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

// Effect is the kind of thing that an action does.
type Effect string

// The effects, each with the meaning of its Action.Target.
const (
	EffectRead     Effect = "read"     // reads the file or folder at a real path
	EffectWrite    Effect = "write"    // changes the file at a real path
	EffectCommand  Effect = "command"  // runs a shell command
	EffectNetwork  Effect = "network"  // fetches from a host, with its port when not the default
	EffectExternal Effect = "external" // calls an MCP server's tool; the target is the server
	EffectMemory   Effect = "memory"   // changes the named memory, which always needs a person
	EffectPush     Effect = "push"     // sends commits to the address of a git remote
	EffectOther    Effect = "other"    // stays within the conversation; no target
)

// Action is what a tool is about to do, as rules judge it and a card shows it.
type Action struct {
	Tool   string `json:"tool"`
	Effect Effect `json:"effect"`
	Target string `json:"target,omitempty"`
	// ReadOnly is set when the action is known to change nothing.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Crosses is set when the action leaves the conversation's boundary.
	Crosses bool `json:"crosses,omitempty"`
	// Secret is set when the crossing shows the model a secret, or gives one to a command.
	Secret bool `json:"secret,omitempty"`
	// Destroys is set when a push forces or deletes.
	Destroys bool `json:"destroys,omitempty"`
	// Public is set when all that crosses is an address on the public web.
	Public bool `json:"public,omitempty"`
	// Escalation is the preset that a denied command asks to run under.
	Escalation string `json:"escalation,omitempty"`
	// Why says what the action crosses, and WhyPhrase is the same with its key.
	Why       string        `json:"why,omitempty"`
	WhyPhrase phrase.Phrase `json:"whyPhrase,omitzero"`
	// Justification is the model's reason for crossing.
	Justification string `json:"justification,omitempty"`
	// Diff is the change as a unified diff. Preview is any other text that a
	// person needs in order to decide, such as a URL or a call's arguments.
	Diff    string `json:"diff,omitempty"`
	Preview string `json:"preview,omitempty"`
}

// Cross marks the action as leaving the boundary.
func (a *Action) Cross(why phrase.Phrase) { a.Crosses, a.Why, a.WhyPhrase = true, why.String(), why }

// Crossing is Why, with its key where that was stored.
func (a Action) Crossing() phrase.Phrase { return a.WhyPhrase.Or(a.Why) }

// The Tool of an action that widens what commands can reach: a host, or a path.
const (
	Network       = "network"
	RequestAccess = "request_access"
)

// Push is the Tool of a command's git push.
const Push = "push"

// ForCommands reports whether the action widens what commands can reach.
func (a Action) ForCommands() bool { return a.Tool == Network || a.Tool == RequestAccess }

// Connection is a command's connection out of its network. A listed one stays inside the boundary.
func Connection(to egress.Endpoint, listed bool) Action {
	action := Action{Tool: Network, Effect: EffectNetwork, Target: to.String()}
	switch {
	case listed:
	case to.Loopback():
		action.Cross(phrase.New("port %d belongs to a program on this machine, outside the sandbox", to.Port))
	default:
		action.Cross(phrase.New("%s is not among the hosts that commands may reach", to.Host))
	}
	return action
}
