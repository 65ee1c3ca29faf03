package credential

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"reasonix/tools/disk/realpath"
)

// newHome also clears the variables that could lead to the real one.
func newHome(t testing.TB, files map[string]string) string {
	for _, at := range Locations() {
		if variable, ok := strings.CutPrefix(at.Start, "$"); ok {
			t.Setenv(variable, "")
		}
	}
	home := realpath.Of(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for name, content := range files {
		os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o777)
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestCopiesOfSettingsLoseOnlyTheirSecrets(t *testing.T) {
	// What must go stands between « and ».
	samples := map[string]string{
		".npmrc":                    "registry=https://r.example/\n//r.example/:_authToken=«abc»\n; _auth = «old»\n//r.example/:_password=\"«cHc=»\"\nalways-auth=true\n//e.example/:_authToken=${NPM_TOKEN}\n",
		".yarnrc":                   "registry \"https://r.example/\"\n\"//r.example/:_authToken\" \"«abc»\"\n",
		".yarnrc.yml":               "npmRegistries:\n  //r.example:\n    npmAuthIdent: «me:pw»\n    npmAuthToken: «>-\n      abc»\n    npmAlwaysAuth: true\n",
		".bunfig.toml":              "[install]\nregistry = { url = \"https://r.example\", token = \"«abc»\" }\n",
		".config/pip/pip.conf":      "[global]\nindex-url = https://«me:p@ss@»r.example/simple\nextra-index-url =\n    https://«abc@»e.example/\ntimeout = 60\n",
		".condarc":                  "channels:\n  - https://conda.example/t«/ab-12»/own\n",
		".cargo/credentials.toml":   "[registry]\ntoken = \"\"\"«\nabc»\"\"\"\ncredential-provider = \"cargo:token\"\n",
		".gradle/gradle.properties": "org.gradle.jvmargs=-Xmx2g\nsigning.password=«ab\\\n  cd»\nrepoUser=me\nsystemProp.https.proxyPassword: «two words»\n",
		".gradle/init.gradle":       "credentials { username 'me'\n password '«abc»' }\n",
		".m2/settings.xml": "<settings><mirror><url>https://r.example/</url></mirror><server><username>me</username><password>«{abc=}»</password><passphrase>«<![CDATA[x]]>»</passphrase>" +
			"<property><name>Private-Token</name><value>«abc»</value></property></server><sonar.token>«abc»</sonar.token><!-- <password>«old»</password> --></settings>",
		".nuget/NuGet/NuGet.Config": `<configuration><add key="own" value="https://r.example/"/><add key="ClearTextPassword" value="«abc»"/></configuration>`,
		".bundle/config":            "BUNDLE_JOBS: \"4\"\nBUNDLE_GEMS__EXAMPLE__COM: \"«me:pw»\"\n",
		".gitconfig": "[user]\n\tsigningkey = ~/.ssh/id.pub\n[url \"https://«x:abc@»f.example/\"]\n\tinsteadOf = ssh://git@f.example/\n[http]\n\textraHeader = «X-Own: abc»\n" +
			"[credential]\n\thelper = \"!echo password=«abc»\"\n[github]\n\ttoken = «abc»\n",
		".netrc":                   "«machine r.example\n  login me password abc\n»",
		".curlrc":                  "retry = 3\n«user = \"me:pw\"»\n",
		".bashrc":                  "export PATH=$HOME/bin:$PATH\nif true; then export OPENAI_API_KEY='«abc»'; fi\nexport GH_TOKEN=$(gh auth token)\n",
		".config/fish/config.fish": "set -gx EDITOR vim\nset -gx GH_TOKEN «abc»\n",
	}
	for name, saved := range map[string]func(string) string{"plain": strings.Clone, "from Windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }} {
		files := map[string]string{".cargo/config.toml": "[net]\ngit-fetch-with-cli = true\n"}
		for file, sample := range samples {
			files[file] = saved(strings.NewReplacer("«", "", "»", "").Replace(sample))
		}
		home, copies := newHome(t, files), map[string]string{}
		for _, found := range (&Finder{Copies: t.TempDir()}).Find() {
			if file, err := filepath.Rel(home, found.Name); err == nil && filepath.IsLocal(file) {
				text, _ := os.ReadFile(found.Copy)
				copies[filepath.ToSlash(file)] = string(text)
			}
		}
		for file, sample := range samples {
			if want := regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(sample, ""); copies[file] != want {
				t.Errorf("%s, %s:\ngot  %q\nwant %q", file, name, copies[file], want)
			}
		}
		if len(copies) != len(samples) {
			t.Errorf("%d files were replaced, of which %d hold a secret", len(copies), len(samples))
		}
	}
}

func TestAPlaceThatLeadsNowhereSecretIsLeftAlone(t *testing.T) {
	home := newHome(t, map[string]string{".claude/skills/a/SKILL.md": "", ".docker/cli-plugins/x": ""})
	os.Symlink(os.DevNull, filepath.Join(home, ".bash_history"))
	t.Setenv("GNUPGHOME", home)
	for _, found := range new(Finder).Find() {
		if !strings.HasPrefix(found.Name, "/etc/") {
			t.Errorf("%s is hidden", found.Real)
		}
	}
}
