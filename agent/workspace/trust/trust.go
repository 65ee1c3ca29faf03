// Package trust keeps the agent from choosing what runs outside the sandbox.
//
// Hooks and MCP servers run unasked unless a file that defines them changed
// while an agent could write there, and a project's stay confined until a person
// has accepted them. The host announces those periods, called
// windows. Files that matter are hashed as a window opens and as it closes, which
// tells the agent's changes from the user's. A file that is met for the first
// time is judged by its change time, which no command in the sandbox can set.
package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/config"
	"reasonix/mcp"
	"reasonix/tools/disk/realpath"
)

// Store is the trust record of one home. Many goroutines and processes may use
// it at once.
type Store struct{ home, dir string }

// Open returns the store of a home. It touches no file until it is used.
func Open(home string) *Store {
	return &Store{home: realpath.Of(home), dir: filepath.Join(home, "trust")}
}

// Item is a hook or an MCP server, with its variables expanded.
type Item struct {
	// Kind and Name tell it from the others of its file.
	Kind, Name string
	// Source is the file that declares it.
	Source string
	// EnvSource is the project's .env if variables were looked up there.
	EnvSource string
	// Command is a program to run with Args, or a line for the shell.
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
	// Guard is the declaration of a hook that can block.
	Guard string
}

// PluginItem describes an MCP server as Load gave it.
func PluginItem(p config.Plugin) Item { return ServerItem(p.Server(config.Tools{})) }

// ServerItem describes an MCP server that is about to start.
func ServerItem(p mcp.Server) Item {
	item := Item{Kind: "mcp", Name: p.Name, Source: p.Source, EnvSource: p.EnvSource, Command: p.Command, Args: p.Args, Env: p.Env}
	if p.Dir != "" {
		// As the program gets it. A field of its own would change every recorded digest.
		item.Env = map[string]string{}
		maps.Copy(item.Env, p.Env)
		item.Env["PWD"] = p.Dir
	}
	if p.Type != "stdio" {
		item.Command, item.URL, item.Headers = p.HeadersHelper, p.URL, p.Headers
	}
	return item
}

// Review is the standing of an item.
type Review struct {
	// Changed lists the item's files that changed while an agent could write them.
	Changed []string
	// Fingerprint names the item and its files as they are now. Accepting it
	// covers what the person was shown and no later change by an agent.
	Fingerprint string
	// Allowed is set when nothing changed or the change has been accepted.
	Allowed bool
	// Confined is set for a project's item that is Allowed only inside the sandbox, until
	// its Fingerprint is accepted. Accepting Dismissal, if there is one, only notes that a
	// person has seen that.
	Confined  bool
	Dismissal string
	// Guards marks a blocking hook that a person has written or accepted. It is held
	// only for the files that it names, and what it covers must then not go ahead.
	Guards bool
}

// Review judges an item as it would run in a workspace. Ask before every start: an agent
// can change a script at any time. When the record cannot be read, nothing is allowed.
func (s *Store) Review(workspace string, item Item) (Review, error) {
	var review Review
	err := s.update(func(st *state) { review = s.review(st, workspace, item) })
	return review, err
}

// Accept lets an item run as the user, as it is now.
func (s *Store) Accept(workspace string, item Item) error {
	return s.update(func(st *state) {
		// First any change by an agent, and then the content.
		for range 2 {
			st.accept(s.review(st, workspace, item).Fingerprint)
		}
	})
}

// AcceptFingerprint records a person's acceptance of a Review.Fingerprint or of
// a setting that package config held back.
func (s *Store) AcceptFingerprint(fingerprint string) error {
	return s.update(func(st *state) { st.accept(fingerprint) })
}

// Accepted reports whether a fingerprint has been accepted. It suits
// config.Options.
func (s *Store) Accepted(fingerprint string) bool {
	st, _, err := s.load()
	return err == nil && slices.Contains(st.Accepted, fingerprint)
}

// subject is an item as the record may hold it: without values, which can be secret.
type subject struct {
	Name string `json:"name"`
	// Root is the workspace, and Values a digest of the item.
	Root   string `json:"root"`
	Values string `json:"values"`
	// Named lists the paths that its command could mean.
	Named []string `json:"named"`
	// Diverted lists its logs and outputs that lie behind a link an agent could have made.
	Diverted []string `json:"diverted,omitempty"`

	source, envSource string
	guard             config.Guard
}

func (s *Store) review(st *state, workspace string, item Item) Review {
	root := realpath.Of(workspace)
	repo := findRepository(root)
	// Links below the workspace stay as they are: the agent can point them elsewhere.
	locate := func(path string) string {
		if rel, err := filepath.Rel(workspace, path); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(root, rel)
		}
		return path
	}
	sub := subject{Name: item.Name, Root: root, source: locate(item.Source), envSource: locate(item.EnvSource), guard: hookGuard(item)}
	item.Source, item.EnvSource = repo.inMainCheckout(sub.source), ""
	sub.Values = digest(fmt.Sprintf("%q", item))
	named, data := namedPaths(item, root, repo.top)
	sub.Diverted = slices.DeleteFunc(data, func(path string) bool { return len(st.windowLinks(path)) == 0 })
	// Words that lead to no file are left out, since they would be recorded and some
	// are secrets. A file on record counts also when it has been deleted.
	sub.Named = slices.DeleteFunc(named, func(path string) bool {
		info, err := os.Stat(path)
		return st.Files[path] == nil && (err != nil || !info.Mode().IsRegular())
	})
	return s.judge(st, digest(root, sub.source, item.Kind, item.Name), sub)
}

func (s *Store) judge(st *state, id string, sub subject) Review {
	var review Review
	repo := findRepository(sub.Root)
	parts := []string{repo.inMainCheckout(sub.Root), sub.Values}
	for _, path := range slices.Concat([]string{sub.source, sub.envSource}, sub.Named) {
		if path == "" || slices.Contains(review.Changed, path) || !s.concerns(st, sub.Root, path) {
			continue
		}
		// Of a .env file, only the values that the item uses count.
		if r := st.observe(path); r.Taint != "" && (path != sub.envSource || st.Items[id] != sub.Values) {
			review.Changed = append(review.Changed, path)
			parts = append(parts, repo.inMainCheckout(path), r.Taint)
		}
	}
	recorded := len(review.Changed)
	for _, path := range sub.Diverted {
		if targets := st.windowLinks(path); len(targets) > 0 && !slices.Contains(review.Changed, path) {
			review.Changed = append(review.Changed, path)
			parts = append(append(parts, repo.inMainCheckout(path)), targets...)
		}
	}
	// A change elsewhere in its settings file must not switch a guard off.
	known := st.sighted(sub.source, sub.guard)
	if known && slices.Equal(review.Changed, []string{sub.source}) {
		review.Changed, recorded = nil, 0
	}
	review.Fingerprint = digest(parts...)
	review.Allowed = len(review.Changed) == 0 || slices.Contains(st.Accepted, review.Fingerprint)
	review.Guards = sub.guard.Value != "" && (known || review.Allowed || !slices.Contains(review.Changed, sub.source))
	if review.Allowed && sub.envSource != "" {
		st.Items[id] = sub.Values
	}
	if delete(st.Unfiled, id); !review.Allowed && sub.source == "" {
		st.Unfiled[id] = sub
	}
	for _, path := range review.Changed[:recorded] {
		r := st.Files[path]
		if r.Reviews == nil {
			r.Reviews = map[string]string{}
		}
		r.Reviews[id] = review.Fingerprint
	}
	if review.Allowed {
		s.vouch(st, sub, &review)
	}
	return review
}

// concerns reports whether an agent could have a hand in a file. The home is not
// writable even when it lies inside a workspace, but a workspace inside it is.
func (s *Store) concerns(st *state, workspace, path string) bool {
	real := realpath.Of(path)
	if realpath.Within(path, s.home) && realpath.Within(real, s.home) && !realpath.Within(workspace, s.home) {
		return false
	}
	return realpath.Within(path, workspace) || st.wasWritable(path) || st.wasWritable(real)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

func keepLast[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
