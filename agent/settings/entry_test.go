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
	} {
		if got := bareKey(pasted); got != want {
			t.Errorf("%q gives %q, want %q", pasted, got, want)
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
