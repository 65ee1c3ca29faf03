package settings

import (
	"fmt"
	"hash/crc32"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
)

func remote(home *workspace.Home, name string) (config.Remote, error) {
	cfg, err := home.Config()
	if err != nil {
		return config.Remote{}, err
	}
	if i := slices.IndexFunc(cfg.Remotes, func(r config.Remote) bool { return r.Name == name }); i >= 0 {
		return cfg.Remotes[i], nil
	}
	return config.Remote{}, nil
}

// tokenVariable is one that no other server's name leads to.
func tokenVariable(remote string) string {
	return fmt.Sprintf("%s_%08X_TOKEN", strings.TrimSuffix(keyVariable(remote), "_API_KEY"), crc32.ChecksumIEEE([]byte(remote)))
}

// SaveRemote attaches another server or, with replace, changes the one of that name.
// The address may be a login link, token and all. An empty token keeps the saved
// one, but never for another address.
func SaveRemote(home *workspace.Home, name, address, token string, replace bool) error {
	old, err := remote(home, name)
	if err != nil {
		return err
	}
	link, err := url.Parse(address)
	if err != nil || link.Host == "" || link.User != nil || link.Scheme != "http" && link.Scheme != "https" {
		return refusal.Invalid.Errorf("the address must start with https:// or http://, and hold no user name")
	}
	if inLink, ok := strings.CutPrefix(link.Fragment, "token="); ok && token == "" {
		token = inLink
	}
	link.Fragment, link.RawQuery = "", ""
	remote := config.Remote{Name: name, URL: strings.TrimRight(link.String(), "/"), TokenEnv: old.TokenEnv}
	switch {
	case old.Name != "" && !replace:
		return refusal.Conflict.Errorf("a server %q is attached already; choose another name, or edit that one", name)
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' }):
		return refusal.Invalid.Errorf("the token holds a quote or a hidden character; copy it again")
	case token != "":
		remote.TokenEnv = tokenVariable(name)
	case old.TokenEnv != "" && remote.URL != strings.TrimRight(old.URL, "/"):
		return refusal.Invalid.Errorf("the saved token is not sent to a new address; give the token again")
	}
	if err = config.PutRemote(home.Path(config.UserFile), remote); err == nil && token != "" {
		err = config.SaveKey(home.Dir, remote.TokenEnv, token)
	}
	return err
}

// RemoveRemote detaches a server, and forgets the token that SaveRemote stored.
func RemoveRemote(home *workspace.Home, name string) error {
	old, err := remote(home, name)
	if err != nil {
		return err
	}
	if err = config.RemoveRemote(home.Path(config.UserFile), name); err == nil && old.TokenEnv == tokenVariable(name) {
		err = config.SaveKey(home.Dir, old.TokenEnv, "")
	}
	return err
}
