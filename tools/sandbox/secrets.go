package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/secret"
	"reasonix/tools/secret/credential"
)

// Secrets is what a Boundary withholds beside its Hidden paths.
type Secrets struct {
	// Patterns hide what they match, as Hidden does. Lister must be set with them.
	Patterns []pathglob.Pattern
	Lister   *pathglob.Lister
	// Credentials, if set, has the user's credentials hidden and secret variables
	// withheld, other than the Allowed paths and the names in PassEnv.
	Credentials      *credential.Finder
	Allowed, PassEnv []string
	// Masker is for whatever tools say. It is nil if nothing is to be masked.
	Masker *secret.Masker
	// Arrange, if set, is called before each confined command.
	Arrange func(context.Context, Outlook) (Arrangement, error)
}

// CredentialError is about a path that is hidden only until a person says yes. It wraps ErrHidden.
type CredentialError struct {
	Path Path
	// Of names the program or the kind of secret.
	Of string
}

func (e *CredentialError) Error() string { return e.Phrase().String() }
func (e *CredentialError) Unwrap() error { return ErrHidden }

// Phrase makes the error a phrase.Speaker.
func (e *CredentialError) Phrase() phrase.Phrase {
	return phrase.New("%s holds credentials (%s)", e.Path.Display, e.Of)
}

// Revealing returns a copy of b in which the credentials at some real paths can be read.
func (b *Boundary) Revealing(paths ...string) *Boundary {
	wider := b.clone()
	wider.Secrets.Allowed = slices.Concat(b.Secrets.Allowed, paths)
	return wider
}

// Allows reports whether the user has opened a real path that would be hidden as a credential.
func (b *Boundary) Allows(realPath string) bool {
	if len(b.Secrets.Allowed) == 0 || b.Hides(realPath) {
		return false
	}
	strict := b.clone()
	strict.Secrets.Allowed = nil
	return strict.Hides(realPath)
}

// Withheld lists the credentials that b hides now, and the secret variables that it does not pass.
func (b *Boundary) Withheld() (credentials []credential.Found, variables []string) {
	l := b.survey()
	passed := l.inheritance(nil)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.ContainsFunc(passed, func(kept string) bool { return kept == entry || strings.HasPrefix(kept, name+"=") && kept != name+"=" }) {
			variables = append(variables, name)
		}
	}
	return l.credentials, variables
}

// addSecrets comes after the Boundary's own lists, so that nothing here lifts what those hide.
func (l *layout) addSecrets() {
	secrets := l.of.Secrets
	for _, p := range secrets.Patterns {
		l.patterns = append(l.patterns, pathglob.Pattern{Base: realPath(p.Base), Glob: p.Glob})
	}
	if secrets.Credentials != nil {
		l.addCredentials(append(secrets.Credentials.Find(userGit().files...), l.foreign(secrets.Credentials.Neighbours())...))
	}
	// A link that a tool made must not lead a writable path into a hidden folder.
	for _, path := range l.of.Writable {
		if real := realPath(path); real != filepath.Clean(path) && real != l.workspace && within(path, l.of.Workspace) && l.ruleFor(filepath.Dir(real)).access == hidden {
			l.rules = slices.DeleteFunc(l.rules, func(r rule) bool { return r.path == real && r.access == writable })
		}
	}
}

// foreign leaves out the files that this project's builds may need: those of its repository,
// with the main checkout of a worktree, and those in any folder that the user added.
func (l *layout) foreign(files []credential.Found) []credential.Found {
	if len(files) == 0 {
		return nil
	}
	own := append([]string{l.workspace}, l.of.Writable...)
	if repo, ok := enclosingRepository(l.workspace); ok {
		home, _ := os.UserHomeDir()
		own = append(own, slices.DeleteFunc([]string{repo.tree, filepath.Dir(repo.common)}, func(dir string) bool { return dir == realPath(home) })...)
	}
	return slices.DeleteFunc(files, func(file credential.Found) bool {
		return slices.ContainsFunc(own, func(dir string) bool { return within(file.Real, realPath(dir)) || within(file.Name, realPath(dir)) })
	})
}

func (l *layout) addCredentials(all []credential.Found) {
	var allowed []string
	for _, path := range l.of.Secrets.Allowed {
		allowed = append(allowed, l.of.granted(path))
	}
	own, _ := enclosingRepository(l.workspace)
	for _, found := range all {
		found.Real = spelling(found.Real)
		name := found.Real
		if found.Name != found.Real {
			name = filepath.Join(realPath(filepath.Dir(found.Name)), filepath.Base(found.Name))
		}
		opened := slices.ContainsFunc(allowed, func(path string) bool { return within(found.Real, path) || within(name, path) })
		if opened || found.Real == l.workspace || found.Real == own.common || l.ruleFor(found.Real).access == hidden {
			continue
		}
		// Without its links, what they led to would no longer be known for a credential.
		for link := found.Name; found.Name != found.Real && link != filepath.Dir(link); link = filepath.Dir(link) {
			l.fixLink(link)
		}
		l.add(rule{path: found.Real, access: hidden})
		l.credentials = append(l.credentials, found)
	}
	for _, path := range allowed {
		if _, ok := l.credentialAt(path); ok {
			l.reveal(path)
		}
	}
}

// credentialAt returns the credential that hides a real path, if nothing else does.
func (l *layout) credentialAt(path string) (credential.Found, bool) {
	r := l.ruleFor(path)
	i := slices.IndexFunc(l.credentials, func(found credential.Found) bool { return found.Real == r.path })
	if i < 0 || r.access != hidden {
		return credential.Found{}, false
	}
	return l.credentials[i], true
}

// explain tells a hidden name that a person could open from one that nobody can.
func (l *layout) explain(name string, err error) error {
	if len(l.credentials) == 0 || !errors.Is(err, ErrHidden) {
		return err
	}
	open := l.of.clone()
	open.Secrets.Credentials = nil
	if p, failed := open.survey().resolve(name); failed == nil {
		if found, ok := l.credentialAt(p.Real); ok {
			return &CredentialError{p, found.Of}
		}
	}
	return err
}
