package web

import (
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
func markdown(source string, address *url.URL) (string, error) {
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
	tame(doc, 0, maxCells)
	convert := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	))
	// A password in the address must not be copied into every link.
	origin := *address
	origin.User = nil
	body, err := convert.ConvertNode(doc, converter.WithDomain(origin.String()))
	if err != nil {
		return "", fmt.Errorf("read the page: %w", err)
	}
	text := string(body)
	if first, _, _ := strings.Cut(text, "\n"); title != "" && first != "# "+title {
		text = "# " + title + "\n\n" + text
	}
	return strings.TrimSpace(text), nil
}

func isClutter(node *html.Node) bool {
	name := dom.NodeName(node)
	return slices.Contains([]string{"nav", "svg", "template", "dialog", "select"}, name) ||
		name == "img" && strings.HasPrefix(dom.GetAttributeOr(node, "src", ""), "data:")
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
