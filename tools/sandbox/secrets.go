package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/secret"
	"reasonix/tools/secret/credential"
)

// maxMatches keeps a command's mounts under what bubblewrap takes.
const maxMatches = 2000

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

// Outlook is what a command is about to run with.
type Outlook struct {
	// Hidden lists the real paths that are hidden, and Hides judges any other.
	Hidden []string
	Hides  func(realPath string) bool
	// NamesGit says that the command has the word git, and Lasting that it is a job.
	NamesGit, Lasting bool
}

// Arrangement is what a command gets so that git can live with the hidden paths.
type Arrangement struct {
	Env []string
	// Readable lists files that the command needs, although their folder is hidden.
	Readable []string
	// Covers maps a real path to the file that the command sees there.
	Covers map[string]string
	// Done, if set, is called when the command has ended.
	Done func()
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

// Withheld lists the credentials that b hides now.
func (b *Boundary) Withheld() []credential.Found { return b.survey().credentials }

// addSecrets comes after the Boundary's own lists, so that nothing here lifts what those hide.
func (l *layout) addSecrets() {
	secrets := l.of.Secrets
	for _, p := range secrets.Patterns {
		l.patterns = append(l.patterns, pathglob.Pattern{Base: realPath(p.Base), Glob: p.Glob})
	}
	if secrets.Credentials != nil {
		l.addCredentials(secrets.Credentials.Find(userGit().files...))
	}
	// A link that a tool made must not lead a writable path into a hidden folder.
	for _, path := range l.of.Writable {
		if real := realPath(path); real != filepath.Clean(path) && real != l.workspace && within(path, l.of.Workspace) && l.ruleFor(filepath.Dir(real)).access == hidden {
			l.rules = slices.DeleteFunc(l.rules, func(r rule) bool { return r.path == real && r.access == writable })
		}
	}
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

// matched returns the rule of the first pattern that matches a path no higher than r does.
func (l *layout) matched(path string, r rule) rule {
	for _, p := range l.patterns {
		if start := p.Match(path); start != "" && len(start) >= len(r.path) {
			return rule{path: start, access: hidden}
		}
	}
	return r
}

// settleSecrets gives a command what file tools find out as they go: a rule for each
// match of a pattern, and the copies of settings.
func (c *Cmd) settleSecrets() error {
	l := c.layout
	for _, p := range l.patterns {
		matches, err := l.of.Secrets.Lister.Expand(p)
		if err == nil && len(matches) > maxMatches {
			err = phrase.Errorf("%s matches more than %d paths; name their folders instead", filepath.Join(p.Base, p.Glob), maxMatches)
		}
		if err != nil {
			return phrase.Errorf("the command was not run, because of forbid_read: %w", err)
		}
		for _, match := range matches {
			if real := realPath(match); real == match || exists(real) && !within(l.workspace, real) && l.ruleFor(real).access != hidden {
				l.add(rule{path: real, access: hidden})
			}
		}
	}
	l.hideClosed()
	l.covers = map[string]string{}
	for _, found := range l.credentials {
		switch {
		case found.Copy == "" || l.ruleFor(filepath.Dir(found.Real)).access == hidden:
		case runtime.GOOS == "linux":
			l.covers[found.Real] = found.Copy
		case found.Variable != "":
			l.reveal(realPath(found.Copy))
			c.Env = append(c.Env, found.Variable+"="+found.Copy)
		}
	}
	return c.arrange()
}

// hideClosed hides each folder that keeps a hidden path from being reached for a mount. A
// command could have closed it, for the next to open it again.
func (l *layout) hideClosed() {
	for _, r := range slices.Clone(l.rules) {
		path := r.path
		for r.access == hidden {
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrPermission) {
				break
			}
			path = filepath.Dir(path)
		}
		if path != r.path && l.ruleFor(path).access == writable {
			l.add(rule{path: path, access: hidden})
		}
	}
}

func (c *Cmd) arrange() error {
	l := c.layout
	if l.of.Secrets.Arrange == nil {
		return nil
	}
	outlook := Outlook{NamesGit: slices.ContainsFunc(c.argv, func(arg string) bool { return mentions(arg, []string{"git"}) }), Lasting: c.Lasting}
	outlook.Hides = func(path string) bool { return l.ruleFor(path).access == hidden }
	for _, r := range l.rules {
		if r.access == hidden {
			outlook.Hidden = append(outlook.Hidden, r.path)
		}
	}
	made, err := l.of.Secrets.Arrange(c.ctx, outlook)
	if made.Done != nil {
		c.atEnd(made.Done)
	}
	c.Env = append(c.Env, made.Env...)
	for _, path := range made.Readable {
		l.reveal(realPath(path))
	}
	for path, file := range made.Covers {
		if runtime.GOOS == "linux" && realPath(path) == path && !outlook.Hides(path) {
			l.add(rule{path: path, access: protected})
			l.covers[path] = file
		}
	}
	return err
}
