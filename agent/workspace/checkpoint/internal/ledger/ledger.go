// Package ledger says whose each change in a workspace is, until its turn has ended. Whoever may
// be writing stakes a claim, and each change goes into the journal of the claim that explains
// it best. All of it is in files, so it holds across processes and crashes.
package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
)

// Ledger is the folder of a workspace's claims, and of the journals that have not become
// records. It is used only within the mirror's Do.
type Ledger string

// In returns the ledger of the mirror in a folder.
func In(mirror string) Ledger { return Ledger(filepath.Join(mirror, "open")) }

// The endings of the files.
const (
	JournalExt = ".journal"
	ClaimExt   = ".claim"
)

// Line is one line of a journal. It has one field set.
type Line struct {
	Step *Step         `json:"step,omitempty"`
	Git  *repos.Change `json:"git,omitempty"`
	// Began is when the claim that the next lines went to was staked.
	Began int64 `json:"began,omitempty"`
	// Foreign changed during the turn, but while none of its commands ran.
	Foreign Path `json:"foreign,omitempty"`
	// Converted has come back only as git stores it.
	Converted Path `json:"converted,omitempty"`
	// Note, whatever it says, means that another conversation's claim was as good.
	Note string `json:"note,omitempty"`
}

// Step is the change of one path.
type Step struct {
	Path   Path         `json:"path"`
	Before mirror.State `json:"before"`
	After  mirror.State `json:"after"`
	// At is when it was seen, in Unix nanoseconds.
	At int64 `json:"at,omitempty"`
	// Sure says that the tool named the path, and was quick about it. Any other step may be
	// what someone else saved while a command ran.
	Sure bool `json:"sure,omitempty"`
	// Aside was made while only a job ran, after its turn, so most likely by a person.
	Aside bool `json:"aside,omitempty"`
	// Shared, in format 1, joins two changes between which someone else made one.
	Shared bool `json:"shared,omitempty"`
}

// Path is a path from the workspace, with slashes. It need not be UTF-8, which
// JSON would mend, so it is stored with Go's escapes.
type Path string

func (p Path) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(p))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (p *Path) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(`"` + string(text) + `"`)
	*p = Path(path)
	return err
}

// FileName makes an id safe as a part of a file's name, which dots divide.
func FileName(id string) string { return "c" + strings.ReplaceAll(url.QueryEscape(id), ".", "%2E") }

// Conversation reverses fileName.
func Conversation(name string) string {
	id, _ := url.QueryUnescape(name[1:])
	return id
}

// Key names a turn among those of all conversations.
func Key(conversation string, turn int) string {
	return FileName(conversation) + "." + strconv.Itoa(turn)
}

// File is the path of a claim or a journal.
func (l Ledger) File(name, ext string) string { return filepath.Join(string(l), name+ext) }

// add appends to a turn's journal. Lines start with their line break, so a torn
// one does not spoil the next.
func (l Ledger) add(key string, lines ...Line) error {
	var data []byte
	for _, entry := range lines {
		encoded, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		data = append(append(data, '\n'), encoded...)
	}
	file, err := os.OpenFile(l.File(key, JournalExt), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Read returns a turn's journal, less any torn line.
func (l Ledger) Read(key string) ([]Line, error) {
	data, err := os.ReadFile(l.File(key, JournalExt))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var lines []Line
	for text := range bytes.Lines(data) {
		var entry Line
		if json.Unmarshal(text, &entry) == nil {
			lines = append(lines, entry)
		}
	}
	return lines, err
}

// Names lists the files with an ending, without it. Each begins with a turn's key.
func (l Ledger) Names(ext string) []string {
	entries, _ := os.ReadDir(string(l))
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ext); ok {
			names = append(names, name)
		}
	}
	return names
}

// Turns lists those of a conversation that have a claim or a journal.
func (l Ledger) Turns(conversation string) map[int]bool {
	turns := map[int]bool{}
	for _, name := range l.Names("") {
		if rest, ok := strings.CutPrefix(name, FileName(conversation)+"."); ok {
			digits, _, _ := strings.Cut(rest, ".")
			turn, _ := strconv.Atoi(digits)
			turns[turn] = true
		}
	}
	return turns
}

// Forget removes all of a conversation's.
func (l Ledger) Forget(conversation string) {
	for _, name := range l.Names("") {
		if strings.HasPrefix(name, FileName(conversation)+".") {
			os.Remove(l.File(name, ""))
		}
	}
}
