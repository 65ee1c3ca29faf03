package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"reasonix/tools/piped"
)

// source is a way to get a file's errors. A later one is surer.
type source int

const (
	// pushed errors come when the server likes, marked with the version that they are for.
	pushed source = iota
	pulled
	// relayed errors come from tsserver, since its wrapper pushes in parts and never says which is the last.
	relayed
)

const relayCommand = "typescript.tsserverRequest"

// offers is what a server says that it can do.
type offers struct {
	DiagnosticProvider     json.RawMessage
	ExecuteCommandProvider struct{ Commands []string }
}

func (o offers) source() source {
	switch {
	case slices.Contains(o.ExecuteCommandProvider.Commands, relayCommand):
		return relayed
	case len(o.DiagnosticProvider) > 0 && o.DiagnosticProvider[0] == '{':
		return pulled
	}
	return pushed
}

type publication struct {
	URI         uri
	Version     int
	Diagnostics []diagnostic
}

func (s *server) hear(p publication) {
	s.change(func() {
		if _, open := s.published[p.URI.path()]; open && p.Version > 0 {
			s.published[p.URI.path()] = &p
		}
	})
}

// errorsIn shows the server some texts, and returns by path the errors of those that are asked for.
// A file that it will not check, such as one for another system, has no entry.
func (s *server) errorsIn(ctx context.Context, texts map[string]string, asked []string) (map[string][]problem, error) {
	if err := s.show(ctx, texts); err != nil {
		return nil, err
	}
	found := map[string][]problem{}
	for _, path := range asked {
		diagnostics, err := s.diagnose(ctx, path)
		if fatal(err) {
			return nil, err
		} else if err != nil {
			continue
		}
		found[path] = nil
		lines := strings.Split(texts[path], "\n")
		slices.SortStableFunc(diagnostics, func(a, b diagnostic) int { return a.Range.Start.Line - b.Range.Start.Line })
		for _, d := range diagnostics {
			if d.Severity == severityError {
				found[path] = append(found[path], problem{line: d.Range.Start.Line + 1, message: d.Message, code: lineOf(lines, d.Range.Start.Line)})
			}
		}
	}
	return found, nil
}

const severityError = 1

func lineOf(lines []string, i int) string {
	if i < 0 || i >= len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[i])
}

func (s *server) diagnose(ctx context.Context, path string) ([]diagnostic, error) {
	switch s.way() {
	case relayed:
		return s.relay(ctx, path)
	case pulled:
		var report struct{ Items []diagnostic }
		err := s.ask(ctx, piped.Request("textDocument/diagnostic", about{Document: textDocument{URI: uriOf(path)}}), &report)
		return report.Items, err
	}
	// Only a file that is opened anew is sure to be checked against the others as they are now.
	texts := map[string]string{}
	for name, file := range s.open {
		texts[name] = file.text
	}
	if err := s.close(ctx, path); err != nil {
		return nil, err
	} else if err := s.show(ctx, texts); err != nil {
		return nil, err
	}
	var latest *publication
	if err := s.await(ctx, func() bool {
		latest = s.published[path]
		return s.source != pushed || latest != nil && latest.Version == s.open[path].version
	}); err != nil {
		return nil, err
	} else if s.way() != pushed { // It has only now offered a better way.
		return s.diagnose(ctx, path)
	}
	return latest.Diagnostics, nil
}

func (s *server) way() source {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.source
}

func (s *server) relay(ctx context.Context, path string) (found []diagnostic, err error) {
	file, _ := json.Marshal(struct {
		File uri `json:"file"`
	}{uriOf(path)})
	for _, request := range []string{`"syntacticDiagnosticsSync"`, `"semanticDiagnosticsSync"`} {
		var reply struct {
			Body []struct {
				Start          struct{ Line int }
				Text, Category string
			}
		}
		if err := s.ask(ctx, piped.Request("workspace/executeCommand", struct {
			Command   string            `json:"command"`
			Arguments []json.RawMessage `json:"arguments"`
		}{relayCommand, []json.RawMessage{json.RawMessage(request), file}}), &reply); err != nil {
			return nil, err
		}
		for _, d := range reply.Body {
			if d.Category == "error" {
				found = append(found, diagnostic{span{Start: position{Line: d.Start.Line - 1}}, severityError, d.Text})
			}
		}
		if len(found) > 0 { // What follows from a syntax error is noise.
			break
		}
	}
	return found, nil
}
