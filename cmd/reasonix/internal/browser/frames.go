package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// ClickWithin clicks at a point of an element, such as a frame that cannot be looked into.
func (tab *Tab) ClickWithin(selector string, x, y float64) {
	tab.t.Helper()
	x, y = tab.within(selector, x, y)
	tab.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y), chromedp.MouseClickXY(x, y))
}

// Swipe draws a finger down an element from a point of it.
func (tab *Tab) Swipe(selector string, x, y, down float64) {
	tab.t.Helper()
	x, y = tab.within(selector, x, y)
	for _, step := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: x, Y: y + down/2}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: x, Y: y + down}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err := chromedp.Call(tab.ctx, input.DispatchTouchEvent, step)
		tab.must(err)
	}
}

func (tab *Tab) within(selector string, x, y float64) (float64, float64) {
	tab.t.Helper()
	corner := await[[]float64](tab, fmt.Sprintf("driver.idle() && ((box) => box && [box.x, box.y])(%s?.getBoundingClientRect())", find(selector, "")), selector)
	return corner[0] + x, corner[1] + y
}

// Insert enters text where the focus is, all at once, as an input method does.
func (tab *Tab) Insert(text string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: text})
	tab.must(err)
}
