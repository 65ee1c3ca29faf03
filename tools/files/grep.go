package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"reasonix/tools/disk/textfile"
	"reasonix/tools/files/internal/search"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
	"reasonix/tools/walk"
)

const grepSchema = `{"type":"object","required":["pattern"],"properties":{
	"pattern":{"type":"string"},"path":{"type":"string"},"glob":{"type":"string"},"context":{"type":"integer"},
	"ignore_case":{"type":"boolean"},"literal":{"type":"boolean"},"files_only":{"type":"boolean"},"all":{"type":"boolean"}}}`

type grepArgs struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path"`
	Glob       string `json:"glob"`
	Context    int    `json:"context"`
	IgnoreCase bool   `json:"ignore_case"`
	Literal    bool   `json:"literal"`
	FilesOnly  bool   `json:"files_only"`
	All        bool   `json:"all"`
}

const (
	maxMatches = 200
	maxContext = 50
	// lineWidth is the bytes shown of a long line, around each of its first maxExcerpts matches.
	lineWidth   = 300
	maxExcerpts = 3
)

// grepper is one search under way.
type grepper struct {
	grepArgs
	pattern *search.Pattern
	found   earliest[fileMatches]
	masker  *secret.Masker
	// plainWords is set for a pattern that is the same bytes in any encoding but UTF-16.
	plainWords bool
	// assumed names the files with matches whose encoding was guessed.
	assumed earliest[string]
}

// fileMatches is what one file adds to the result.
type fileMatches struct {
	name  string
	count int
	rows  []row
}

type row struct {
	number int
	text   string
	match  bool
}

func grep(ctx context.Context, r request, args grepArgs) (string, error) {
	pattern, err := args.compile()
	if err != nil {
		return "", err
	}
	files, err := parseFilter(args.Glob)
	if err != nil {
		return "", err
	}
	src, err := r.openToRead(ctx, cmp.Or(args.Path, "."))
	if err != nil {
		return "", err
	}
	defer src.Close()

	g := grepper{grepArgs: args, pattern: pattern, masker: r.masker(), found: earliest[fileMatches]{limit: maxMatches}}
	g.assumed.limit = 3
	g.plainWords = !strings.ContainsFunc(args.Pattern, func(c rune) bool { return c >= utf8.RuneSelf || !args.Literal && strings.ContainsRune(`\.[`, c) })
	g.Context = min(max(g.Context, 0), maxContext)
	omitted := newOmissions(src.Path)
	if src.info.IsDir() {
		err = g.searchTree(ctx, r, src.Path, files, omitted)
	} else if err = g.searchFile(ctx, src, "", src.Display); errors.Is(err, textfile.ErrBinary) {
		return "", fmt.Errorf("%s is a binary file and was not searched; read_file shows a PDF or an image", src.Display)
	}
	if err != nil {
		return "", named(src.Path, err)
	}
	r.Detail.Count = g.found.total
	note := omitted.note(g.found.count > 0)
	if g.assumed.count > 0 {
		note += fmt.Sprintf("[Not UTF-8, so read by a guess: %s.]", some(&g.assumed))
	}
	return cmp.Or(g.render(), "No matches.") + note, nil
}

func (args grepArgs) compile() (*search.Pattern, error) {
	expr := args.Pattern
	if expr == "" {
		return nil, required("pattern")
	}
	if args.Literal {
		expr = regexp.QuoteMeta(expr)
	}
	if args.IgnoreCase {
		expr = "(?i)" + expr
	}
	pattern, err := search.Compile(expr)
	if err != nil {
		return nil, fmt.Errorf("%w (the pattern is RE2, without look-around, and is matched line by line; set literal for plain text)", err)
	}
	return pattern, nil
}

func (g *grepper) searchTree(ctx context.Context, r request, root sandbox.Path, files filter, omitted *omissions) error {
	opts := r.walkOptions(g.All)
	opts.Skipped = omitted.add
	return walk.Parallel(ctx, root.Real, opts, func(e walk.Entry) error {
		name := display(root, e)
		if !e.Type().IsRegular() || !files.admits(e.Rel, name) {
			return nil
		}
		file, err := r.Boundary.OpenReal(e.Path)
		if err == nil {
			err = g.searchFile(ctx, file, e.Rel, name)
			file.Close()
		}
		if err != nil && !errors.Is(err, textfile.ErrBinary) && !errors.Is(err, fs.ErrNotExist) {
			omitted.add(e, walk.Unreadable)
		}
		return nil
	})
}

func (g *grepper) searchFile(ctx context.Context, file io.ReaderAt, rel, name string) error {
	found, room := fileMatches{name: oneLine(name)}, budget*utf8.UTFMax
	if g.FilesOnly || g.found.tooLate(rel) {
		room = 0
	}
	if g.plainWords && !g.occursIn(ctx, file) {
		return ctx.Err()
	}
	text := textfile.NewReader(file)
	err := g.pattern.Scan(ctx, text, g.Context, func(line search.Line) {
		if line.Match {
			found.count++
		}
		if room > 0 && found.count <= maxMatches {
			if found.rows == nil {
				g.masker.Study(name, file)
			}
			shown := g.show(ctx, line)
			found.rows, room = append(found.rows, row{line.Number, shown, line.Match}), room-len(shown)-len(name)
		}
	})
	if found.count > 0 && text.Encoding.Assumed && !g.FilesOnly {
		g.assumed.add(rel, 1, name+" as "+text.Encoding.Name)
	}
	if found.count > 0 && g.FilesOnly {
		g.found.add(rel, 1, found)
	} else if found.count > 0 {
		g.found.add(rel, found.count, found)
	}
	return err
}

// occursIn looks without guessing an encoding, which takes a millisecond a file. It is
// true after an error too, for the real search to report.
func (g *grepper) occursIn(ctx context.Context, file io.ReaderAt) bool {
	ctx, found := context.WithCancel(ctx)
	defer found()
	raw := textfile.NewReader(file)
	raw.Encoding = textfile.UTF8
	return g.pattern.Scan(ctx, raw, 0, func(search.Line) { found() }) != nil
}

// show cuts a long line to the text around its matches, each with the column
// from which read_file can go on.
func (g *grepper) show(ctx context.Context, line search.Line) string {
	if g.masker != nil {
		line.Text = []byte(g.masker.Mask(string(line.Text)))
	}
	var matches [][]int
	if len(line.Text) > lineWidth && line.Match {
		matches = g.pattern.Locate(ctx, line.Text, 100)
	}
	if matches == nil {
		return textfile.Clean([]byte(excerpt(line.Text, 0, lineWidth)))
	}
	var parts []string
	shownTo := 0
	for _, match := range matches {
		if parts != nil && match[1] <= shownTo {
			continue
		}
		if len(parts) == maxExcerpts {
			parts = append(parts, "[and more in this line]")
			break
		}
		part := excerpt(line.Text, match[0], lineWidth)
		if !line.Partial {
			part = fmt.Sprintf("[column %d] %s", utf8.RuneCount(line.Text[:match[0]])+1, part)
		}
		parts, shownTo = append(parts, part), match[0]+lineWidth*2/3
	}
	return textfile.Clean([]byte(strings.Join(parts, " ")))
}

func (g *grepper) render() string {
	if g.FilesOnly {
		return g.renderFiles()
	}
	out, shown := listing{limit: -1}, 0
	for _, f := range g.found.kept {
		for i, row := range f.value.rows {
			apart := i == 0 || row.number > f.value.rows[i-1].number+1
			if shown == maxMatches && (row.match || apart) {
				break
			}
			if apart && g.Context > 0 && out.lines > 0 {
				out.add("--")
			}
			if !row.match {
				out.add(fmt.Sprintf("%s-%d-%s", f.value.name, row.number, row.text))
			} else if out.add(fmt.Sprintf("%s:%d:%s", f.value.name, row.number, row.text)) {
				shown++
			}
		}
	}
	if shown < g.found.total {
		fmt.Fprintf(&out, "[Showing %d of %d matching lines in %s; narrow the pattern, path or glob, or set files_only.]",
			shown, g.found.total, plural(g.found.count, "file", "files"))
	}
	return out.String()
}

func (g *grepper) renderFiles() string {
	out := listing{limit: maxMatches}
	for _, f := range g.found.kept {
		out.add(fmt.Sprintf("%s (%d)", f.value.name, f.value.count))
	}
	if out.lines < g.found.count {
		fmt.Fprintf(&out, "[Showing %d of %d files; narrow the pattern, path or glob.]", out.lines, g.found.count)
	}
	return out.String()
}
