package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Point is a place on the screen.
type Point struct{ x, y float64 }

// Locate finds the middle of the element that Click would click.
func (tab *Tab) Locate(selector, text string) Point {
	tab.t.Helper()
	tab.Idle()
	at := await[[]float64](tab, "await driver.aimAt("+find(selector, text)+")", fmt.Sprintf("%s with %q to hold still", selector, text))
	Eval[bool](tab, "driver.lookAway()")
	return Point{at[0], at[1]}
}

// ClickAt clicks whatever is at a point, without waiting for anything. The second
// click of a double click has the count 2.
func (tab *Tab) ClickAt(p Point, count int) {
	tab.t.Helper()
	tab.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, p.x, p.y), chromedp.MouseClickXY(p.x, p.y, chromedp.ClickCount(count)))
}

// Type types into whatever has the focus, without waiting for the page's requests.
func (tab *Tab) Type(keys string) {
	tab.t.Helper()
	tab.press(keys)
}

// Close closes a tab that Another opened.
func (tab *Tab) Close() {
	tab.t.Helper()
	tab.must(chromedp.Cancel(tab.ctx))
}
