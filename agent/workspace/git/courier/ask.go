package courier

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/git/internal/relay"
	"reasonix/providers/phrase"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// Kind is the sort of answer that a Question takes.
type Kind string

// The kinds. A yes to Confirm is any answer, and a no is an error.
const (
	Confirm Kind = "confirm"
	Plain   Kind = "text"
	Secret  Kind = "secret"
)

// Question is what git, ssh or the courier needs to know from the user.
type Question struct {
	Kind Kind
	Text phrase.Phrase
}

// ErrDeclined is what Person.Ask returns for a no.
var ErrDeclined = phrase.Errorf("the user declined")

// listen returns the variables that send the prompts of git and ssh to Ask. A program for
// that of the user's own stays in place.
func (p Person) listen(ctx context.Context) (env []string, stop func(), err error) {
	script, err := Install(filepath.Join(p.Dir, "bin"), "relay", relay.Script)
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", egress.Localhost+":0")
	if err != nil {
		return nil, nil, err
	}
	// Any local program can reach the port, and only ours know the rest.
	desk := fmt.Sprintf("%s=%d:%s", sandbox.DeskVariable, listener.Addr().(*net.TCPAddr).Port, rand.Text())
	ours := func(entry string) bool { return subtle.ConstantTimeCompare([]byte(entry), []byte(desk)) == 1 }
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay.Serve(ctx, conn, func(ctx context.Context, r relay.Request) int {
				if !slices.ContainsFunc(r.Env, ours) || p.prompt(ctx, r) != nil {
					return 1
				}
				return 0
			})
		}
	}()
	env = []string{desk, "REASONIX_ASKPASS=" + script, "SSH_ASKPASS_REQUIRE=force"}
	for _, name := range []string{"GIT_ASKPASS", "SSH_ASKPASS"} {
		if os.Getenv(name) == "" {
			env = append(env, name+"="+script)
		}
	}
	return env, func() { cancel(); listener.Close() }, nil
}

func (p Person) prompt(ctx context.Context, r relay.Request) error {
	text := strings.TrimSpace(strings.Join(r.Args, " "))
	q := Question{Secret, sshWords(text)}
	switch {
	case slices.Contains(r.Env, "SSH_ASKPASS_PROMPT=none"): // as to touch a security key
		if p.Progress != nil {
			fmt.Fprintln(p.Progress, text)
		}
		return nil
	case slices.Contains(r.Env, "SSH_ASKPASS_PROMPT=confirm"), strings.Contains(text, "(yes/no"):
		q.Kind = Confirm
	case strings.HasPrefix(text, "Username for "):
		q = Question{Plain, phrase.New("Username for %s", strings.TrimPrefix(text, "Username for "))}
	case strings.HasPrefix(text, "Password for "):
		q.Text = phrase.New("Password for %s", strings.TrimPrefix(text, "Password for "))
	}
	answer, err := p.Ask(ctx, q)
	if q.Kind == Confirm {
		answer = "yes"
	}
	if err == nil {
		fmt.Fprintln(r.Stdout, answer)
	}
	return err
}
