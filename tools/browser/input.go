package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"reasonix/providers/loose"
	"reasonix/tools"
	"reasonix/tools/disk/document"
)

type nodeParams struct {
	Node nodeID `json:"backendNodeId"`
}

// act clicks, types or presses as a person would, with events that the page cannot tell from theirs.
func (t *tab) act(ctx context.Context, call *tools.Call, args arguments) error {
	var e element
	if args.Target != "" {
		page, err := t.outline(ctx)
		if err == nil {
			e, err = pick(call, page, args.Target)
		}
		if err != nil {
			return err
		}
	}
	var err error
	switch args.Action {
	case "click":
		err = t.click(ctx, e)
	case "type":
		err = t.fill(ctx, e, *args.Text)
	default:
		if e.node != 0 {
			err = t.call(ctx, "DOM.focus", nodeParams{e.node}, nil)
		}
		if err == nil {
			err = t.press(ctx, *args.Text)
		}
	}
	if t.life.Err() != nil { // The input closed the tab.
		return nil
	}
	return err
}

// pick finds a call's target, and names it for the transcript.
func pick(call *tools.Call, page *outline, target string) (element, error) {
	mask := call.Boundary.Secrets.Masker.Mask
	e, err := page.find(target, mask)
	call.Detail.Element = document.Clip(cmp.Or(mask(e.name), e.role), 100)
	return e, err
}

// ask runs a function of one string on an element, and returns the string that it gives.
func (t *tab) ask(ctx context.Context, e element, function, argument string) (string, error) {
	var resolved struct{ Object remoteObject }
	if err := t.call(ctx, "DOM.resolveNode", nodeParams{e.node}, &resolved); err != nil {
		return "", err
	}
	type value struct {
		Value string `json:"value"`
	}
	var answer struct {
		Result           remoteObject
		ExceptionDetails *struct{ Exception remoteObject }
	}
	err := t.call(ctx, "Runtime.callFunctionOn", struct {
		Object    string  `json:"objectId"`
		Function  string  `json:"functionDeclaration"`
		Arguments []value `json:"arguments"`
	}{resolved.Object.ObjectID, function, []value{{argument}}}, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = errors.New(answer.ExceptionDetails.Exception.String())
	}
	return loose.Text(answer.Result.Value), err
}

// reach scrolls to a node and says what keeps a click from it, if anything does.
const reach = `function () {
	const element = this.nodeType === Node.TEXT_NODE ? this.parentElement ?? this.parentNode.host : this
	if (element.closest("select option")) return "it is an option; use type on its list, with the option's text"
	if (element.closest(":disabled:not(fieldset)")) return "it is disabled"
	element.scrollIntoView({block: "center", inline: "center", behavior: "instant"})
	const range = new Range()
	range.selectNode(this)
	const box = (this === element ? element : range).getClientRects()[0]
	const top = box && element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
	if (!top) return "it is not in view"
	if (element.contains(top) || top.contains(element) || top.closest("label")?.control === element) return ""
	return "it is covered by " + top.cloneNode().outerHTML.slice(0, 200)
}`

func (t *tab) click(ctx context.Context, e element) error {
	if obstacle, err := t.ask(ctx, e, reach, ""); err != nil {
		return err
	} else if obstacle != "" {
		return fmt.Errorf("not clicked: %s", obstacle)
	}
	var content struct{ Quads [][8]float64 }
	if err := t.call(ctx, "DOM.getContentQuads", nodeParams{e.node}, &content); err != nil {
		return err
	} else if len(content.Quads) == 0 {
		return errors.New("not clicked: it is not in view")
	}
	type mouse struct {
		Type   string  `json:"type"`
		X      float64 `json:"x"`
		Y      float64 `json:"y"`
		Button string  `json:"button"`
		Clicks int     `json:"clickCount"`
	}
	q := content.Quads[0]
	x, y := (q[0]+q[4])/2, (q[1]+q[5])/2
	for _, event := range []mouse{{"mouseMoved", x, y, "none", 0}, {"mousePressed", x, y, "left", 1}, {"mouseReleased", x, y, "left", 1}} {
		if err := t.call(ctx, "Input.dispatchMouseEvent", event, nil); err != nil {
			return err
		}
	}
	return nil
}

// ready selects a field's text, and then gives "keys". A field that takes no keys it sets by
// itself, and gives "". Anything else that it gives is the reason for doing neither.
const ready = `function (text) {
	if (this.disabled || this.readOnly) return "it is disabled or read-only"
	const changed = () => {
		for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, {bubbles: true}))
		return ""
	}
	if (this.localName === "select") {
		const options = [...this.options], same = name => name.trim().toLowerCase() === text.trim().toLowerCase()
		const option = options.find(o => same(o.label)) ?? options.find(o => same(o.value))
		if (!option) return "its options are " + options.slice(0, 50).map(o => JSON.stringify(o.label)).join(", ")
		option.selected = true
		return changed()
	}
	if (this.localName === "input" && /^(date|time|datetime-local|month|week|color|range)$/.test(this.type)) {
		// React notices a value only if its own setter is passed by.
		Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(this, text)
		return this.value || !text ? changed() : "a field of type " + this.type + " does not take that; write it as in HTML, such as 2030-01-31"
	}
	if (!this.matches?.(":read-write")) return "it takes no text"
	this.focus()
	this.select ? this.select() : this.ownerDocument.getSelection().selectAllChildren(this)
	return "keys"
}`

func (t *tab) fill(ctx context.Context, e element, text string) error {
	switch answer, err := t.ask(ctx, e, ready, text); {
	case err != nil || answer == "":
		return err
	case answer != "keys":
		return fmt.Errorf("nothing was typed: %s", answer)
	case text == "":
		return t.press(ctx, "Delete")
	}
	// The last character is a real key, for the pages that listen for nothing else.
	last := text[len(text)-1]
	if last < ' ' || last > '~' {
		return t.insert(ctx, text)
	} else if len(text) > 1 {
		if err := t.insert(ctx, text[:len(text)-1]); err != nil {
			return err
		}
	}
	return t.press(ctx, string(last))
}

func (t *tab) insert(ctx context.Context, text string) error {
	return t.call(ctx, "Input.insertText", struct {
		Text string `json:"text"`
	}{text}, nil)
}
