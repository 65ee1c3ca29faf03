package courier

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"reasonix/providers/phrase"
)

// loopbackGPG gives gpg a passphrase where its agent has no screen to ask on.
const loopbackGPG = `#!/usr/bin/env bash
passphrase=$REASONIX_PASSPHRASE
unset REASONIX_PASSPHRASE
exec "$REASONIX_GPG" --batch --pinentry-mode loopback --passphrase-fd 9 "$@" 9< <(printf '%s\n' "$passphrase")
`

// Sign returns the text of a commit that is like one of the Source's, and signed by the user.
func (s *Satchel) Sign(ctx context.Context, commit string) (string, error) {
	if err := s.Adopt(ctx, Signing); err != nil {
		return "", err
	}
	for _, key := range []string{"user.signingkey", "gpg.format"} {
		if value := s.Settings.Get(key); value != "" {
			s.Tell(key, value)
		}
	}
	text, err := s.Git(ctx, Run{}, "cat-file", "commit", commit)
	if err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(text, "\n\n")
	how, args := Run{Input: message, Asks: true}, []string{"commit-tree", "--gpg-sign", commit + "^{tree}"}
	for line := range strings.SplitSeq(header, "\n") {
		switch field, value, _ := strings.Cut(line, " "); field {
		case "parent":
			args = append(args, "-p", value)
		case "author", "committer":
			name, rest, _ := strings.Cut(value, " <")
			email, date, _ := strings.Cut(rest, "> ")
			prefix := "GIT_" + strings.ToUpper(field)
			how.Env = append(how.Env, prefix+"_NAME="+name, prefix+"_EMAIL="+email, prefix+"_DATE=@"+date)
		}
	}
	signed, err := s.Git(ctx, how, args...)
	if err != nil && ctx.Err() == nil && s.person.Ask != nil && cmp.Or(s.Settings.Get("gpg.format"), "openpgp") == "openpgp" {
		if how.Env, err = s.unlock(ctx, how.Env, err); err == nil {
			signed, err = s.Git(ctx, how, args...)
		}
	}
	if err != nil {
		return "", err
	}
	return s.Git(ctx, Run{}, "cat-file", "commit", strings.TrimSpace(signed))
}

// unlock asks for the passphrase of a key with which gpg has failed to sign.
func (s *Satchel) unlock(ctx context.Context, env []string, failure error) ([]string, error) {
	out, err := s.Git(ctx, Run{}, ListSettings...)
	if err != nil {
		return nil, err
	}
	trusted := ParseSettings(out)
	script, err := Install(filepath.Join(s.person.Dir, "bin"), "gpg-loopback", loopbackGPG)
	if err != nil {
		return nil, err
	}
	passphrase, err := s.person.Ask(ctx, Question{Secret, phrase.New("Passphrase of your GnuPG key, to sign the commit")})
	if err != nil {
		return nil, failure
	}
	s.Tell("gpg.openpgp.program", script)
	return append(env, "REASONIX_PASSPHRASE="+passphrase, "REASONIX_GPG="+cmp.Or(trusted.Get("gpg.openpgp.program"), trusted.Get("gpg.program"), "gpg")), nil
}
