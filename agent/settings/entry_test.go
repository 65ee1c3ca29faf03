package settings

import (
	"testing"

	"reasonix/agent/workspace/config"
)

func TestAKeyIsTakenOutOfWhatWasPasted(t *testing.T) {
	for pasted, want := range map[string]string{
		"sk-1": "sk-1", "": "", "\ufeff sk-1\r\n": "sk-1", `"sk-1"`: "sk-1", "“sk-1”": "sk-1",
		`DEEPSEEK_API_KEY="sk-1"`: "sk-1", "export HF_TOKEN='sk-1';": "sk-1", `$env:MY_KEY = "sk-1"`: "sk-1",
		"Authorization: Bearer sk-1": "sk-1", "bearer sk-1": "sk-1", "x-api-key: sk-1": "sk-1",
		"bW9ua2V5key==": "bW9ua2V5key==", "KEY=abc=": "abc=", "id.part:rest": "id.part:rest",
		`"apiKey": "sk-1",`: "sk-1", `api_key = "sk-1" # mine`: "sk-1", "`sk-1`": "sk-1", "API Key: sk-1": "sk-1", "API Key：sk-1": "sk-1", "密钥：sk-1": "sk-1",
		`-H "Authorization: Bearer sk-1" \`: "sk-1", `setx MY_KEY "sk-1"`: "sk-1", "set -gx MY_KEY sk-1": "sk-1", `set "MY_KEY=sk-1"`: "sk-1",
		"$ export MY_KEY=sk-1": "sk-1", "- MY_KEY=sk-1": "sk-1", "\u3000sk-1\u200e": "sk-1", "sk-a#b": "sk-a#b",
	} {
		if got := bareKey(pasted); got != want {
			t.Errorf("%q gives %q, want %q", pasted, got, want)
		}
	}
}

func TestWhatCannotBeAKeyIsRefused(t *testing.T) {
	for pasted, refused := range map[string]bool{
		"sk-1": false, "": false, "ollama": false, "EMPTY": false, "a.b.c": false,
		"sk-12ab*****34cd": true, "sk-...34cd": true, "$DEEPSEEK_API_KEY": true, "DEEPSEEK_API_KEY=": true, `DEEPSEEK_API_KEY=""`: true, "A_KEY=1\nB_KEY=2": true,
	} {
		if err := checkKey(bareKey(pasted)); (err != nil) != refused {
			t.Errorf("%q: %v", pasted, err)
		}
	}
}

func TestANewProviderGetsAPlainName(t *testing.T) {
	user := &config.Config{}
	user.Providers = []config.Provider{{Name: "Local", BaseURL: "http://localhost:1/v1"}}
	for address, want := range map[string]string{
		"http://localhost:1/v1": "Local", "http://127.0.0.1:36859": "local-2", "http://[::1]:8000": "local-2", "http://203.0.113.9": "server",
		"https://api.groq.com/openai/v1": "groq", "https://llm.acme.co.uk": "acme", "http://gpu:8000": "gpu", "https://eu.api.openai.com": "openai-2",
	} {
		if got := ProviderAt(user, address).Name; got != want {
			t.Errorf("%s is named %q, want %q", address, got, want)
		}
	}
}
