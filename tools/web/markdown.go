package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"reasonix/tools/disk/document"
)

// markdown converts a page, less the parts that cost tokens and say nothing.
func markdown(ctx context.Context, source string, address *url.URL) (string, error) {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", fmt.Errorf("read the page: %w", err)
	}
	title := textOf(find(doc, "title", ""))
	if declared := find(doc, "base", ""); declared != nil {
		if resolved, err := address.Parse(dom.GetAttributeOr(declared, "href", "")); err == nil {
			address = resolved
		}
	}
	for _, node := range dom.FindAllNodes(doc, isClutter) {
		dom.RemoveNode(node)
	}
	joinText(doc)
	if tame(doc, 0, maxCells); ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	convert := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	))
	// The library heeds no context, but skips what a renderer says is done.
	convert.Register.Renderer(func(converter.Context, converter.Writer, *html.Node) converter.RenderStatus {
		if ctx.Err() != nil {
			return converter.RenderSuccess
		}
		return converter.RenderTryNext
	}, converter.PriorityEarly)
	// A password in the address must not be copied into every link.
	origin := *address
	origin.User = nil
	body, err := convert.ConvertNode(doc, converter.WithDomain(origin.String()))
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return "", fmt.Errorf("read the page: %w", err)
	}
	text := string(body)
	if first, _, _ := strings.Cut(text, "\n"); title != "" && first != "# "+title {
		text = "# " + title + "\n\n" + text
	}
	return strings.TrimSpace(text), nil
}

// clutter includes what the library would remove by itself, so that joinText sees the gaps.
var clutter = []string{"nav", "svg", "template", "dialog", "select", "#comment", "script", "style", "link", "meta", "iframe", "noscript", "input", "textarea"}

func isClutter(node *html.Node) bool {
	name := dom.NodeName(node)
	return slices.Contains(clutter, name) || name == "img" && strings.HasPrefix(dom.GetAttributeOr(node, "src", ""), "data:")
}

// find returns the first element under node with a tag and, if given, a class.
func find(node *html.Node, tag, class string) *html.Node {
	if node == nil {
		return nil
	}
	return dom.FindFirstNode(node, func(n *html.Node) bool { return dom.NodeName(n) == tag && (class == "" || dom.HasClass(n, class)) })
}

// textOf gives the text under node on one line.
func textOf(node *html.Node) string {
	if node == nil {
		return ""
	}
	return document.OneLine(dom.CollectText(node))
}
