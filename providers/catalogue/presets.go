package catalogue

import (
	_ "embed"
	"encoding/json"
	"slices"
	"sync"
)

// Preset is a ready-made provider.
type Preset struct {
	Label, Name, Kind, BaseURL string
	// KeyEnv is the key's usual variable, and KeyURL where a person gets one. A local
	// server has neither, and is free.
	KeyEnv, KeyURL string
	// Models has the default first, or is empty when only the person knows what is installed.
	Models []string
	// Window is zero unless the catalogue and the server both leave it unsaid.
	Window int
}

//go:embed data/offered.json
var offeredJSON []byte

// offered holds, by vendor, the newest model of each family that a preset offers.
var offered = sync.OnceValue(func() (byVendor map[string][]string) {
	json.Unmarshal(offeredJSON, &byVendor) // the tests decode it
	return byVendor
})

// Presets lists the ready-made providers, the default first.
func Presets() []Preset {
	hosted := func(label, name, kind, address, keyEnv, keyURL string) Preset {
		return Preset{Label: label, Name: name, Kind: kind, BaseURL: address, KeyEnv: keyEnv, KeyURL: keyURL, Models: slices.Clone(offered()[name])}
	}
	return []Preset{
		hosted("DeepSeek", DeepSeek, "openai", "https://api.deepseek.com", "DEEPSEEK_API_KEY", "https://platform.deepseek.com/api_keys"),
		hosted("OpenAI", "openai", "responses", "https://api.openai.com/v1", "OPENAI_API_KEY", "https://platform.openai.com/api-keys"),
		hosted("Anthropic", "anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "https://platform.claude.com/settings/keys"),
		hosted("OpenRouter", OpenRouter, "openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "https://openrouter.ai/settings/keys"),
		{Label: "Ollama", Name: "ollama", Kind: "openai", BaseURL: "http://127.0.0.1:11434/v1", Window: 32_768},
		// The llama.cpp server answers with its loaded model, whatever the name.
		{Label: "llama.cpp", Name: "llamacpp", Kind: "openai", BaseURL: "http://127.0.0.1:8080/v1", Models: []string{"local"}},
	}
}
