package sandbox

import (
	"fmt"
	"slices"

	"reasonix/tools/disk"
)

// Onlooker returns the boundary for a program that outlasts calls and only needs to look,
// such as a language server. It sees what b sees and changes only Tmp and Cache, because no
// checkpoint is open for what it might write. Full access stays as it is.
func (b *Boundary) Onlooker() *Boundary {
	o := b.clone()
	o.Widen, o.Frozen = nil, nil
	if len(b.Writable) > 0 {
		o.Readable, o.Writable = slices.Concat(b.Readable, b.Writable), []string{b.Tmp}
	}
	return o
}

// Terms sums up what a command that started now would be held to. One that started under
// other terms may reach what it no longer should.
func (b *Boundary) Terms() string {
	l := b.survey()
	// What is not there cannot be covered, so its coming changes the terms.
	rules := slices.DeleteFunc(l.rules, func(r rule) bool { return r.access == hidden && !disk.Exists(r.path) })
	var matches []string
	for _, p := range l.patterns {
		found, _ := b.Secrets.Lister.Expand(p) // Start reports what went wrong
		matches = append(matches, found...)
	}
	slices.Sort(matches)
	return fmt.Sprint(b.Unconfined, b.Online, b.SecretEnv, b.Secrets.PassEnv, rules, matches)
}
