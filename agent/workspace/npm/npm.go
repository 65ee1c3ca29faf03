// Package npm reads the setup of the npm package reasonix 1.38.11, as far as
// docs/migrating.md lists it. It turns that package's spellings into ours, so that
// no other code knows two, and it never writes that package's files.
package npm

import (
	"cmp"
	"path/filepath"
	"strings"

	"reasonix/tools/disk/document"
)

// Preset respells a permission preset. None of the old names means full access.
func Preset(name string) string {
	switch name {
	case "ask":
		return "read-only"
	case "auto", "yolo":
		return "workspace-write"
	}
	return name
}

// Effort respells an effort, for which the npm package takes each vendor's own word.
func Effort(word string) string {
	switch word {
	case "adaptive", "enabled":
		return "auto"
	case "disabled", "none":
		return "off"
	case "minimal":
		return "low"
	case "xhigh":
		return "max"
	}
	return word
}

// Model returns the model that a built-in name such as deepseek-flash stands for.
func Model(name string) string { return strings.Replace(name, "deepseek-", "deepseek-v4-", 1) }

// MemoryFolder is where the npm package keeps the memory of the project at root.
func MemoryFolder(home, root string) string {
	return filepath.Join(home, "projects", strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(root), "memory")
}

// MemoryType reads the type of a memory that the npm package wrote.
func MemoryType(memory document.Document) string {
	metadata := memory.Section("metadata")
	return cmp.Or(metadata.Word("fact_type"), metadata.Word("type"))
}
