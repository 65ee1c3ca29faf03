package turn

import (
	"os"
	"path/filepath"
	"testing"

	"reasonix/agent/workspace/config"
)

func TestDeepSeekSearchesOnlyWithAKeyThatIsForDeepSeek(t *testing.T) {
	t.Setenv("DEEPSEEK_API_KEY", "")
	provider := func(address, variable string) string {
		return "[[providers]]\nname = 'p'\nmodel = 'm'\nbase_url = '" + address + "'\napi_key_env = '" + variable + "'\n"
	}
	for _, c := range []struct{ settings, keys, want string }{
		{"", "", "mojeek "},
		{"", "DEEPSEEK_API_KEY=k", "deepseek k"},
		{provider("https://api.deepseek.com/anthropic", "MINE"), "MINE=k", "deepseek k"},
		{provider("https://other.invalid", "MINE"), "MINE=x\nDEEPSEEK_API_KEY=k", "deepseek k"},
		{provider("https://gateway.invalid", "DEEPSEEK_API_KEY"), "DEEPSEEK_API_KEY=k", "mojeek "},
		{"tools.web_search.engine = 'mojeek'", "DEEPSEEK_API_KEY=k", "mojeek "},
		{"tools.web_search.endpoint = 'http://mirror.invalid'", "DEEPSEEK_API_KEY=k", "mojeek "},
		{"tools.web_search = {engine = 'deepseek', endpoint = 'http://mirror.invalid'}", "DEEPSEEK_API_KEY=k", "deepseek "},
	} {
		home := t.TempDir()
		os.WriteFile(filepath.Join(home, config.UserFile), []byte(c.settings), 0o600)
		os.WriteFile(filepath.Join(home, config.EnvFile), []byte(c.keys), 0o600)
		cfg, err := config.Load(config.Options{Home: home})
		if err != nil {
			t.Fatal(err)
		}
		if o := cfg.Web().Choose(deepSeekKey(cfg)); o.Engine+" "+o.Key != c.want {
			t.Errorf("%+v: got %s with %q", c, o.Engine, o.Key)
		}
	}
}
