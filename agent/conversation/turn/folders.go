package turn

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/memory"
	"reasonix/tools"
	"reasonix/tools/script"
	"reasonix/tools/walk"
)

// A folder's own instructions reach the model after its first work there, as a standing note.

const (
	// maxWords is how many words of a command are tried as paths.
	maxWords = 64
	// maxFolderNotes is the bytes that the notes of all folders may fill, which no
	// compaction frees. Past it the files are only named.
	maxFolderNotes = 96_000
	topicFolder    = "folder "
)

// visit records where an action works.
func (t *Turn) visit(action tools.Action) {
	switch action.Effect {
	case tools.EffectRead, tools.EffectWrite:
		t.enter(action.Target)
	case tools.EffectCommand:
		dir, tried := t.setup.Work, 0
		for _, c := range script.Parse(action.Target).Runs {
			for _, word := range c {
				moves := c.Program() == "cd" && word != c[0]
				if !moves && !strings.Contains(word, "/") || script.IsOption(word) || tried == maxWords {
					continue
				}
				if tried++; !filepath.IsAbs(word) {
					word = filepath.Join(dir, word)
				}
				if t.enter(word); moves {
					dir = word
				}
			}
		}
	}
}

// enter records the folders from the workspace down to a path. What a dependency tells
// its own agents is not the user's word.
func (t *Turn) enter(place string) {
	rel, err := filepath.Rel(t.setup.Work, place)
	if err != nil || !filepath.IsLocal(rel) || rel == "." {
		return
	}
	dir := t.setup.Work
	for part := range strings.SplitSeq(rel, string(filepath.Separator)) {
		dir = filepath.Join(dir, part)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || part == ".git" || part == ".claude" || walk.HoldsDependencies(dir) {
			return
		}
		t.mu.Lock()
		if !t.folders[dir] {
			t.folders[dir] = false
		}
		t.mu.Unlock()
	}
}

func (t *Turn) noteFolders() error {
	t.mu.Lock()
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(t.folders)), func(dir string) bool { return t.folders[dir] })
	for _, dir := range fresh {
		t.folders[dir] = true
	}
	t.mu.Unlock()
	for _, dir := range fresh {
		rel, _ := filepath.Rel(t.setup.Work, dir)
		rel = filepath.ToSlash(rel)
		if t.Log.Told(topicFolder+rel) != "" {
			continue
		}
		own := t.setup.FolderInstructions(dir)
		t.reportProblems(own.Problems)
		// An import may lead back to a file further up.
		above := t.Log.View().Prefix.System
		for parent := path.Dir(rel); parent != "."; parent = path.Dir(parent) {
			above += t.Log.Told(topicFolder + parent)
		}
		own.Files = slices.DeleteFunc(own.Files, func(f memory.Instruction) bool { return strings.Contains(above, ">\n"+f.Text+"\n</instructions>") })
		if len(own.Files) == 0 {
			continue
		}
		text := "For work in " + rel + "/, follow these too. They win over more general instructions.\n" + t.masker().Mask(own.Quoted())
		if t.Log.ToldUnder(topicFolder)+len(text) > maxFolderNotes {
			text = "Before you change anything in " + rel + "/, read its instructions in " + own.Files[0].Label + "."
		}
		if err := t.Log.Append(t.Log.Untold(topicFolder+rel, text)...); err != nil {
			return err
		}
	}
	return nil
}
