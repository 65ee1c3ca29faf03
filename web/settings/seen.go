package settings

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"reasonix/agent/settings"
	"reasonix/agent/workspace/config"
)

// A form sends back the version that it showed, so that saving it cannot undo what was
// changed meanwhile, by hand or in another tab.

// ServerVersion sums up what a server's form shows, which holds no secret.
func ServerVersion(s config.Plugin) string {
	return sumUp(s.Type, s.Command, s.Args, s.Env, s.URL, s.Headers)
}

// ProviderVersion sums up what a provider's form shows.
func ProviderVersion(p settings.Provider) string {
	return sumUp(p.Kind, p.BaseURL, p.Models, p.KeyVariable, p.ContextWindow, p.Vision, p.Price)
}

func sumUp(fields ...any) string {
	text, _ := json.Marshal(fields) // they are plain values
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
