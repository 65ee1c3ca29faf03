package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"reasonix/tools/disk"
)

const (
	cacheVersion = 1
	// cacheLife is how long the catalog of a server that is no longer used stays.
	cacheLife = 60 * 24 * time.Hour
)

type cacheFile struct {
	Version int `json:"version"`
	catalog
}

// cachePath is named for everything that decides which server answers. Only the
// hash is stored, because a declaration holds secrets.
func (s *supervisor) cachePath() string {
	identity := fmt.Sprintf("%q %q %q %q %q %q %q %q", s.Name, s.Type, s.Command, s.Args, s.Env, s.URL, s.Headers, s.HeadersHelper)
	if s.Type == overStdio {
		identity += s.options.Workspace + s.Dir
	}
	if s.Confined != "" {
		identity += " confined" // It must not choose what the user's own server of that name is taken to offer.
	}
	if len(s.EnabledTools)+len(s.DisabledTools) > 0 {
		identity += fmt.Sprintf("%q %q", s.EnabledTools, s.DisabledTools)
	}
	return filepath.Join(s.options.Home, "mcp", "catalogs", digest(identity)+".json")
}

// readCache treats a missing or damaged file as no cache.
func (s *supervisor) readCache() (catalog, bool) {
	var file cacheFile
	data, err := os.ReadFile(s.cachePath())
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != cacheVersion {
		return catalog{}, false
	}
	return file.catalog, true
}

// writeCache reports trouble in the server's log only: without a cache, the next
// start is merely slower.
func (s *supervisor) writeCache(c catalog) {
	if err := storeCatalog(s.cachePath(), c); err != nil {
		fmt.Fprintf(&s.stderr, "reasonix: the catalog was not cached: %v\n", err)
	}
}

func storeCatalog(path string, c catalog) error {
	data, err := json.Marshal(cacheFile{cacheVersion, c})
	if err != nil {
		return err
	}
	old, _ := os.ReadFile(path)
	if bytes.Equal(old, data) {
		return os.Chtimes(path, time.Time{}, time.Now())
	}
	var header struct{ Version int }
	if json.Unmarshal(old, &header) == nil && header.Version > cacheVersion {
		return fmt.Errorf("%s has format %d, from a newer Reasonix", path, header.Version)
	}
	prune(filepath.Dir(path))
	return disk.Replace(path, data, 0o600)
}

func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
