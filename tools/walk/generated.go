package walk

import (
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// holdsDependencies knows some folders by name alone. Those whose names are also
// ordinary words count only with a sign of the package manager that makes them.
func holdsDependencies(path string, beside func(name string) bool) bool {
	switch filepath.Base(path) {
	case "node_modules", "bower_components", ".pnpm-store", "site-packages", "__pycache__", ".venv",
		".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle", ".terraform", ".dart_tool":
		return true
	case "vendor":
		return slices.ContainsFunc([]string{".git", "go.mod", "composer.json", "Gemfile", "Cargo.toml", "package.json"}, beside)
	case "target":
		return beside("Cargo.toml") || beside("pom.xml")
	case "Pods":
		return beside("Podfile")
	case "venv", "env":
		return disk.Exists(filepath.Join(path, "pyvenv.cfg"))
	}
	return false
}

// Generated reports whether the folder at path holds only what a tool can make again:
// dependencies, or the products of a build. Top is as in Options.
func Generated(top, path string) bool {
	switch name := filepath.Base(path); name {
	// People commit these, and keep their own files under such names.
	case "vendor", "Pods", "deps", "build", "_build", ".build", "dist", "out", "target", "obj", "coverage", "htmlcov", "DerivedData",
		".next", ".nuxt", ".output", ".svelte-kit", ".angular", ".turbo", ".parcel-cache", ".cache", ".zig-cache", "zig-out", ".stack-work",
		"dist-newstyle", ".yarn":
		return Ignores(top, path, true)
	case "bin":
		return disk.Exists(filepath.Join(path, "Debug")) || disk.Exists(filepath.Join(path, "Release"))
	default:
		if strings.HasPrefix(name, "cmake-build-") || strings.HasPrefix(name, "build-") {
			return Ignores(top, path, true)
		}
	}
	return HoldsDependencies(path)
}

// HoldsDependencies reports whether the folder at path is one that a package manager fills.
func HoldsDependencies(path string) bool {
	return holdsDependencies(path, func(name string) bool { return disk.Exists(filepath.Join(filepath.Dir(path), name)) })
}
