// Package mirrors finds the hosts that the user's own package managers are set to
// download from, in their environment and in the settings files of their home.
package mirrors

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reasonix/tools/disk/document"
	"reasonix/tools/egress"
)

// variables matches the names, in upper case, of those that hold a mirror.
const variables = `^(GOPROXY|GOSUMDB|NPM_CONFIG_(.*REGISTRY|DISTURL|.*_MIRROR)|YARN_(NPM_)?REGISTRY(_SERVER)?|(COREPACK_NPM|BUN_CONFIG|PNPM_CONFIG)_REGISTRY|` +
	`(PIP|UV)_(.*INDEX(_URL)?|FIND_LINKS|.*_MIRROR)|CARGO_REGISTRIES_.*_INDEX|RUSTUP_(DIST_SERVER|UPDATE_ROOT)|MVNW_REPOURL|(CONDA|MAMBA)_.*CHANNEL.*)$`

var (
	isVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(variables) })
	addresses  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)https?://[^\s"'<>,|;)}]+`) })
	// settingName matches the start of a line in INI, TOML, YAML and Java properties.
	settingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([^\s=]+?)\s*(=|:\s|:$)`) })
)

// source is a kind of settings file.
type source struct {
	// files may have wildcards, and start with ~ or a variable.
	files []string
	// values returns the texts of a file in which each URL is a mirror.
	values func(text string) []string
}

func sources() []source {
	return []source{
		{[]string{"$NPM_CONFIG_USERCONFIG", "$npm_config_userconfig", "~/.npmrc", "$XDG_CONFIG_HOME/pnpm/rc", "/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", "~/.yarnrc.yml", "~/.bunfig.toml"},
			settings("registry", "disturl", "mirror")},
		{[]string{"~/.yarnrc"}, func(text string) []string { return settings("registry")(strings.ReplaceAll(text, ` "`, `="`)) }},
		{[]string{"$PIP_CONFIG_FILE", "$XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf", "~/Library/Application Support/pip/pip.conf", "/etc/pip.conf", "/etc/xdg/pip/pip.conf"},
			settings("index", "links")},
		{[]string{"$UV_CONFIG_FILE", "$XDG_CONFIG_HOME/uv/uv.toml", "/etc/uv/uv.toml"}, settings("index", "url", "links", "mirror")},
		{[]string{"$GOENV", "$XDG_CONFIG_HOME/go/env", "~/Library/Application Support/go/env"}, settings("goproxy", "gosumdb")},
		{[]string{"$CARGO_HOME/config.toml", "$CARGO_HOME/config"}, settings("registry", "index")},
		{[]string{"$CONDARC", "$MAMBARC", "~/.condarc", "~/.mambarc", "~/.conda/.condarc", "$XDG_CONFIG_HOME/conda/.condarc", "/etc/conda/.condarc"}, settings("channel")},
		{[]string{"~/.m2/settings.xml", "$MAVEN_HOME/conf/settings.xml", "/etc/maven/settings.xml"}, mavenRepositories},
		{[]string{"$GRADLE_USER_HOME/init.gradle*", "$GRADLE_USER_HOME/init.d/*"}, code},
		{[]string{"$GRADLE_USER_HOME/gradle.properties"}, settings("repo", "mirror")},
	}
}

// Find lists the user's mirrors. It passes over each file for which writable reports
// true, since whoever can write one could name any host.
func Find(writable func(path string) bool) (list egress.List) {
	var values []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); isVariable().MatchString(strings.ToUpper(name)) {
			values = append(values, value)
		}
	}
	for _, s := range sources() {
		for _, pattern := range s.files {
			paths, _ := filepath.Glob(expand(pattern))
			for _, path := range slices.DeleteFunc(paths, writable) {
				text, _ := document.Opener(nil).Read(path)
				values = append(values, s.values(text)...)
			}
		}
	}
	for _, address := range addresses().FindAllString(os.ExpandEnv(strings.Join(values, " ")), -1) {
		if mirror, err := egress.Parse(strings.TrimRight(address, "]"), 0); err == nil {
			list = append(list, mirror)
		}
	}
	return list
}

// expand returns an absolute path, or "".
func expand(pattern string) string {
	home, _ := os.UserHomeDir()
	usual := map[string]string{"$XDG_CONFIG_HOME": ".config", "$CARGO_HOME": ".cargo", "$GRADLE_USER_HOME": ".gradle", "~": "."}
	start, rest, _ := strings.Cut(pattern, "/")
	if start == "" {
		return pattern
	}
	dir := os.Getenv(start[1:])
	if usual[start] != "" {
		dir = cmp.Or(dir, filepath.Join(home, usual[start]))
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, rest)
}

// settings picks the settings whose names have one of the words, with the lines that
// carry them on: the items of a list, or whatever is indented deeper.
func settings(words ...string) func(text string) []string {
	return func(text string) (values []string) {
		wanted, depth := false, 0
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(" "+strings.TrimRight(line, "\r\n"), " #")
			content := strings.TrimLeft(line, " \t")
			if content == "" || content[0] == ';' || content[0] == '#' {
				continue
			}
			indent := len(line) - len(content)
			if name := settingName().FindStringSubmatch(content); name != nil && !strings.Contains(name[1], "://") && !(wanted && indent > depth) {
				key := strings.ToLower(name[1])
				wanted, depth = !strings.Contains(key, "publish") && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) }), indent
			}
			if wanted {
				values = append(values, content)
			}
		}
		return values
	}
}

func mavenRepositories(text string) []string {
	var found struct {
		Mirrors      []string `xml:"mirrors>mirror>url"`
		Repositories []string `xml:"profiles>profile>repositories>repository>url"`
		Plugins      []string `xml:"profiles>profile>pluginRepositories>pluginRepository>url"`
	}
	// The text is UTF-8 by now, whatever its first line says.
	if _, body, declared := strings.Cut(text, "?>"); declared {
		text = body
	}
	xml.Unmarshal([]byte(strings.ReplaceAll(text, "${env.", "${")), &found) // Maven refuses a broken file itself
	return slices.Concat(found.Mirrors, found.Repositories, found.Plugins)
}

var comments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|\s)(//.*|/\*(?s:.*?)\*/)`) })

// code is a Gradle script without its comments.
func code(text string) []string { return []string{comments().ReplaceAllString(text, " ")} }
