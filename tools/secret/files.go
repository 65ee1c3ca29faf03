package secret

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"reasonix/tools/disk"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/disk/textfile"
)

// A watched folder is searched around every tool call, so only this far.
const (
	watchDepth   = 4
	watchFolders = 300
	maxStudied   = 1 << 20
)

var (
	samples   = []string{"example", "sample", "template", "dist", "tpl", "schema", "defaults"}
	sources   = []string{".js", ".mjs", ".cjs", ".ts", ".go", ".py", ".rb", ".md"}
	generated = []string{"node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__", "testdata"}
)

// isVariables reports whether a file, by its name, holds a project's own variables.
func isVariables(name string) bool {
	name = strings.ToLower(name)
	named := strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasSuffix(name, ".env") ||
		slices.Contains([]string{".envrc", ".dev.vars", ".flaskenv", ".secrets", ".npmrc", ".pypirc"}, name)
	return named && !hasAny(wordsOf(name), samples...) && !slices.Contains(sources, filepath.Ext(name))
}

func isKeyFile(name string) bool {
	return strings.HasSuffix(name, ".pem") || strings.HasSuffix(name, ".key") || strings.HasPrefix(name, "id_") && !strings.Contains(name, ".")
}

// study is the state in which a file was last read.
type study struct {
	info fs.FileInfo
	read time.Time
}

// Watch has Refresh look in a folder too.
func (m *Masker) Watch(dir string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.watched, dir) {
		m.watched = append(m.watched, dir)
	}
}

// Refresh learns the secrets of the .env and key files in the watched folders. What was
// learnt stays known, also when its file has gone.
func (m *Masker) Refresh() {
	if m == nil {
		return
	}
	m.mu.Lock()
	level := slices.Clone(m.watched)
	m.mu.Unlock()
	Search(&m.lister, level, func(string) bool { return false }, m.StudyFile)
}

// Search visits the .env and key files in the first few levels of some folders.
func Search(lister *pathglob.Lister, level []string, skip func(folder string) bool, visit func(path string)) {
	for depth, room := 0, watchFolders; depth <= watchDepth; depth++ {
		level = level[:min(len(level), room)]
		room -= len(level)
		var next []string
		for _, dir := range level {
			entries, _ := lister.List(dir)
			for _, e := range entries {
				switch {
				case !e.Type.IsDir() && (isVariables(e.Name) || isKeyFile(e.Name)):
					visit(filepath.Join(dir, e.Name))
				case e.Type.IsDir() && len(next) < room && (e.Name[0] != '.' || e.Name == ".devcontainer") && !slices.Contains(generated, e.Name) && !skip(e.Name):
					next = append(next, filepath.Join(dir, e.Name))
				}
			}
		}
		level = next
	}
}

// HoldsVariables reports whether a file is a project's .env or the like, with a secret in it.
func HoldsVariables(path string) bool {
	if info, err := os.Stat(path); err != nil || !IsSecretFile(path) || !info.Mode().IsRegular() || info.Size() > maxStudied {
		return false
	}
	text, _ := disk.ReadText(path)
	return len(assigned(text)) > 0
}

// StudyFile is Study for a file on disk, which it reads again only once that has changed.
func (m *Masker) StudyFile(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	m.mu.Lock()
	last := m.studied[path]
	m.mu.Unlock()
	if pathglob.Unchanged(last.info, info, last.read) {
		return
	}
	last = study{info, time.Now()}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	m.Study(path, file)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.studied[path] = last
}

// Study learns the secrets of a file that only the whole of it shows to be such, so that
// they are masked in a mere line of it too.
func (m *Masker) Study(path string, file io.ReaderAt) {
	if m == nil {
		return
	}
	var content strings.Builder
	io.Copy(&content, io.LimitReader(textfile.NewReader(file), maxStudied)) // What cannot be read cannot be shown.
	text := content.String()
	var needles []needle
	for _, s := range new(keyBlock).find(text) {
		if s.End-s.Start >= minHeld {
			needles = append(needles, needle{value: text[s.Start:s.End]})
		}
	}
	if isVariables(filepath.Base(path)) {
		needles = append(needles, assigned(text)...)
	}
	m.add(append(needles, passwords(filepath.Base(path), text)...))
}

// passwords reads the files of logins, in which a password is known only by its place.
func passwords(name, text string) (needles []needle) {
	found := func(before, value string) {
		if isDistinct(value) {
			before = ""
		}
		if value != "" {
			needles = append(needles, needle{before: before, value: value})
		}
	}
	switch name {
	case ".git-credentials", "credentials":
		for _, s := range logins(text) {
			found(text[max(0, s.Start-4):s.Start], text[s.Start:s.End])
		}
	case ".netrc", "_netrc":
		for _, m := range regexp.MustCompile(`\b(password\s+)(\S+)`).FindAllStringSubmatch(text, -1) {
			found(m[1], m[2])
		}
	case ".pgpass":
		for _, m := range regexp.MustCompile(`(?m)^((?:[^:\n]*:){4})([^\r\n]+)`).FindAllStringSubmatch(text, -1) {
			found(m[1], m[2])
		}
	}
	return needles
}

// assigned reads a .env file for its values as they are written, which a parser does not
// keep. It reads the comments too, where old secrets are left.
func assigned(text string) (needles []needle) {
	open := ""
	for line := range strings.Lines(text) {
		if open != "" {
			part, _, closed := strings.Cut(strings.TrimSpace(line), open)
			if closed {
				open = ""
			}
			if hasRandomPart(part) {
				needles = append(needles, needle{value: part})
				continue
			}
		}
		line = strings.TrimPrefix(strings.TrimLeft(line, "# \t"), "export ")
		name, _, found := strings.Cut(line, "=")
		if key, _, ok := strings.Cut(name, ": "); ok {
			name, found = key, true
		}
		if !found || strings.ContainsAny(strings.TrimSpace(name), " \t") {
			continue
		}
		s := valueAt(line, len(name)+1)
		name, value := strings.TrimSpace(name), line[s.Start:s.End]
		if quote := line[s.Start-1 : s.Start]; strings.Contains(`"'`, quote) && !strings.HasPrefix(line[s.End:], quote) && signOf(name) != ordinary {
			open = quote
		}
		if !strings.HasPrefix(value, "-----") { // a key's lines are masked one by one
			needles = append(needles, needlesOf(name, line[:s.Start], value)...)
		}
	}
	return needles
}

// IsSecretFile reports whether a file of that name is likely to hold secrets and little else.
func IsSecretFile(name string) bool {
	return filepath.Base(name) != ".npmrc" && isVariables(filepath.Base(name)) || IsKeyStore(name)
}

// IsKeyStore reports whether a file of that name holds keys in a form that no rule can read.
func IsKeyStore(name string) bool {
	return slices.Contains([]string{".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".ppk"}, strings.ToLower(filepath.Ext(name))) && filepath.Base(name) != "debug.keystore" ||
		slices.Contains([]string{".netrc", "_netrc", ".pgpass", ".git-credentials", "master.key"}, filepath.Base(name))
}
