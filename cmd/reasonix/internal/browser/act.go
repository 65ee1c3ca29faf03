package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/rig"
)

// Go loads an address.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	tab.Idle()
	tab.do(chromedp.Navigate(url))
}

// Reload loads the page again.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.Idle()
	tab.do(chromedp.Reload())
}

// Idle waits until the page has dealt with its requests, and is not being left.
func (tab *Tab) Idle() {
	tab.t.Helper()
	await[bool](tab, "driver.idle()", "the page's requests to end")
}

// Eval returns the value of a JavaScript expression, or of its promise.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	tab.must(err)
	return value
}

// await returns the first truthy value of an expression, which is tried again and again,
// also in the pages that follow this one. Asking for frames would have each one drawn.
func await[T any](tab *Tab, expression, what string) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience)
	defer cancel()
	script := `(async () => { for (;;) {
		const value = document.readyState === "complete" && (` + expression + `);
		if (value) return value;
		await new Promise((resolve) => setTimeout(resolve, 20));
	} })()`
	for {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
		if err == nil {
			return value
		}
		if _, thrown := errors.AsType[*chromedp.ExceptionError](err); thrown || ctx.Err() != nil {
			tab.t.Fatalf("waiting for %s: %v\nthe page says:\n%s", what, err, Eval[string](tab, "document.body.innerText"))
		}
	}
}

// Until waits for a JavaScript expression to be truthy.
func (tab *Tab) Until(expression string) {
	tab.t.Helper()
	await[bool](tab, "Boolean("+expression+")", expression)
}

// find is the expression for the last visible element that matches a selector and
// has the text in its words or its label.
func find(selector, text string) string {
	quoted, _ := json.Marshal([]string{selector, text})
	return fmt.Sprintf(`(([selector, text]) => [...document.querySelectorAll(selector)].findLast((e) =>
		e.checkVisibility({visibilityProperty: true}) && (e.innerText + e.ariaLabel).includes(text)))(%s)`, quoted)
}

// See waits for a visible element that holds the text, and returns all its text.
func (tab *Tab) See(selector, text string) string {
	tab.t.Helper()
	return await[[]string](tab, "((e) => e && [e.innerText])("+find(selector, text)+")", fmt.Sprintf("%s with %q", selector, text))[0]
}

// Gone waits until no visible element holds the text.
func (tab *Tab) Gone(selector, text string) {
	tab.t.Helper()
	await[bool](tab, "!"+find(selector, text), fmt.Sprintf("%s with %q to go", selector, text))
}

// Live waits until the page's socket has delivered.
func (tab *Tab) Live() {
	tab.t.Helper()
	tab.Until(`document.querySelector("#live[data-ready]")`)
}

// Toasted waits until this page has shown a toast that holds the text.
func (tab *Tab) Toasted(text string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("driver.toasts.some((toast) => toast.includes(%q))", text))
}

// Click clicks with the mouse on the element that See would find, once it has
// stopped moving and nothing covers it.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	what := fmt.Sprintf("%s with %q to take a click", selector, text)
	for began := time.Now(); time.Since(began) < rig.Patience; {
		point := await[[]float64](tab, "driver.idle() && await driver.aimAt("+find(selector, text)+")", what)
		tab.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, point[0], point[1]), chromedp.MouseClickXY(point[0], point[1]))
		if await[[]bool](tab, "[driver.hit()]", what)[0] {
			return
		}
	}
	tab.t.Fatalf("waiting for %s: every click missed", what)
}

// Fill replaces the text of a field, and leaves the focus there.
func (tab *Tab) Fill(selector, text string) {
	tab.t.Helper()
	await[bool](tab, "driver.idle() && ((e) => e && (e.focus(), e.select(), document.activeElement === e))("+find(selector, "")+")", selector+" to take the focus")
	_, err := chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: text})
	tab.must(err)
}

// Press presses keys one by one. Package kb names those such as Enter.
func (tab *Tab) Press(keys string, held ...kb.Modifier) {
	tab.t.Helper()
	tab.Idle()
	tab.press(keys, held...)
}

func (tab *Tab) press(keys string, held ...kb.Modifier) {
	tab.t.Helper()
	var modifiers kb.Modifier
	for _, modifier := range held {
		modifiers |= modifier
	}
	for _, key := range keys {
		// A keyboard types nothing when the page prevents the key, so the character
		// goes with the key itself and not in an event of its own.
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		if len(events) == 3 && modifiers&^kb.ModifierShift == 0 {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			event.Modifiers |= int64(modifiers)
			_, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, *event)
			tab.must(err)
		}
	}
}

// Send types a message into the composer and clicks Send.
func (tab *Tab) Send(text string) {
	tab.t.Helper()
	tab.Fill("#text", text)
	tab.Click("#send", "")
}
