package config

import (
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
)

// Error is a setting that cannot be used, with its file and line.
type Error = source.Error

func keyPath(key string) tomldoc.Path { return strings.Split(key, ".") }

func problem(path tomldoc.Path, what phrase.Phrase) *bind.Error {
	return &bind.Error{Path: path, Problem: what}
}
