package config

import (
	"maps"
	"os"
	"strings"

	"reasonix/agent/workspace/config/internal/source"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
)

// readEnv reads a .env file, skipping the lines that make no sense. The
// parser's own errors are not shown because they quote the file.
func (l *loader) readEnv(path string) map[string]string {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return nil // Python's virtual environments are often called .env
	}
	text, err := source.ReadText(path, source.MaxSize)
	if err != nil {
		l.warn(phrase.Of(err))
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	if values, err := variable.Parse(text); err == nil {
		return values
	}
	values := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		one, err := variable.Parse(line)
		if err != nil {
			l.warn(phrase.Of(source.At(path, i+1, phrase.New("skipped; write it as NAME=value"))))
		}
		maps.Copy(values, one)
	}
	return values
}
