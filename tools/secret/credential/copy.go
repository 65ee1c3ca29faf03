package credential

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"reasonix/tools/disk"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/secret"
)

// maxSettings is the size above which a file is not read, but hidden whole.
const maxSettings = 1 << 20

// scrubbed is what was made of a settings file.
type scrubbed struct {
	info    fs.FileInfo
	read    time.Time
	secrets bool
	copy    string
}

// scrub reports whether settings hold a secret, and returns the copy without it. There
// is none if the file cannot be understood or the copy cannot be made.
func (f *Finder) scrub(name string, row *place) (copy string, secrets bool) {
	info, err := os.Stat(name)
	if err != nil {
		return "", true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.copies[name]
	if pathglob.Unchanged(last.info, info, last.read) && (last.copy == "" || spotAt(last.copy).kind != missing) {
		return last.copy, last.secrets
	}
	last = scrubbed{info: info, read: time.Now(), secrets: true}
	if info.Size() <= maxSettings {
		if text, err := disk.ReadText(name); err == nil {
			last.copy, last.secrets = f.makeCopy(name, text, row)
		}
	}
	if f.copies == nil {
		f.copies = map[string]scrubbed{}
	}
	f.copies[name] = last
	return last.copy, last.secrets
}

func (f *Finder) makeCopy(name, text string, row *place) (copy string, secrets bool) {
	var also []secret.Span
	if row.also != "" {
		for _, m := range regexp.MustCompile(row.also).FindAllStringSubmatchIndex(text, -1) {
			also = append(also, secret.Span{Start: m[2], End: m[3]})
		}
	}
	clean, removed := secret.Scrub(text, also...)
	if len(removed) == 0 {
		return "", false
	}
	for _, value := range removed {
		f.Masker.Learn(value)
	}
	if f.Copies == "" {
		return "", true
	}
	sum := sha256.Sum256([]byte(name))
	copy = filepath.Join(f.Copies, hex.EncodeToString(sum[:8])+"-"+filepath.Base(name))
	if old, err := os.ReadFile(copy); (err != nil || string(old) != clean) && disk.Replace(copy, []byte(clean), 0o600) != nil {
		return "", true
	}
	return copy, true
}
