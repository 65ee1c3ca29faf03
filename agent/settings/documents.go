package settings

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/skills"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// Document is the file of a skill or a command. It is edited whole, so that no field of
// its frontmatter is lost to a form that does not know it.
type Document struct {
	skills.File
	Kind skills.Kind
	Text string
}

// Version tells a text from those that it had before.
func (d Document) Version() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(d.Text))) }

// AddDocument writes a new skill or command, in the scope Project or Global.
func AddDocument(w *workspace.Workspace, kind skills.Kind, scope skills.Scope, name, description, body string) error {
	s, err := w.Setup()
	if err != nil {
		return err
	}
	path, err := s.Sources().Place(kind, scope, name)
	if err = cmp.Or(checkInUse(w, scope == skills.Project), refusal.Of("name", err)); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return refusal.Of("name", phrase.Errorf("%w by %s", skills.ErrExists, path))
	}
	header := struct {
		Name        string `yaml:"name,omitempty"`
		Description string `yaml:"description"`
	}{Description: document.OneLine(description)}
	if kind == skills.SkillFiles {
		header.Name = name
	}
	text, err := document.Format(header, body)
	if err = cmp.Or(err, s.Sources().CheckPlace(path), refusal.Of("text", kind.Check(body))); err != nil {
		return err
	}
	if scope == skills.Project {
		// A project's folders are for sharing, unlike those that Replace makes.
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
	}
	return disk.Replace(path, text, 0o644)
}

// ReadDocument reads a file that the workspace takes for one of a kind.
func ReadDocument(w *workspace.Workspace, kind skills.Kind, path string) (Document, error) {
	sources, file, err := findDocument(w, kind, path)
	if err != nil {
		return Document{}, err
	}
	open := sources.Open
	if realpath.Within(path, w.Home.Dir) {
		open = nil
	}
	text, err := open.Read(path)
	return Document{file, kind, text}, refusal.Invalid.Mark(err)
}

func findDocument(w *workspace.Workspace, kind skills.Kind, path string) (skills.Sources, skills.File, error) {
	s, err := w.Setup()
	if err != nil {
		return skills.Sources{}, skills.File{}, err
	}
	sources := s.Sources()
	files := sources.Files(kind)
	i := slices.IndexFunc(files, func(f skills.File) bool { return f.Path == path })
	if i < 0 {
		return sources, skills.File{}, refusal.NotFound.Errorf("%s is no longer in the settings.", path)
	}
	return sources, files[i], sources.CheckPlace(path)
}

// EditDocument replaces a file's text, unless it is no longer the version that was seen.
func EditDocument(ctx context.Context, w *workspace.Workspace, kind skills.Kind, path, seen, text string) error {
	if err := kind.Check(text); err != nil {
		return refusal.Of("text", err)
	}
	sources, _, err := findDocument(w, kind, path)
	if err != nil {
		return err
	}
	return keepDocument(ctx, w, sources, phrase.New("Changed %s", path), realpath.Of(path), func() error {
		old, err := ReadDocument(w, kind, path)
		if err != nil {
			return err
		} else if old.Version() != seen {
			return refusal.Conflict.Errorf("Not saved: the file has been changed since you opened it. Open it in another tab, and make your change there.")
		}
		raw, _ := os.ReadFile(path) // it was read a moment ago
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if text = strings.TrimRight(text, "\n") + "\n"; bytes.Contains(raw, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return disk.Replace(path, []byte(text), info.Mode().Perm())
	})
}

// RemoveDocument removes a file, and with a skill the files bundled in its folder.
func RemoveDocument(ctx context.Context, w *workspace.Workspace, kind skills.Kind, path string) error {
	sources, file, err := findDocument(w, kind, path)
	if err != nil {
		return err
	}
	// A folder that the settings name may hold much more than the skill.
	if file.Dir != "" && file.Scope != skills.Custom {
		path = file.Dir
	}
	return keepDocument(ctx, w, sources, phrase.New("Deleted %s", path), realpath.Own(path), func() error { return kept.RemoveAll(realpath.Own(path)) })
}

func keepDocument(ctx context.Context, w *workspace.Workspace, sources skills.Sources, why phrase.Phrase, path string, change func() error) error {
	action := kept.Action{About: kept.About{Kind: kept.Setting, Why: why}, Paths: []string{path}}
	if sources.InProject(path) {
		action.Workspace = w.Dir
	}
	_, err := w.Home.Kept.Do(ctx, action, change)
	return err
}
