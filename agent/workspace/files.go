package workspace

import "context"

// FindFiles returns the files of the working folder that best match a few typed letters,
// without those that are ignored or may not be read. An empty query only gets ready for the next.
func (s *Setup) FindFiles(ctx context.Context, query string, most int) []string {
	return s.Workspace.finder.Find(ctx, s.Work, query, most, s.Concealer())
}
