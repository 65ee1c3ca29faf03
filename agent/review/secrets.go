package review

import (
	"bytes"
	"strings"

	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools/secret"
)

// judge looks for secrets in changed files. It does so under any preset, since a commit
// is a person's act and outlasts the conversation.
type judge struct{ masker *secret.Masker }

func newJudge(s *workspace.Setup) judge {
	masker := s.Masker(permission.ReadOnly)
	masker.Refresh()
	return judge{masker}
}

// against says why a change should stay out of a commit, if it adds a secret.
func (j judge) against(d checkpoint.Diff) (why phrase.Phrase) {
	switch {
	case d.Status == "deleted":
		return why
	case secret.IsKeyStore(d.Path), d.Omitted && secret.IsSecretFile(d.Path):
		return phrase.New("a file of this name holds keys or passwords")
	case d.Binary:
		return why
	}
	j.masker.Study(d.Path, bytes.NewReader(d.After))
	text, before := string(d.After), string(d.Before)
	for _, s := range j.masker.Find(text) {
		if !strings.Contains(before, text[s.Start:s.End]) {
			return phrase.New("line %d holds what looks like a secret", 1+strings.Count(text[:s.Start], "\n"))
		}
	}
	return why
}

// shown returns what a model may see of a change: of a file of secrets, only its name.
func (j judge) shown(d checkpoint.Diff) (before, after string) {
	if secret.IsSecretFile(d.Path) || secret.IsSecretFile(d.From) || !j.against(d).IsZero() {
		return "", ""
	}
	j.masker.Study(d.Path, bytes.NewReader(d.Before))
	return j.masker.Mask(string(d.Before)), j.masker.Mask(string(d.After))
}
