package sandbox

import (
	"strings"
	"testing"
)

// meanwhile runs a script that the user's own interrupts, and returns what it printed.
func (s *site) meanwhile(users, script string) string {
	s.host("rm -f started go; mkfifo started go")
	cmd, err := s.Command(s.Context(), "sh", "-c", "echo > started; cat go >/dev/null; "+script)
	s.must(err)
	var out strings.Builder
	cmd.Stdout = &out
	s.must(cmd.Start())
	s.host("cat started; " + users + "; echo > go")
	s.must(cmd.Wait())
	return out.String()
}

func TestWhatTheUserReplacesStaysReadOnly(t *testing.T) {
	eachSite(t, func(s *site) {
		s.host("git init -q")
		s.equal(s.meanwhile("git config user.name one; git config user.name two; rm -r .git/hooks; mkdir .git/hooks",
			"git config user.name; echo '#job' >> .git/config; git config core.editor job; ln .git/config twin; echo > .git/hooks/job; rm .git/config; true"), "two\n")
		s.equal(s.host("git config user.name; grep job .git/config || ls .git/hooks; test ! -e twin"), "two\n")
	})
}

func TestWhatTheUserReplacesStaysHidden(t *testing.T) {
	eachSite(t, func(s *site) {
		s.Hidden = append(s.Hidden, s.Workspace+"/key", s.Workspace+"/moved", s.Workspace+"/private")
		s.host("echo old | tee key > moved; mkdir private")
		s.equal(s.meanwhile("echo new > next; mv next key; mv moved moved~; echo new > moved; rmdir private; mkdir private; echo new > private/key",
			"until test -c moved && test ! -e private/key; do :; done; cat key moved moved~ private/key; echo looked"), "looked\n")
		s.equal(s.host("cat key moved private/key"), "new\nnew\nnew\n")
	})
}
