package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// assembly joins the pieces of tool calls. Their index should tell calls apart,
// but servers give all calls index 0, leave out ids, or repeat the id and the
// name on every piece, so each piece is judged by what it holds.
type assembly struct {
	calls   []*call
	byIndex map[int]*call
}

type call struct {
	id, name  string
	arguments []byte
	extra     json.RawMessage
	// latest is the last piece of the arguments, and pieced is set unless each has
	// begun with the one before it.
	latest string
	pieced bool
	// echo marks a call that began as a bare repeat of the one before it.
	echo bool
}

func (a *assembly) add(piece callPiece) {
	c := a.target(piece)
	if c == nil || c.endsBefore(piece) {
		c = &call{echo: c != nil && c.name == piece.Function.Name && (piece.ID == "" || piece.ID == c.id)}
		a.calls = append(a.calls, c)
	}
	if a.byIndex == nil {
		a.byIndex = map[int]*call{}
	}
	a.byIndex[piece.Index] = c
	c.id, c.name = cmp.Or(c.id, piece.ID), cmp.Or(c.name, piece.Function.Name)
	c.arguments = append(c.arguments, piece.Function.Arguments...)
	if more := string(piece.Function.Arguments); more != "" {
		c.latest, c.pieced = more, c.pieced || !strings.HasPrefix(more, c.latest)
	}
	if piece.Extra != nil {
		c.extra = piece.Extra
	}
}

// target is the call that a piece would continue.
func (a *assembly) target(piece callPiece) *call {
	c := a.byIndex[piece.Index]
	if piece.ID == "" || c != nil && piece.ID == c.id || c == nil && piece.Function.Name != "" {
		return c
	}
	for _, earlier := range slices.Backward(a.calls) {
		if earlier.id == piece.ID {
			return earlier
		}
	}
	return c
}

// endsBefore reports whether a piece opens another call.
func (c *call) endsBefore(piece callPiece) bool {
	name, more := piece.Function.Name, strings.TrimSpace(string(piece.Function.Arguments))
	otherID := piece.ID != "" && c.id != "" && piece.ID != c.id
	switch {
	case c.name == "":
		return false
	case name != "" && (name != c.name || otherID):
		return true
	case name == "" && !otherID, more != "" && more[0] != '{':
		return false
	}
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

// written is the call's arguments. Some gateways send all of them so far in each piece.
func (c *call) written() string {
	if !c.pieced && !json.Valid(c.arguments) && json.Valid([]byte(c.latest)) {
		return c.latest
	}
	return string(c.arguments)
}

// whole returns the calls, without those that never came to anything.
func (a *assembly) whole() []*call {
	return slices.DeleteFunc(a.calls, func(c *call) bool { return len(c.arguments) == 0 && (c.echo || c.name == "") })
}
