package files

import (
	"context"
	"fmt"
	"sort"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
)

func (r request) reading(p sandbox.Path) tools.Action {
	return tools.Action{Tool: r.tool, Effect: tools.EffectRead, Target: p.Real, ReadOnly: true}
}

// askToSee asks whether the model may see the secrets at a path.
func (r request) askToSee(ctx context.Context, p sandbox.Path, why phrase.Phrase) error {
	action := r.reading(p)
	action.Secret = true
	action.Cross(phrase.New("%s; the model would see them, and the conversation would keep them", why))
	err := r.Authorize(ctx, action)
	r.Unmasked = err == nil
	return err
}

// askForCredential opens a hidden path to this call, if a person says yes.
func (r request) askForCredential(ctx context.Context, name string, hidden *sandbox.CredentialError) (sandbox.Path, error) {
	if err := r.askToSee(ctx, hidden.Path, hidden.Phrase()); err != nil {
		return hidden.Path, err
	}
	r.Boundary = r.Boundary.Revealing(hidden.Path.Real)
	p, err := r.Boundary.Resolve(name)
	if err == nil && p.Real != hidden.Path.Real {
		return hidden.Path, fmt.Errorf("%s now leads elsewhere than the user allowed", name)
	}
	return p, err
}

func (r request) authorizeRead(ctx context.Context, p sandbox.Path) error {
	switch {
	case r.Unmasked:
		return nil // The card for the credential was for this read.
	case r.reveal && r.maskerOf(p) != nil:
		return r.askToSee(ctx, p, phrase.New("this shows the secrets in %s", p.Display))
	}
	err := r.Authorize(ctx, r.reading(p))
	// A search of a folder shows what lies under it, for which nobody has said yes.
	r.Unmasked = err == nil && r.tool == "read_file" && r.maskerOf(p) == nil
	return err
}

// masker is nil if the call may show secrets.
func (r request) masker() *secret.Masker {
	if r.Unmasked {
		return nil
	}
	return r.Boundary.Secrets.Masker
}

// maskerOf is nil also if the user has let the model see the secrets of this file.
func (r request) maskerOf(p sandbox.Path) *secret.Masker {
	if r.masker() == nil || r.Unmasks(p.Real) || r.Boundary.Allows(p.Real) {
		return nil
	}
	return r.masker()
}

// restore gives text for a file the values that its masks stand for there.
func (r request) restore(c change, text string) (string, error) {
	original := ""
	if c.old != nil {
		original = c.old.Text
	}
	restored, unknown := r.Boundary.Secrets.Masker.Restore(text, original)
	if unknown != "" {
		return "", fmt.Errorf("nothing was changed: %s stands for a secret that %s does not hold now; read the file again, or copy the secret with a command that does not print it", unknown, c.path.Display)
	}
	return restored, nil
}

// splits reports whether an offset lies inside one of the secrets.
func splits(secrets []secret.Span, at int) bool {
	i := sort.Search(len(secrets), func(i int) bool { return secrets[i].End > at })
	return i < len(secrets) && secrets[i].Start < at
}
