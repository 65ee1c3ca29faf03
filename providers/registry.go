package providers

import (
	"maps"
	"slices"
	"strings"

	"reasonix/providers/phrase"
)

// Factory builds a provider of one kind. It does no I/O.
type Factory func(cfg Config) (Provider, error)

var factories = map[string]Factory{}

// Register adds a kind of provider. Call it from init.
func Register(kind string, f Factory) { factories[kind] = f }

// Kinds lists the registered kinds in order.
func Kinds() []string { return slices.Sorted(maps.Keys(factories)) }

// New builds a provider of a registered kind.
func New(kind string, cfg Config) (Provider, error) {
	f, ok := factories[kind]
	if !ok {
		return nil, phrase.Errorf("provider %q has the unknown kind %q; use one of %s", cfg.Name, kind, strings.Join(Kinds(), ", "))
	}
	return f(cfg)
}
