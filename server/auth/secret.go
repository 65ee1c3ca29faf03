package auth

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"reasonix/tools/disk"
)

// maxPassword is the most bytes that bcrypt looks at.
const maxPassword = 72

// HashPassword returns the bcrypt hash for Options.PasswordHash.
func HashPassword(password string) (string, error) {
	if password == "" || len(password) > maxPassword {
		return "", fmt.Errorf("a password must have 1 to %d bytes, and this one has %d", maxPassword, len(password))
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// secret is what a client must know.
type secret struct {
	text string
	// hashed is set when text is a bcrypt hash of the secret.
	hashed bool
	// weak is set when text is a password that a person chose.
	weak bool
}

func newSecret(o Options) (secret, error) {
	switch {
	case o.Mode == Token && o.Token != "":
		return secret{text: strings.TrimSpace(o.Token)}, checkToken(o.Token)
	case o.Mode == Token:
		token, err := keepRandom(filepath.Join(o.Dir, "token"))
		return secret{text: token}, err
	case o.Mode != Password:
		return secret{}, fmt.Errorf("the login mode %q is unknown; use token, password or none", o.Mode)
	case o.Password != "":
		return secret{text: o.Password, weak: true}, nil
	case o.PasswordHash == "":
		return secret{}, errors.New("no password is set; put the output of `reasonix serve --hash-password` in [serve] password_hash")
	}
	if _, err := bcrypt.Cost([]byte(o.PasswordHash)); err != nil {
		return secret{}, errors.New("[serve] password_hash is not a bcrypt hash; make one with `reasonix serve --hash-password`")
	}
	return secret{text: o.PasswordHash, hashed: true}, nil
}

func checkToken(token string) error {
	if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, func(c rune) bool { return c < ' ' }) {
		return errors.New("the token must be one line of text")
	}
	return nil
}

func (s secret) matches(guess string) bool {
	if s.hashed {
		return len(guess) <= maxPassword && bcrypt.CompareHashAndPassword([]byte(s.text), []byte(guess)) == nil
	}
	return same(s.text, guess)
}

// same compares digests, so that its time reveals neither content nor length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

// realm names the logins made with this secret. The name lies on disk beside
// the salt, so for a password it must be slow to derive.
func (s secret) realm(salt string) (string, error) {
	rounds := 1
	if s.weak {
		rounds = 200_000
	}
	key, err := pbkdf2.Key(sha256.New, s.text, []byte(salt), rounds, 8)
	return hex.EncodeToString(key), err
}

// keepRandom returns the text of a private file, which it first fills at random
// if it is missing or blank.
func keepRandom(path string) (string, error) {
	if text, err := readKept(path); text != "" || err != nil {
		return text, err
	}
	// Two servers that start together must end up with the same value.
	lock, err := disk.Lock(filepath.Join(filepath.Dir(path), "lock"))
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if text, err := readKept(path); text != "" || err != nil {
		return text, err
	}
	text := randomText()
	return text, disk.Replace(path, []byte(text+"\n"), 0o600)
}

func readKept(path string) (string, error) {
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(text), err
}

func randomText() string { return strings.ToLower(rand.Text()) }
