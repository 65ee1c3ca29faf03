package turn

import (
	"encoding/json"
	"fmt"
	"strings"

	"reasonix/mcp"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/secret"
)

func (t *Turn) masker() *secret.Masker { return t.setup.Masker(t.Gate.Preset()) }

func (t *Turn) unmasks(path string) bool {
	return t.Gate.Allows(t.setup.Policy, tools.Action{Tool: "read_file", Effect: tools.EffectRead, Target: path, ReadOnly: true, Crosses: true, Secret: true})
}

// masked is the last that happens to a result before it is cut, kept and logged. The tools
// that cut text themselves have masked it before they did.
func (k *call) masked(text string) string {
	masker := k.turn.masker()
	masker.Refresh()
	k.Detail.Diff = masker.Mask(k.Detail.Diff)
	if k.Unmasked {
		return text
	}
	if text = masker.Mask(text); masker != nil && secret.FirstMask(text) != "" {
		return strings.TrimSuffix(text, "\n") + "\n" + k.Detail.Note(phrase.New("[Secrets are masked. edit_file and write_file keep the value of a mask that stays in its file. If you must see one, ask the user with read_file's reveal.]"))
	}
	return text
}

// maskedPhrase gives up a phrase's key only if it holds a secret.
func (t *Turn) maskedPhrase(p phrase.Phrase) phrase.Phrase {
	if text := t.masker().Mask(p.String()); text != p.String() {
		return phrase.Verbatim(text)
	}
	return p
}

// refuseMasks keeps a command or a server from writing a mask in place of its secret.
func refuseMasks(tool tools.Tool, args json.RawMessage) error {
	server, external := tool.(*mcp.Tool)
	if mask := secret.FirstMask(string(args)); mask != "" && (tool.Name() == "bash" || external && !server.ReadOnly()) {
		return fmt.Errorf("not run: %s is a mask, not the secret; have the command read the value from its file, or change the file with edit_file", mask)
	}
	return nil
}
