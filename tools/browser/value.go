package browser

import (
	"cmp"
	"encoding/json"
	"strings"

	"reasonix/providers/loose"
)

// remoteObject is a JavaScript value as DevTools describes it.
type remoteObject struct {
	Type, Subtype, Description, ObjectID string
	Value                                json.RawMessage
	Preview                              *struct {
		Overflow   bool
		Properties []struct{ Name, Value string }
	}
}

func (o remoteObject) String() string {
	if o.Preview == nil || o.Subtype != "" && o.Subtype != "array" {
		if o.Type == "string" {
			return loose.Text(o.Value)
		}
		return cmp.Or(o.Description, string(o.Value), o.Type)
	}
	var members []string
	for _, p := range o.Preview.Properties {
		if o.Subtype == "array" {
			members = append(members, p.Value)
		} else {
			members = append(members, p.Name+": "+p.Value)
		}
	}
	if o.Preview.Overflow {
		members = append(members, "…")
	}
	if o.Subtype == "array" {
		return "[" + strings.Join(members, ", ") + "]"
	}
	return "{" + strings.Join(members, ", ") + "}"
}
