package mirrors

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each host named yes… is a mirror, and none named no….
var files = map[string]string{
	".npmrc":               "; registry=https://no.test\nregistry = https://yes-npm.test/\n@a:registry=http://${SCOPED}:81/x\n//no.test/:_authToken=x\nproxy=http://no.test:8080\ninit-author-url=https://no.test",
	".yarnrc":              "registry \"https://yes-yarn.test\"",
	".yarnrc.yml":          "npmScopes:\n  a:\n    npmRegistryServer: \"https://yes-berry.test\"\n    npmPublishRegistry: https://no.test",
	".config/pip/pip.conf": "[global]\nIndex-URL = https://me:pw@yes-pip.test/simple # not https://no.test\nextra-index-url =\n    https://yes-pip2.test/simple?a=b\n\n    https://yes-pip3.test\nproxy = http://no.test",
	".config/uv/uv.toml":   "extra-index-url = [\n  \"https://yes-uv2.test\",\n]\n[[index]]\nurl = \"https://yes-uv.test/simple\"\npublish-url = \"https://no.test\"",
	".config/go/env":       "GOPROXY=https://yes-go.test|https://yes-go2.test,direct\nGOFLAGS=https://no.test",
	".cargo/config.toml":   "[source.m]\nregistry = 'sparse+https://yes-cargo.test/index/'\n[http]\nproxy = 'http://no.test'",
	".condarc":             "channels:\n- https://yes-conda.test/main\ncustom_channels:\n  conda-forge: https://yes-conda2.test\nproxy_servers:\n  http: http://no.test",
	".m2/settings.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="http://no.test/SETTINGS"><mirrors><!-- <mirror><url>https://no.test</url></mirror> -->
		<mirror><url> https://yes-maven.test/m </url></mirror></mirrors><profiles><profile><repositories><repository><url>${env.REPOSITORY}</url></repository></repositories></profile></profiles></settings>`,
	".gradle/init.d/a.gradle": "// see https://no.test\n/* https://no.test */ repositories { maven { url 'https://yes-gradle.test/m' } }",
}

func find(t *testing.T, save func(string) string, writable func(string) bool) (hosts []string) {
	home := t.TempDir()
	for _, name := range []string{"XDG_CONFIG_HOME", "CARGO_HOME", "GRADLE_USER_HOME"} {
		t.Setenv(name, "")
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "SCOPED": "yes-scoped.test", "REPOSITORY": "https://yes-maven2.test",
		"npm_config_registry": "https://yes-env.test", "UV_INDEX": "name=https://yes-env2.test", "WEBHOOK": "https://no.test",
	} {
		t.Setenv(name, value)
	}
	for name, text := range files {
		os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700)
		os.WriteFile(filepath.Join(home, name), []byte(save(text)), 0o600)
	}
	for _, mirror := range Find(writable) {
		if strings.HasSuffix(mirror.Host, ".test") {
			hosts = append(hosts, strings.NewReplacer("yes-", "", ".test", "", ":443", "").Replace(mirror.String()))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

func TestMirrorsAreFoundHoweverTheFileWasSaved(t *testing.T) {
	const want = "berry cargo conda conda2 env env2 go go2 gradle maven maven2 npm pip pip2 pip3 scoped:81 uv uv2 yarn"
	for name, save := range map[string]func(string) string{
		"clean":        strings.Clone,
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n\r\n") },
	} {
		if got := strings.Join(find(t, save, func(string) bool { return false }), " "); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAFileThatCanBeWrittenNamesNoMirror(t *testing.T) {
	if got := strings.Join(find(t, strings.Clone, func(string) bool { return true }), " "); got != "env env2" {
		t.Errorf("got %s", got)
	}
}
