// Package memo keeps on disk what was worked out from logs, so that the next process need
// not read them all. A memo that is missing, damaged or of another kind is simply not there.
package memo

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/segmentio/encoding/json"

	"reasonix/tools/disk"
)

// heading is a memo's first line. Its kind is a version and the fields of its type, so that
// no release takes another's memo for its own.
func heading[T any](version int, body []byte) []byte {
	fields := fmt.Appendf(nil, "%#v", *new(T))
	return fmt.Appendf(nil, "%d %08x %08x\n", version, crc32.ChecksumIEEE(fields), crc32.ChecksumIEEE(body))
}

// Load reads a memo. The standard decoder would take five times as long over it.
func Load[T any](path string, version int) (items []T, ok bool) {
	data, _ := os.ReadFile(path)
	body := data[bytes.IndexByte(data, '\n')+1:]
	if !bytes.HasPrefix(data, heading[T](version, body)) || json.Unmarshal(body, &items) != nil {
		return nil, false
	}
	return items, true
}

// Save replaces a memo, and if it cannot, leaves none.
func Save[T any](path string, version int, items []T) {
	body, err := json.Marshal(items)
	if err != nil || disk.Replace(path, append(heading[T](version, body), body...), 0o600) != nil {
		Remove(path)
	}
}

// Remove does away with a memo, if there is one.
func Remove(path string) { os.Remove(path) }
