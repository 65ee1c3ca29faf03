package release

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"aead.dev/minisign"
)

// Signature is the minisign signature of Checksums, and so of every archive.
const Signature = Checksums + ".minisig"

const maxSignature = 1 << 20

// PublicKey is the minisign key that releases are signed with. `make dist` builds it in.
var PublicKey string

var errNoKey = errors.New("this build has no release key, so it cannot tell who made an update; " +
	"set public_key under [update] to the publisher's minisign key, or install the release by hand")

// verify checks that the holder of a key has signed the checksums at an address.
func verify(ctx context.Context, base *url.URL, key string, checksums []byte) error {
	var public minisign.PublicKey
	if public.UnmarshalText([]byte(key)) != nil {
		return errors.New("update.public_key is not a minisign public key; give the line of the publisher's .pub file that starts with RW")
	}
	signature, err := download(ctx, base, Signature, maxSignature)
	if err != nil {
		return fmt.Errorf("the release has no signature, so it is not used: %w", err)
	}
	if !minisign.Verify(public, checksums, signature) {
		return fmt.Errorf("%s is not signed with the key %X, so the release is not used; tell whoever publishes it", Checksums, public.ID())
	}
	return nil
}
