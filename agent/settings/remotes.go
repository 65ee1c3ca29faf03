package settings

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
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
	return keyVariable(remote, "TOKEN", func(string) bool { return true })
}

// SaveRemote attaches another server or, with replace, changes the one of that name.
// The address may be a login link, token and all. An empty token keeps the saved
// one, but never for another address.
func SaveRemote(ctx context.Context, home *workspace.Home, name, address, token string, replace bool) error {
	old, err := remote(home, name)
	if err != nil {
		return err
	}
	link, err := url.Parse(address)
	if err != nil || link.Host == "" || link.User != nil || link.Scheme != "http" && link.Scheme != "https" {
		return refusal.Of("url", refusal.Invalid.Errorf("the address must start with https:// or http://, and hold no user name"))
	}
	if inLink, ok := strings.CutPrefix(link.Fragment, "token="); ok && token == "" {
		token = inLink
	}
	link.Fragment, link.RawQuery = "", ""
	remote := config.Remote{Name: name, URL: strings.TrimRight(link.String(), "/"), TokenEnv: old.TokenEnv}
	switch {
	case old.Name != "" && !replace:
		return refusal.Of("name", refusal.Conflict.Errorf("a server %q is attached already; choose another name, or edit that one", name))
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' }):
		return refusal.Of("token", refusal.Invalid.Errorf("the token holds a quote or a hidden character; copy it again"))
	case token != "":
		remote.TokenEnv = tokenVariable(name)
	case old.TokenEnv != "" && remote.URL != strings.TrimRight(old.URL, "/"):
		return refusal.Of("token", refusal.Invalid.Errorf("the saved token is not sent to a new address; give the token again"))
	}
	return keep(ctx, home, kept.About{Why: phrase.New("Changed the attached server %s", name)}, func() error {
		if err := config.PutRemote(home.Path(config.UserFile), remote); err != nil || token == "" {
			return err
		}
		return config.SaveKey(home.Dir, remote.TokenEnv, token)
	})
}

// RemoveRemote detaches a server, and forgets the token that SaveRemote stored.
func RemoveRemote(ctx context.Context, home *workspace.Home, name string) error {
	old, err := remote(home, name)
	if err != nil {
		return err
	}
	// The checksum tells a variable that was made up for this name from one that the user chose.
	ours := strings.HasSuffix(old.TokenEnv, fmt.Sprintf("_%08X_TOKEN", crc32.ChecksumIEEE([]byte(name))))
	return keep(ctx, home, kept.About{Why: phrase.New("Detached the server %s", name)}, func() error {
		if err := config.RemoveRemote(home.Path(config.UserFile), name); err != nil || !ours {
			return err
		}
		return config.SaveKey(home.Dir, old.TokenEnv, "")
	})
}
