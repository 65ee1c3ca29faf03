package release

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The most that is downloaded, and how long that may take.
const (
	maxChecksums = 1 << 20
	maxArchive   = 256 << 20
	patience     = 15 * time.Minute
)

// Release is the newest archive for one target at an address.
type Release struct {
	Version string

	target Target
	base   *url.URL
	sum    string
	signed bool
}

// Latest reads the checksums at an address, which must be signed with a key. With no
// key, the release can be looked at but not installed.
func Latest(ctx context.Context, address, key string, target Target) (*Release, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || !protected(base, base) {
		return nil, errors.New("the release address must start with https://, or with http:// on loopback; correct update.url")
	}
	list, err := download(ctx, base, Checksums, maxChecksums)
	if err == nil && key != "" {
		err = verify(ctx, base, key, list)
	}
	if err != nil {
		return nil, err
	}
	newest := newestIn(string(list), target)
	if newest == nil {
		return nil, fmt.Errorf("%s lists no archive for %s/%s; check update.url", base.JoinPath(Checksums).Redacted(), target.OS, target.Arch)
	}
	newest.base, newest.signed = base, key != ""
	return newest, nil
}

func newestIn(checksums string, target Target) (newest *Release) {
	for line := range strings.Lines(strings.TrimPrefix(checksums, "\uFEFF")) {
		fields := strings.Fields(line)
		if len(fields) != 2 {
			continue
		}
		// A star marks a file that sha256sum read as binary.
		version, ok := target.versionOf(strings.TrimPrefix(fields[1], "*"))
		if ok && newest != nil {
			order, _ := Compare(version, newest.Version)
			ok = order > 0
		}
		if ok {
			newest = &Release{Version: version, target: target, sum: fields[0]}
		}
	}
	return newest
}

// archive downloads the release, and returns it only if its checksum is right.
func (r *Release) archive(ctx context.Context) ([]byte, error) {
	name := r.target.Archive(r.Version)
	data, err := download(ctx, r.base, name, maxArchive)
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(data); !strings.EqualFold(hex.EncodeToString(sum[:]), r.sum) {
		return nil, fmt.Errorf("%s does not match its checksum; try again, and if that persists tell whoever publishes it", name)
	}
	return data, nil
}

// protected reports whether nobody on the way can alter what comes from an address
// that a request to first has led to.
func protected(address, first *url.URL) bool {
	loopback := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	return address.Scheme == "https" || address.Scheme == "http" && loopback && first.Scheme == "http"
}

func download(ctx context.Context, base *url.URL, name string, limit int64) ([]byte, error) {
	address := base.JoinPath(name)
	client := http.Client{Timeout: patience, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !protected(next.URL, base) || len(via) >= 10 {
			return errors.New("it redirects away from https, or for ever")
		}
		return nil
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	// Asking for the bytes as they are keeps a .gz from being unpacked on the way.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check update.url and the network", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %d; check update.url", address.Redacted(), response.StatusCode)
	}
	data, err := readAtMost(response.Body, limit)
	if err != nil {
		return nil, fmt.Errorf("download %s: %w", address.Redacted(), err)
	}
	return data, nil
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is over %d MB, so it is no part of a release", limit>>20)
	}
	return data, err
}
