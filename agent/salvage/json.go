package salvage

import (
	"github.com/aymanbagabas/go-udiff"

	"reasonix/agent/kept"
)

// Summary is an entry as programs get it, from the API and the command line.
type Summary struct {
	ID string `json:"id"`
	// At and Expires are in Unix milliseconds.
	At           int64     `json:"at"`
	Expires      int64     `json:"expires"`
	Kind         kept.Kind `json:"kind"`
	Reason       string    `json:"reason"`
	Workspace    string    `json:"workspace,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Paths        []string  `json:"paths"`
	More         int       `json:"more,omitempty"`
	Refs         []string  `json:"refs,omitempty"`
	Size         int64     `json:"size"`
	Cut          bool      `json:"cut,omitempty"`
}

// Summaries is never nil.
func Summaries(entries ...kept.Entry) []Summary {
	list := []Summary{}
	for _, e := range entries {
		list = append(list, Summary{
			e.ID, e.At.UnixMilli(), e.At.Add(kept.Lifetime).UnixMilli(), e.Kind, e.Why.String(), e.Workspace, e.Conversation, e.Paths, e.More, e.Refs, e.Size, e.Cut,
		})
	}
	return list
}

// Detail is a Shown for programs.
type Detail struct {
	Summary
	Files    []FileDetail `json:"files"`
	Unlisted int          `json:"unlisted,omitempty"`
}

// FileDetail has a unified diff from what is there now to what is kept.
type FileDetail struct {
	Path   string `json:"path"`
	Effect Effect `json:"effect"`
	Diff   string `json:"diff,omitempty"`
	Remark string `json:"remark,omitempty"`
}

// Detail gives the showing its JSON form.
func (s Shown) Detail() Detail {
	d := Detail{Summaries(s.Entry)[0], []FileDetail{}, s.Unlisted}
	for _, f := range s.Files {
		d.Files = append(d.Files, FileDetail{f.Name, f.Effect, udiff.Unified("now", "kept", f.Now, f.Kept), f.Remark.String()})
	}
	return d
}

// Outcome is a Restored for programs.
type Outcome struct {
	Summary
	// Replaced is the id of the entry with what the restore overwrote.
	Replaced string `json:"replaced,omitempty"`
}

// Outcome gives the restore its JSON form.
func (r Restored) Outcome() Outcome { return Outcome{Summaries(r.Entry)[0], r.Replaced.ID} }
