package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"aead.dev/minisign"

	"reasonix/cmd/reasonix/internal/prompt"
)

// readKey reads a secret key as minisign -G writes it, and asks for its password if it has one.
func readKey(path string) (*minisign.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var key minisign.PrivateKey
	if !minisign.IsEncrypted(text) {
		err = key.UnmarshalText(text)
	} else if password, unread := prompt.New(os.Stdin, os.Stderr).Exact(context.Background(), "Password of the key: ", false); unread != nil {
		err = unread
	} else {
		key, err = minisign.DecryptKey(password, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give the secret key that minisign -G made, and its password", path, err)
	}
	return &key, nil
}

// publicKey is empty for a release that is not signed.
func (d dist) publicKey() string {
	if d.key == nil {
		return ""
	}
	return d.key.Public().(minisign.PublicKey).String()
}

// sign hashes first, since minisign calls the other form legacy.
func (d dist) sign(checksums []byte) []byte {
	hashed := minisign.NewReader(bytes.NewReader(checksums))
	io.Copy(io.Discard, hashed) // Memory cannot fail to be read.
	return hashed.SignWithComments(*d.key, "reasonix "+d.version, "signature of a Reasonix release")
}
