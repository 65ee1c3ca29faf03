package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/secret"
)

// inheritance is this process's environment, less the named variables and the secrets.
func (l *layout) inheritance(without []string) []string {
	secrets := l.of.Secrets
	named := func(name string) bool {
		return slices.Contains(secrets.PassEnv, name) && !slices.Contains(serviceEnv, name)
	}
	all := Environ(slices.DeleteFunc(slices.Clone(without), named))
	if l.of.Unconfined || secrets.Credentials == nil {
		return all
	}
	masker := secrets.Masker
	if masker == nil {
		masker = secret.New(nil) // for its rules alone
	}
	kept := masker.Withhold(all, secrets.PassEnv)
	if len(kept) == len(all) {
		return kept
	}
	// Yarn and pnpm stop at settings that refer to a variable which is not set.
	var settings string
	home, _ := os.UserHomeDir()
	for _, dir := range []string{l.workspace, home} {
		settings += readSmall(filepath.Join(dir, ".npmrc")) + readSmall(filepath.Join(dir, ".yarnrc.yml"))
	}
	for _, entry := range all {
		if name, _, _ := strings.Cut(entry, "="); strings.Contains(settings, "${"+name+"}") {
			kept = slices.Insert(kept, 0, name+"=")
		}
	}
	return kept
}
