package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/providers/phrase"
	"reasonix/tools/script"
)

// Untrusted is something of a project's that waits for a person's acceptance.
type Untrusted struct {
	// Kind is setting, hook or server.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// File declares it. Description, which Phrase has with its key, says what
	// accepting would let happen.
	File        string        `json:"file"`
	Description string        `json:"description"`
	Phrase      phrase.Phrase `json:"-"`
	// Changed lists the files that changed while an agent could write them.
	Changed []string `json:"changed,omitempty"`
	// Fingerprint names it as it is now, for Accept.
	Fingerprint string `json:"fingerprint"`
	// Confined is set for a hook or server that runs meanwhile, inside the sandbox. Until a
	// person has seen that, Dismissal is for Accept to note that they have.
	Confined  bool   `json:"confined,omitempty"`
	Dismissal string `json:"-"`
}

const (
	kindSetting = "setting"
	kindHook    = "hook"
	kindServer  = "server"

	// fromEditor stands for the File of a server that an editor passed.
	fromEditor = "the editor's settings"
)

func untrusted(kind, name, file string, says phrase.Phrase, review trust.Review) Untrusted {
	return Untrusted{kind, name, file, says.String(), says, review.Changed, review.Fingerprint, review.Confined, review.Dismissal}
}

// Settled reports whether a person knows that it runs confined, and has left it so.
func (u Untrusted) Settled() bool { return u.Confined && u.Dismissal == "" }

// Notice tells a person that it waits.
func (u Untrusted) Notice() phrase.Phrase {
	file := phrase.Verbatim(u.File)
	if u.File == fromEditor {
		file = phrase.New(fromEditor)
	}
	switch u.Kind {
	case kindSetting:
		return phrase.New("The setting %s in %s would loosen your settings, and waits for you: %s. Accept it on the page or with `reasonix trust`.", u.Name, file, u.Phrase)
	case kindHook:
		return phrase.New("The hook %s in %s changed while the agent could write there, and waits for you: %s. Accept it on the page or with `reasonix trust`.", u.Name, file, u.Phrase)
	}
	return phrase.New("The server %s in %s changed while the agent could write there, and waits for you: %s. Accept it on the page or with `reasonix trust`.", u.Name, file, u.Phrase)
}

// Notices tell people of what waits, and once of all that has begun to run confined.
func (s *Setup) Notices() (waiting []phrase.Phrase, confined phrase.Phrase) {
	var fresh []phrase.Phrase
	for _, u := range s.Untrusted() {
		if !u.Confined {
			waiting = append(waiting, u.Notice())
		} else if !u.Settled() && s.home.Trust.Tell(u.Fingerprint) {
			fresh = append(fresh, phrase.New("%s (%s)", u.Name, u.Phrase))
		}
	}
	if len(fresh) > 0 {
		confined = phrase.New("This project's hooks and MCP servers are held to the sandbox, with none of your secrets: %s. To let them run as you, accept them under Settings, Trust, or with `reasonix trust`.", phrase.Join("; ", fresh...))
	}
	return waiting, confined
}

// Untrusted lists what waits in the folder that tools work in.
func (s *Setup) Untrusted() []Untrusted {
	list := []Untrusted{}
	for _, held := range s.Config.Held {
		list = append(list, untrusted(kindSetting, held.Key, held.File, held.Description, trust.Review{Fingerprint: held.Fingerprint}))
	}
	list = append(append(list, s.lostHooks...), s.waitingHooks(s.Work)...)
	for _, server := range s.Config.Plugins {
		if server.Disabled {
			continue
		}
		if review, err := s.home.Trust.Review(s.Workspace.Dir, trust.PluginItem(server)); err == nil && (!review.Allowed || review.Confined) {
			list = append(list, untrusted(kindServer, server.Name, cmp.Or(server.Source, fromEditor), describeServer(server), review))
		}
	}
	return list
}

// Untrusted lists what waits in the workspace, in the folders that worktrees gives for
// it, and in the editors that have worked there.
func (w *Workspace) Untrusted(worktrees func(workspace string) []string) ([]Untrusted, error) {
	s, err := w.Setup()
	if err != nil {
		return nil, err
	}
	list := s.Untrusted()
	for _, server := range w.Home.Trust.Unfiled(w.Dir) {
		list = append(list, untrusted(kindServer, server.Name, fromEditor, phrase.New("it runs as your editor has it set up"), server.Review))
	}
	if s.HasHooks() {
		for _, work := range worktrees(w.Dir) {
			list = append(list, s.waitingHooks(work)...)
		}
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(list, func(u Untrusted) (again bool) {
		again, listed[u.Fingerprint] = listed[u.Fingerprint], true
		return again
	}), nil
}

// Accept records a person's acceptance of what they were shown. It applies from the next turn.
func (h *Home) Accept(fingerprints ...string) error {
	for _, fingerprint := range fingerprints {
		if err := h.Trust.AcceptFingerprint(fingerprint); err != nil {
			return err
		}
	}
	return nil
}

// describeServer shows a server as written, since its expanded form may hold secrets.
func describeServer(server config.Plugin) phrase.Phrase {
	if server.Raw != nil {
		server = *server.Raw
	}
	says := phrase.New("it runs %s", script.Line(append([]string{server.Command}, server.Args...)))
	if server.Command == "" {
		says = phrase.New("it connects to %s", server.URL)
	}
	if server.HeadersHelper != "" {
		says = phrase.New("%s, and runs %s", says, server.HeadersHelper)
	}
	if server.Cwd != "" {
		says = phrase.New("%s, in the folder %s", says, server.Cwd)
	}
	return withEnv(says, server.Env)
}

// withEnv names variables without their values, which may be secret.
func withEnv(says phrase.Phrase, env map[string]string) phrase.Phrase {
	if len(env) == 0 {
		return says
	}
	return phrase.New("%s, setting %s", says, strings.Join(slices.Sorted(maps.Keys(env)), ", "))
}
