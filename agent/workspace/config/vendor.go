package config

import (
	"slices"

	"reasonix/providers"
)

// Vendor is a ready-made provider, offered at first run.
type Vendor struct {
	// Label is the name to show.
	Label string
	// KeyURL is where a person gets a key. It is empty for a local server.
	KeyURL string
	// Provider has no Models when only the person knows what is installed.
	Provider Provider
}

// Vendors lists the ready-made providers, the default first.
func Vendors() []Vendor {
	return []Vendor{
		{"DeepSeek", "https://platform.deepseek.com/api_keys", Provider{
			Name: "deepseek", Kind: "openai", BaseURL: "https://api.deepseek.com", APIKeyEnv: "DEEPSEEK_API_KEY",
			Models: []string{"deepseek-v4-flash", "deepseek-v4-pro"}, ContextWindow: new(1_000_000),
		}},
		{"OpenAI", "https://platform.openai.com/api-keys", Provider{
			Name: "openai", Kind: "responses", BaseURL: "https://api.openai.com/v1", APIKeyEnv: "OPENAI_API_KEY",
			Models: []string{"gpt-5.6-terra", "gpt-5.6-sol", "gpt-5.6-luna"}, ContextWindow: new(272_000), Vision: true,
		}},
		{"Anthropic", "https://platform.claude.com/settings/keys", Provider{
			Name: "anthropic", Kind: "anthropic", BaseURL: "https://api.anthropic.com", APIKeyEnv: "ANTHROPIC_API_KEY",
			Models: []string{"claude-sonnet-5-5", "claude-opus-5-5"}, ContextWindow: new(1_000_000), Vision: true,
		}},
		{"OpenRouter", "https://openrouter.ai/settings/keys", Provider{
			Name: "openrouter", Kind: "openai", BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "OPENROUTER_API_KEY",
			Models: []string{"deepseek/deepseek-v4-flash", "deepseek/deepseek-v4-pro"},
		}},
		{"Ollama", "", Provider{
			Name: "ollama", Kind: "openai", BaseURL: "http://127.0.0.1:11434/v1", ContextWindow: new(32_768), Price: &Price{},
		}},
		// The llama.cpp server answers with its loaded model, whatever the name.
		{"llama.cpp", "", Provider{
			Name: "llamacpp", Kind: "openai", BaseURL: "http://127.0.0.1:8080/v1", Models: []string{"local"}, Price: &Price{},
		}},
	}
}

// Settle completes a new provider once its default model is chosen. The window is
// the one that its server lists for that model, or for its only one.
func (p *Provider) Settle(listed []providers.Model) {
	if !slices.Contains(p.Models, p.Default) {
		p.Models = append(p.Models, p.Default)
	}
	for _, model := range listed {
		if p.ContextWindow == nil && model.Window > 0 && (model.ID == p.Default || len(listed) == 1) {
			p.ContextWindow = &model.Window
		}
	}
}
