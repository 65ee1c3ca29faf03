package remote

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"reasonix/tools/disk"
)

// gatherKeys orders the keys to offer. Those that the user named come first, since
// a host hangs up after a few wrong ones, and the agent signs whatever it can.
func (l *login) gatherKeys() {
	held := l.agentKeys()
	named := slices.Concat(l.hop.identities, l.hop.All("identityfile"))
	files := named
	if len(named) == 0 {
		files = []string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"}
	}
	var filed []ssh.Signer
	for _, name := range files {
		path := l.hop.Path(name)
		key, err := l.readKey(path, held)
		if err == nil {
			filed = slices.Concat(filed, l.certified(path, key), []ssh.Signer{key})
		} else if !errors.Is(err, fs.ErrNotExist) {
			l.Tell(fmt.Sprintf("Skipping the key %s: %v", path, err))
		}
	}
	held = slices.DeleteFunc(held, func(key ssh.Signer) bool {
		return l.hop.Is("identitiesonly", "yes") || find(filed, key.PublicKey()) != nil
	})
	if l.keys = slices.Concat(filed, held); len(named) == 0 {
		// A default key that needs its passphrase is the last resort.
		l.keys = slices.Concat(held, filed)
	}
}

func find(keys []ssh.Signer, public ssh.PublicKey) ssh.Signer {
	for _, key := range keys {
		if public != nil && bytes.Equal(key.PublicKey().Marshal(), public.Marshal()) {
			return key
		}
	}
	return nil
}

// agentKeys are none if no agent answers.
func (l *login) agentKeys() []ssh.Signer {
	socket := l.hop.Path(l.hop.Get("identityagent"))
	if socket == "" || socket == "SSH_AUTH_SOCK" {
		socket = os.Getenv("SSH_AUTH_SOCK")
	}
	var conn io.ReadWriteCloser
	var err error
	switch {
	case socket == "none", socket == "" && runtime.GOOS != "windows":
		return nil
	case socket == "":
		conn, err = os.OpenFile(`\\.\pipe\openssh-ssh-agent`, os.O_RDWR, 0)
	default:
		conn, err = net.Dial("unix", socket)
	}
	if err != nil {
		return nil
	}
	l.agent = conn
	keys, _ := agent.NewClient(conn).Signers()
	return keys
}

func readPublic(path string) ssh.PublicKey {
	text, _ := disk.ReadText(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(text))
	return key
}

// readKey also takes the public half of a key that the agent holds.
func (l *login) readKey(path string, held []ssh.Signer) (ssh.Signer, error) {
	public := readPublic(strings.TrimSuffix(path, ".pub") + ".pub")
	if key := find(held, public); key != nil {
		return key, nil
	}
	text, err := disk.ReadText(path)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey([]byte(text))
	missing, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	if !isLocked {
		return key, err
	}
	if missing.PublicKey != nil {
		public = missing.PublicKey
	}
	if key := find(held, public); key != nil {
		return key, nil
	}
	locked := lockedKey{l, path, []byte(text), public}
	if public == nil {
		return locked.unlock()
	}
	return locked, nil
}

// certified pairs a key with each certificate that the user has for it.
func (l *login) certified(path string, key ssh.Signer) (signers []ssh.Signer) {
	for _, name := range slices.Concat(l.hop.All("certificatefile"), []string{path + "-cert.pub"}) {
		if certificate, ok := readPublic(l.hop.Path(name)).(*ssh.Certificate); ok {
			if signer, err := ssh.NewCertSigner(certificate, key); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers
}

// lockedKey asks for its passphrase only once a host has said that it takes the key.
type lockedKey struct {
	login  *login
	path   string
	pem    []byte
	public ssh.PublicKey
}

func (k lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k lockedKey) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(rand, data, "")
}

func (k lockedKey) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	key, err := k.unlock()
	if err != nil {
		return nil, err
	}
	return key.(ssh.AlgorithmSigner).SignWithAlgorithm(rand, data, algorithm)
}

// unlock gives up on an empty passphrase, which is how a person skips a key.
func (k lockedKey) unlock() (ssh.Signer, error) {
	l := k.login
	for guesses := 0; l.unlocked[k.path] == nil; guesses++ {
		var passphrase string
		if guesses < maxGuesses && l.canAsk(l.hop) {
			passphrase, l.failed = l.ask(l.ctx, l.hop, "Passphrase for "+k.path+": ", false)
		}
		if passphrase == "" {
			return nil, errors.New("it stays locked")
		}
		key, err := ssh.ParsePrivateKeyWithPassphrase(k.pem, []byte(passphrase))
		if errors.Is(err, x509.IncorrectPasswordError) {
			l.Tell("That passphrase is wrong.")
		} else if err != nil {
			l.Tell(fmt.Sprintf("Cannot unlock %s: %v. Load it with ssh-add.", k.path, err))
			return nil, err
		}
		l.unlocked[k.path] = key
	}
	return l.unlocked[k.path], nil
}
