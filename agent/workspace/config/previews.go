package config

import (
	"regexp"
	"slices"
	"strings"

	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/providers/phrase"
)

// normalizePreviews takes the domain also as DNS and certificates spell it.
func (s *Serve) normalizePreviews() *bind.Error {
	s.PreviewDomain = strings.TrimPrefix(strings.ToLower(s.PreviewDomain), "*.")
	if s.PreviewDomain != "" && !regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)*$`).MatchString(s.PreviewDomain) {
		return problem(keyPath("serve.preview_domain"), phrase.New(`must be a domain without scheme or port, as in "preview.example.com"`))
	}
	for i, port := range s.PreviewPorts {
		if port < 1 || port > 65535 || port == 80 || port == 443 || slices.Index(s.PreviewPorts, port) < i {
			return problem(keyPath("serve.preview_ports"), phrase.New("cannot have %d; list each port once, and neither 80 nor 443", port))
		}
	}
	return nil
}
