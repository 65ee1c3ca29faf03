package permission

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/script"
)

// Grant is what a person allowed for the rest of a conversation. It comes from
// a Verdict and lives only in memory.
type Grant struct {
	effect tools.Effect
	// tool is set for MCP tools and for those without a target.
	tool string
	// target is a real path with all under it, a host, or an MCP server.
	target     string
	commands   []commandPattern
	escalation Preset
	// forCommands is set when the path or host is opened to commands.
	forCommands bool
	// The question that was answered: whether the action may cross the boundary,
	// and which ask rules it met.
	crosses bool
	rules   []string
}

// Scope names what is covered: a path, commands, a host or a tool.
func (g Grant) Scope() string {
	if g.tool != "" {
		return g.tool
	}
	if g.effect != tools.EffectCommand {
		return g.target
	}
	var commands []string
	for _, p := range g.commands {
		words := slices.Clone(p.words)
		for i, word := range words {
			if quoted := strconv.Quote(word); word == "" || strings.Contains(word, " ") || quoted != `"`+word+`"` {
				words[i] = quoted
			}
		}
		if p.open {
			words = append(words, "…")
		}
		commands = append(commands, strings.Join(words, " "))
	}
	return strings.Join(commands, ", ")
}

func (g Grant) String() string { return g.Phrase().String() }

// Phrase says in a few words what is covered.
func (g Grant) Phrase() phrase.Phrase {
	switch {
	case !g.forCommands:
	case g.effect == tools.EffectNetwork:
		return phrase.New("let commands connect to %s", g.Scope())
	case g.effect == tools.EffectWrite:
		return phrase.New("let commands write to %s", g.Scope())
	default:
		return phrase.New("let commands read %s", g.Scope())
	}
	switch g.effect {
	case tools.EffectRead:
		return phrase.New("read %s", g.Scope())
	case tools.EffectWrite:
		return phrase.New("write to %s", g.Scope())
	case tools.EffectNetwork:
		return phrase.New("fetch from %s", g.Scope())
	case tools.EffectPush:
		return phrase.New("push any branch to %s, without force or deletion", g.Scope())
	case tools.EffectCommand:
		if g.escalation != "" {
			return phrase.New("run %s under %s", g.Scope(), g.escalation)
		}
		return phrase.New("run %s", g.Scope())
	}
	return phrase.New("use %s", g.Scope())
}

// Access returns the path or host that the grant opens to commands, if it opens one.
func (g Grant) Access() (tools.Action, bool) {
	return tools.Action{Effect: g.effect, Target: g.target}, g.forCommands && g.crosses
}

func (p *Policy) grantFor(req request, crosses bool, rules []string) *Grant {
	g := &Grant{effect: req.Effect, target: req.Target, escalation: Preset(req.Escalation), crosses: crosses, rules: rules}
	if g.forCommands = req.ForCommands(); g.forCommands {
		return g
	}
	switch req.Effect {
	case tools.EffectRead, tools.EffectNetwork:
	case tools.EffectPush:
		if req.Destroys {
			return nil
		}
	case tools.EffectWrite:
		// One file in the home or above the workspace should not open all of that.
		dir := filepath.Dir(req.Target)
		if dir == p.place.root || !realpath.Within(p.place.home, dir) && !realpath.Within(p.place.root, dir) {
			g.target = strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
		}
	case tools.EffectCommand:
		if !req.script().Every(g.addPrefix) {
			return nil
		}
	default:
		g.tool = req.Tool
	}
	return g
}

// addPrefix extends the grant to commands like c, if some prefix of it is
// narrower than "anything".
func (g *Grant) addPrefix(c script.Command) bool {
	if !c.Known() || c.RunsAnything() {
		return false
	}
	n := prefixLength(c, g.crosses)
	p := commandPattern{words: c, literal: true}
	if n > 0 && !strings.Contains(strings.Join(c[:n], ""), "*") {
		p = commandPattern{words: c[:n], open: true}
	}
	if !slices.ContainsFunc(g.commands, func(other commandPattern) bool { return other.covers(c) }) {
		g.commands = append(g.commands, p)
	}
	return true
}

// prefixLength is how many words say what a command does, or zero for all. Out
// of the sandbox a bare program is too wide: cp there can replace any file.
func prefixLength(c script.Command, crosses bool) int {
	const withSubcommands = `apt apt-get brew bun bundle cargo composer docker dotnet gem gh git go gradle helm just kubectl
		make mvn npm pip pip3 pnpm podman poetry rustup systemctl terraform uv yarn`
	const withObjects = "run exec x dlx tool compose pr issue repo release"
	isWord := func(i int) bool { return i < len(c) && !script.IsOption(c[i]) }
	switch {
	case strings.Contains(c[0], "="):
		return 0
	case !slices.Contains(strings.Fields(withSubcommands), c.Program()):
		if crosses {
			return 0
		}
		return 1
	case isWord(1) && !slices.Contains(strings.Fields(withObjects), c[1]):
		return 2
	case isWord(1) && isWord(2):
		return 3
	}
	return 0
}

// granted reports whether grants cover all of a request between them.
func granted(grants []Grant, req request) bool {
	anyGrant := func(covers func(Grant) bool) bool {
		return slices.ContainsFunc(grants, func(g Grant) bool {
			// What commands may reach, the other tools may too, short of showing a secret.
			return g.effect == req.Effect && (g.forCommands == req.ForCommands() || g.forCommands && !req.Secret) && covers(g)
		})
	}
	switch req.Effect {
	case tools.EffectRead, tools.EffectWrite:
		return anyGrant(func(g Grant) bool { return realpath.Within(req.Target, g.target) })
	case tools.EffectNetwork:
		return anyGrant(func(g Grant) bool { return strings.EqualFold(g.target, req.Target) })
	case tools.EffectPush:
		return !req.Destroys && anyGrant(func(g Grant) bool { return g.target == req.Target })
	case tools.EffectCommand:
		return len(grants) > 0 && req.script().Every(func(c script.Command) bool {
			return anyGrant(func(g Grant) bool {
				return (req.Escalation == "" || Preset(req.Escalation).Within(g.escalation)) &&
					slices.ContainsFunc(g.commands, func(p commandPattern) bool { return p.covers(c) })
			})
		})
	}
	return anyGrant(func(g Grant) bool { return g.tool == req.Tool && g.target == req.Target })
}
