package host

import (
	"errors"
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/tools/disk/realpath"
)

var errProjectHeld = failf(ErrConflict, "this project's files are not in use yet; accept the project first, on the page or with `reasonix trust`")

// settingsFile names the project's TOML file, or the user's.
func (p *project) settingsFile(inProject bool) string {
	if inProject {
		return filepath.Join(p.dir, config.ProjectFile)
	}
	return p.host.inHome(config.UserFile)
}

// userConfig reads the user's settings as they are without any project.
func (h *Host) userConfig() (*config.Config, error) {
	cfg, err := config.Load(config.Options{Home: h.opts.Home})
	return cfg, fail(ErrInvalid, err)
}

// checkLink refuses a project's file that leads out of the project. The agent can
// make such a link, and would so choose what a person's edit overwrites.
func (p *project) checkLink(file string) error {
	if real := realpath.Of(file); file != p.settingsFile(false) && (!realpath.Within(real, p.dir) || realpath.Within(real, p.host.opts.Home)) {
		return failf(ErrConflict, "%s is a link to a file outside the project; edit it by hand", file)
	}
	return nil
}

// editSettings makes a person's edit to one key of a file. Whatever the edit
// itself asks for counts as accepted; what was waiting before goes on waiting.
func (p *project) editSettings(file, key string, edit func() error) error {
	if err := p.checkLink(file); err != nil {
		return err
	}
	before, err := p.config()
	if err != nil {
		// The edit may be the repair.
		before = &config.Config{}
	}
	if before.ProjectHeld && file != p.settingsFile(false) {
		return errProjectHeld
	}
	trusted := slices.DeleteFunc(slices.Clone(before.Plugins), func(server config.Plugin) bool {
		return server.Source != file || p.admitServer(server.Server(config.Tools{})) != nil
	})
	if err := edit(); err != nil {
		return err
	}
	after, err := p.config()
	if err != nil {
		// The edit is saved, and a mistake elsewhere shows when the settings are read.
		return nil
	}
	for _, held := range after.Held {
		if held.File == file && held.Key == key && !slices.ContainsFunc(before.Held, held.Is) {
			err = errors.Join(err, p.host.Accept(held.Fingerprint))
		}
	}
	return errors.Join(err, p.keepTrust(file, trusted))
}

// keepTrust spares the servers that a file already declared. During a turn, a
// person's edit to it would otherwise be taken for the agent's.
func (p *project) keepTrust(file string, servers []config.Plugin) error {
	for _, server := range servers {
		review, err := p.host.trust.Review(p.dir, trust.PluginItem(server))
		if err == nil && !review.Allowed && len(review.Changed) == 1 && realpath.Of(review.Changed[0]) == realpath.Of(file) {
			err = p.host.Accept(review.Fingerprint)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
