package settings

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"reasonix/agent/workspace/config"
)

// keyVariable makes up the name of a variable: MY_GATEWAY_API_KEY for "my-gateway". Since
// "My gateway" and "my-gateway 国际" come to the same, one that is taken gets a checksum.
func keyVariable(name, suffix string, taken func(variable string) bool) string {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	plain := strings.Join(append(words, suffix), "_")
	if len(words) == 0 || plain[0] <= '9' {
		words = append([]string{"P"}, words...)
	} else if !taken(plain) {
		return plain
	}
	return fmt.Sprintf("%s_%08X_%s", strings.Join(words, "_"), crc32.ChecksumIEEE([]byte(name)), suffix)
}

// placeKey returns the variable in which a provider's new key overwrites no other's.
func placeKey(c *config.Config, p config.Provider, key string) string {
	own := slices.IndexFunc(c.Providers, func(old config.Provider) bool { return old.Name == p.Name })
	if own >= 0 && c.Providers[own].APIKeyEnv != "" && cmp.Or(p.APIKeyEnv, c.Providers[own].APIKeyEnv) == c.Providers[own].APIKeyEnv {
		return c.Providers[own].APIKeyEnv
	}
	another := func(variable string) bool {
		return slices.ContainsFunc(c.Providers, func(other config.Provider) bool { return other.Name != p.Name && other.APIKeyEnv == variable })
	}
	if stored := c.Key(p.APIKeyEnv); p.APIKeyEnv != "" && (stored == "" || stored == key || !another(p.APIKeyEnv)) {
		return p.APIKeyEnv
	}
	// A key that no provider here names may be a project's.
	return keyVariable(p.Name, "API_KEY", func(variable string) bool { return another(variable) || cmp.Or(c.Key(variable), key) != key })
}
