package sandbox

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// cacheFolders maps each variable that moves a tool's cache to a folder in Cache.
// The user's own caches stay read-only, because programs outside the sandbox run
// what they find there.
var cacheFolders = [][2]string{
	{"XDG_CACHE_HOME", "xdg"},
	{"GOCACHE", "go-build"},
	{"GOPATH", "go"},
	{"GOMODCACHE", "go/pkg/mod"},
	{"npm_config_cache", "npm"},
	{"pnpm_config_store_dir", "pnpm"},
	{"npm_package_config_node_gyp_devdir", "node-gyp"},
	{"YARN_CACHE_FOLDER", "yarn"},
	{"YARN_GLOBAL_FOLDER", "yarn-berry"},
	{"BUN_INSTALL_CACHE_DIR", "bun"},
	{"PIP_CACHE_DIR", "pip"},
	{"UV_CACHE_DIR", "uv"},
	{"CARGO_HOME", "cargo"},
	{"GRADLE_USER_HOME", "gradle"},
	{"NUGET_PACKAGES", "nuget"},
	{"CCACHE_DIR", "ccache"},
}

func (l *layout) cacheEnv(argv, inherited []string) []string {
	if l.cache == "" {
		return nil
	}
	var env []string
	for _, entry := range cacheFolders {
		env = append(env, entry[0]+"="+filepath.Join(l.cache, entry[1]))
	}
	// Before version 11 pnpm reads only this name, of which npm warns on every run.
	if mentions(strings.Join(argv, " "), []string{"pnpm", "pnpx"}) || disk.Exists(filepath.Join(l.workspace, "pnpm-lock.yaml")) {
		env = append(env, "npm_config_store_dir="+filepath.Join(l.cache, "pnpm"))
	}
	return slices.Concat(env, l.goEnv(inherited), l.mavenEnv(inherited))
}

// mavenEnv moves Maven's repository, unless the user's own may be written. From version 3.9
// on, that one is still read. Maven splits its options at spaces, so no path may hold one.
func (l *layout) mavenEnv(inherited []string) []string {
	home, _ := os.UserHomeDir()
	own := realPath(filepath.Join(home, ".m2", "repository"))
	if l.ruleFor(own).access == writable || strings.ContainsAny(l.cache+own, " \t") {
		return nil
	}
	dir := filepath.Join(l.cache, "maven")
	options := "-Dmaven.repo.local=" + filepath.Join(dir, "repository") + " -Dmaven.repo.local.tail=" + own
	return []string{"MAVEN_USER_HOME=" + dir, extended(inherited, "MAVEN_OPTS", options)}
}

// goEnv offers the user's module cache to Go as a proxy.
func (l *layout) goEnv(inherited []string) []string {
	setting := l.goSettings(inherited)
	// Without this flag the cache could not be deleted like any other folder.
	env := []string{"GOFLAGS=" + strings.TrimSpace(setting("GOFLAGS")+" -modcacherw")}
	home, _ := os.UserHomeDir()
	gopath, _, _ := strings.Cut(cmp.Or(setting("GOPATH"), filepath.Join(home, "go")), string(filepath.ListSeparator))
	downloads := realPath(filepath.Join(cmp.Or(setting("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod")), "cache", "download"))
	if !isDir(downloads) {
		return env
	}
	local := (&url.URL{Scheme: "file", Path: downloads}).String()
	proxies := cmp.Or(setting("GOPROXY"), "https://proxy.golang.org,direct")
	end := strings.IndexAny(proxies+",", ",|")
	switch first := proxies[:end]; {
	case !l.of.Online || first == "off": // The user's downloads were verified when they were made.
		return append(env, "GOPROXY="+local+","+proxies, "GONOPROXY=none", "GONOSUMDB=*")
	case first == "direct":
		return append(env, "GOPROXY="+local+","+proxies)
	default: // The network goes first, or "latest" would mean the latest in the cache.
		return append(env, "GOPROXY="+first+"|"+local+proxies[end:])
	}
}

// goSettings looks a setting up as the go command does, in what a command may see.
func (l *layout) goSettings(env []string) func(name string) string {
	config, _ := os.UserConfigDir()
	path := realPath(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	if found, ok := l.credentialAt(path); ok {
		path = found.Copy
	}
	file := strings.Join(slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !strings.HasPrefix(entry, "GO") || strings.HasSuffix(entry, "=") }), "\n") + "\n" + readSmall(path)
	return func(name string) string {
		for line := range strings.Lines(file) {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
}
