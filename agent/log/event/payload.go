package event

import "reasonix/providers/phrase"

// Mode is how work advances. It is independent of the permission preset.
type Mode string

// The modes.
const (
	ModeNormal Mode = "normal"
	ModePlan   Mode = "plan"
	ModeGoal   Mode = "goal"
)

// Settings are the choices that a person makes for one conversation.
type Settings struct {
	Preset string `json:"preset"`
	// Revision advances when the preset changes or a grant is revoked.
	Revision int  `json:"revision"`
	Mode     Mode `json:"mode"`
	// Model is "provider/model".
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	// Branch is how many replies are sampled at each step, when more than one.
	Branch  int  `json:"branch,omitempty"`
	Harvest bool `json:"harvest,omitempty"`
	// CapUSD replaces the configured spending cap for this conversation.
	CapUSD float64 `json:"capUsd,omitempty"`
	// AllowedUSD is how far a person has let spending go past the cap.
	AllowedUSD float64 `json:"allowedUsd,omitempty"`
	// AllowedUnderUSD is the cap at that time. A lower one ends the allowance.
	AllowedUnderUSD float64 `json:"allowedUnderUsd,omitempty"`
	// LeftWorktree is set once the conversation's worktree is merged or discarded.
	LeftWorktree bool `json:"leftWorktree,omitempty"`
}

// Label is how a conversation is filed.
type Label struct {
	Title    string `json:"title"`
	Pinned   bool   `json:"pinned,omitempty"`
	Archived bool   `json:"archived,omitempty"`
	// UnseenFailure says that the last turn failed, and that nobody has looked since.
	UnseenFailure bool `json:"unseenFailure,omitempty"`
}

// Attachment is a file that belongs to a message or a result.
type Attachment struct {
	// Blob is its name in the conversation's folder.
	Blob      string `json:"blob"`
	Name      string `json:"name,omitempty"`
	MediaType string `json:"mediaType"`
	Size      int64  `json:"size"`
}

// IsImage reports whether the attachment is a picture in a format that models take.
func (a Attachment) IsImage() bool {
	switch a.MediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}

// Citation is the verdict on one link from an answer to the workspace.
type Citation struct {
	// Target is the link's destination as written.
	Target string `json:"target"`
	OK     bool   `json:"ok"`
	// Path is relative to the workspace. Line and EndLine are zero for a whole file.
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"endLine,omitempty"`
	// Reason says why a citation is broken.
	Reason string `json:"reason,omitempty"`
}

// Level is how much a Notice matters.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Outcome is how a turn ended.
type Outcome string

// The outcomes.
const (
	Done        Outcome = "done"
	Stopped     Outcome = "stopped"     // by a person
	Interrupted Outcome = "interrupted" // by a shutdown or a crash
	Failed      Outcome = "failed"
)

// Changes lists what happened to the workspace's files.
type Changes struct {
	Files []FileChange `json:"files"`
	// More counts the changed files that a long list leaves out.
	More int `json:"more,omitempty"`
	// Git names what else changed in git, as "main", "HEAD", "index" or "stash".
	Git []string `json:"git,omitempty"`
	// Uncovered says what undo cannot restore, and why.
	Uncovered []string `json:"uncovered,omitempty"`
	// Phrases is Uncovered with its keys.
	Phrases []phrase.Phrase `json:"phrases,omitempty"`
}

// Any reports whether there is something to undo.
func (c *Changes) Any() bool { return c != nil && len(c.Files)+len(c.Git) > 0 }

// Uncover adds to what undo cannot restore.
func (c *Changes) Uncover(gaps ...phrase.Phrase) {
	c.Phrases = append(c.Gaps(), gaps...)
	c.Uncovered = phrase.English(c.Phrases)
}

// Gaps is Uncovered, with keys where they were stored.
func (c *Changes) Gaps() []phrase.Phrase { return phrase.OrEach(c.Phrases, c.Uncovered) }

// FileChange is one changed file.
type FileChange struct {
	Path string `json:"path"`
	// Status is added, modified or deleted.
	Status  string `json:"status"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
}

// Stage is how hard a compaction shortens.
type Stage string

// The stages, mildest first.
const (
	Snip      Stage = "snip"      // tool results keep their head and tail
	Prune     Stage = "prune"     // tool results become placeholders
	Summarise Stage = "summarise" // replies and results give way to a summary
	Force     Stage = "force"     // any large message, however new, keeps only its head and tail
)

// Compaction says how the model's view was shortened. The originals stay in the
// log.
type Compaction struct {
	Stage Stage `json:"stage"`
	// Through is the number of the last event affected.
	Through int `json:"through"`
	// Keep is how many characters Snip and Force leave of a message.
	Keep int `json:"keep,omitempty"`
	// Merged is set when the summary also replaces the earlier ones.
	Merged bool `json:"merged,omitempty"`
	// Spared are the numbers of the events that hold the skills in use, which stay whole.
	Spared []int `json:"spared,omitempty"`
	// Before and After estimate the prompt's tokens.
	Before int `json:"before"`
	After  int `json:"after"`
}

// Part is what a Withheld event takes away.
type Part string

// The parts.
const (
	PartContent Part = "content" // a line stands in for each message
	PartImages  Part = "images"  // the messages lose their images
	PartPixels  Part = "pixels"  // their images are scaled down
	PartSchema  Part = "schema"  // the tools' schemas are simplified
	PartTools   Part = "tools"   // the tools are no longer offered
)

// CodeRedo is that of a note which asks for another reply in place of the last.
const CodeRedo = "redo"

// CodeStalled marks the end of a turn that a restart has left for a person to carry on, and
// the Note that says they will not.
const CodeStalled = "stalled"

// Codes of notices that the host reads back.
const (
	// CodeWindow says what the model's real window is.
	CodeWindow = "window"
	// CodeNoImages says that the model takes no images.
	CodeNoImages = "no_images"
	// CodeKept says that something was overwritten or removed, and can be restored.
	CodeKept = "kept"
)
