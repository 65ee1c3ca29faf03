package once

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// format starts each file. One that starts otherwise counts as a request that was cut off.
const format = "reasonix answer 1\n"

// name tells one request from all others.
type name struct{ path, key string }

func (n name) hash(purpose string) []byte {
	sum := sha256.Sum256([]byte(purpose + "\n" + n.key + "\n" + n.path))
	return sum[:]
}

// seal locks an answer with the client's key, which is not stored, because an answer
// may show a secret that is kept nowhere else.
func (n name) seal() cipher.AEAD {
	block, _ := aes.NewCipher(n.hash("seal")) // both fail only on a key of the wrong size
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// shelf is a folder of answers, one file each. They are not synced: a power cut may
// cost the latest.
type shelf struct {
	dir string
	// swept is the hour in which old answers were last removed.
	swept atomic.Int64
}

func (s *shelf) file(n name) string { return filepath.Join(s.dir, hex.EncodeToString(n.hash("file"))) }

func (s *shelf) get(n name) (a answer, found bool) {
	data, err := os.ReadFile(s.file(n))
	if err != nil {
		return a, false
	}
	if plain, err := n.seal().Open(nil, nil, data[min(len(format), len(data)):], []byte(format)); err == nil {
		_ = json.Unmarshal(plain, &a) // what opens was written by put
	}
	return a, true
}

func (s *shelf) put(n name, a answer) error {
	if hour := time.Now().Unix() / 3600; s.swept.Swap(hour) != hour {
		s.sweep()
	}
	plain, err := json.Marshal(a)
	if err == nil {
		err = os.MkdirAll(s.dir, 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(s.file(n), n.seal().Seal([]byte(format), nil, plain, []byte(format)), 0o600)
}

func (s *shelf) sweep() {
	entries, _ := os.ReadDir(s.dir) // what is missed now goes in an hour
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
