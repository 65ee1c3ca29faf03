package browser

import (
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// OpenFile goes to a file through the Files tab of the side panel, which must be open.
func (tab *Tab) OpenFile(path string) {
	tab.t.Helper()
	tab.Click("#panel .tabs a[href$='tab=files']", "")
	names := strings.Split(path, "/")
	for _, folder := range names[:len(names)-1] {
		tab.Click(".tree summary", folder)
	}
	tab.Click(".tree a:not(.enter)", names[len(names)-1])
}

// Edit opens the file that the panel shows in the editor.
func (tab *Tab) Edit() {
	tab.t.Helper()
	tab.Click(".panel-tools a[href*='edit=1']", "")
	tab.See(".cm-content", "")
}

// ReplaceLine types text over the editor's line that holds old, after its indentation.
func (tab *Tab) ReplaceLine(old, text string) {
	tab.t.Helper()
	tab.Click(".cm-line", old)
	// The first press of each goes only as far as a wrapped line's own end.
	tab.Press(kb.End + kb.End)
	tab.Until(`getSelection().isCollapsed`)
	for range 3 {
		tab.Press(kb.Home, kb.ModifierShift)
		if strings.Contains(Eval[string](tab, "getSelection().toString()"), old) {
			break
		}
	}
	tab.Insert(text)
	tab.See(".cm-line", text)
}

// Compose types as an input method does: the spelling first, and then the text in its place.
func (tab *Tab) Compose(spelling, text string) {
	tab.t.Helper()
	for i := range len(spelling) {
		_, err := chromedp.Call(tab.ctx, input.ImeSetComposition, input.ImeSetCompositionParams{Text: spelling[:i+1], SelectionStart: int64(i + 1), SelectionEnd: int64(i + 1)})
		tab.must(err)
	}
	tab.Insert(text)
}

// SaveFile clicks the editor's Save, and waits until nothing is unsaved.
func (tab *Tab) SaveFile() {
	tab.t.Helper()
	tab.Click("#editor [data-edit=save]:enabled", "")
	tab.See("#editor [data-edit=save]:disabled", "")
}
