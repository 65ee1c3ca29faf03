package team

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/document"
)

// AutoResearch keeps what a long goal has learnt in the workspace, where it
// outlasts compaction and the conversation itself.

const (
	researchFormat = 1
	// A goal that reaches this round is long, whatever its words.
	researchRound = 4
	// maxNotebook is how much of each file the model is given on resuming.
	maxNotebook = 4000
)

// notebooks are the files that the model keeps; the host keeps progress.md.
var notebooks = []string{"hypotheses.md", "experiments.md", "findings.md"}

var inquiry = terms(`research\w*|investigat\w+|optimi[sz]\w+|debug\w*|diagnos\w+|root cause|experiment\w*|flaky|find out why`, `研究|调研|优化|调试|排查|根因|实验`)

func (r GoalRequest) wantsResearch() bool {
	return !r.Simple && (r.Research || inquiry.in(ownWords(r.Objective)))
}

// researchFolder depends on the objective alone, so that the same goal finds its
// notes again from any conversation.
func researchFolder(objective string) string {
	words := strings.FieldsFunc(strings.ToLower(objective), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := []rune(strings.Join(words, "-"))
	sum := sha256.Sum256([]byte(gist(objective)))
	return fmt.Sprintf(".reasonix/autoresearch/%s%x", strings.TrimLeft(strings.TrimRight(string(slug[:min(len(slug), 40)]), "-")+"-", "-"), sum[:3])
}

// research opens a goal's notebooks when they are due, and returns what the
// round's prompt should say of them.
func (p *pursuit) research(goal *event.Goal) string {
	folder := researchFolder(goal.Objective)
	if goal.Research == "" && !goal.Simple && (goal.Round >= researchRound || p.readNotebook(folder, "goal.md") != "") {
		goal.Research = folder
	}
	if goal.Research == "" {
		return ""
	}
	if p.researching {
		return "\nKeep the notes in " + goal.Research + " up to date."
	}
	if err := p.createNotebooks(*goal); err != nil {
		goal.Research, goal.Simple = "", true
		// Should this fail, so will the round's first event.
		_ = p.session.Append(event.NewNotice(event.Warning, "research", phrase.New("The goal goes on without AutoResearch: %v", err)))
		return ""
	}
	p.researching = true
	text := ""
	for _, name := range append([]string{"progress.md"}, notebooks...) {
		if notes := p.readNotebook(goal.Research, name); strings.Contains(notes, "\n") {
			text += "\n\n" + name + " so far:\n" + tools.Clip(p.session.Boundary().Secrets.Masker.Mask(notes), maxNotebook, "")
		}
	}
	return text
}

func (p *pursuit) createNotebooks(goal event.Goal) error {
	header, err := document.Parse(p.readNotebook(goal.Research, "goal.md"))
	if format := header.Word("format"); err == nil && format != "" && format != fmt.Sprint(researchFormat) {
		return phrase.Errorf("%s has format %s, which this Reasonix does not read; update Reasonix", goal.Research, format)
	}
	errs := []error{p.writeNotebook(goal.Research, "goal.md", os.O_EXCL, fmt.Sprintf("---\nformat: %d\n---\n# Goal\n\n%s\n", researchFormat, goal.Objective))}
	for _, name := range append([]string{"progress.md"}, notebooks...) {
		errs = append(errs, p.writeNotebook(goal.Research, name, os.O_EXCL, "# "+strings.ToUpper(name[:1])+strings.TrimSuffix(name[1:], ".md")+"\n"))
	}
	for _, err := range errs {
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// record adds a round to progress.md. The log has it too, so a failure costs nothing.
func (p *pursuit) record(goal event.Goal) {
	if p.researching {
		_ = p.writeNotebook(goal.Research, "progress.md", os.O_APPEND, fmt.Sprintf("- Round %d, %s: %s\n", goal.Round, goal.Status, document.OneLine(goal.Reason)))
	}
}

// The model can plant links in the folder, so the notebooks are reached through
// its own boundary.

func (p *pursuit) readNotebook(folder, name string) string {
	text, _ := document.Opener(func(name string) (*os.File, error) {
		f, _, err := p.session.Boundary().Open(name)
		return f, err
	}).Read(path.Join(folder, name))
	return strings.TrimSpace(text)
}

func (p *pursuit) writeNotebook(folder, name string, flag int, text string) error {
	b := p.session.Boundary()
	target, err := b.Resolve(path.Join(folder, name))
	if err != nil {
		return err
	}
	if !target.Writable || target.Display != path.Join(folder, name) {
		return phrase.Errorf("%s is not writable under this preset", folder)
	}
	parent, err := b.OpenParent(target)
	if err != nil {
		return err
	}
	defer parent.Close()
	if info, err := parent.Lstat(filepath.Base(target.Real)); err == nil && !info.Mode().IsRegular() {
		return phrase.Errorf("%s is not a plain file", target.Display)
	}
	f, err := parent.OpenFile(filepath.Base(target.Real), os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
