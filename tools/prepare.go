package tools

import (
	"encoding/json"
	"fmt"

	"reasonix/tools/arguments"
	"reasonix/tools/pathname"
	"reasonix/tools/sandbox"
)

// linesBefore is how much is read ahead of a single line that a path points at.
const linesBefore = 20

// Prepare returns a call's arguments as the tool will take them, so that hooks, rules and
// cards see what really runs. After an error nothing may run.
func Prepare(t Tool, b *sandbox.Boundary, raw json.RawMessage) (json.RawMessage, error) {
	served, ok := t.(interface{ Foreign() bool })
	args, err := arguments.Conform(t.Schema(), raw, ok && served.Foreign())
	if err != nil {
		return nil, fmt.Errorf("%s was not run: %w", t.Name(), err)
	}
	if own, ok := t.(*funcTool); ok && args.Text(own.spec.Path) != "" {
		name, lines := pathname.Meant(b, args.Text(own.spec.Path))
		if err := pathname.Guessed(b, name); err != nil {
			return nil, err
		}
		arguments.Set(args, own.spec.Path, name)
		switch {
		case !own.spec.Paged || lines.First == 0 || args.Has("offset") || args.Has("limit"):
		case lines.First == lines.Last:
			arguments.Set(args, "offset", max(1, lines.First-linesBefore))
		default:
			arguments.Set(args, "offset", lines.First)
			arguments.Set(args, "limit", lines.Last-lines.First+1)
		}
	}
	return args.JSON(), nil
}
