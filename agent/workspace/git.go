package workspace

import (
	"context"

	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/agent/workspace/permission"
	"reasonix/tools/sandbox"
)

// Person runs git's transport and signing as the user, for a conversation with tmp as its /tmp.
func (s *Setup) Person(tmp string) courier.Person {
	b := s.Reader()
	b.Tmp, b.Writable = tmp, s.writable()
	return courier.Person{Dir: s.home.Path("git"), Boundary: b}
}

// arrangeGit lets the git of a boundary's commands live with hidden files, change harmless
// settings, and reach the desk that makes its pushes.
func (s *Setup) arrangeGit(b *sandbox.Boundary, preset permission.Preset) {
	veil := s.Workspace.keeper.veil.Arranger(s.Reader(), preset == permission.ReadOnly)
	b.Secrets.Arrange = func(ctx context.Context, outlook sandbox.Outlook) (sandbox.Arrangement, error) {
		made, err := veil(ctx, outlook)
		// Commands must run on a full disk too, if only to free it. A push then gets no credentials.
		if with := made; remote.Intercept(s.home.Path("git"), &with) == nil {
			made = with
		}
		return made, err
	}
	b.Configured = s.home.Path("git", "configured")
	b.Amend = func(ctx context.Context, tree, old, proposed string) (string, error) {
		return remote.Amend(ctx, s.Person(b.Tmp), tree, old, proposed)
	}
}
