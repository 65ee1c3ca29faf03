package transcript

import (
	"cmp"

	"reasonix/agent/i18n"
)

// browsing words a call of the browser. What was typed stays out, since it may be a password.
func (c *Call) browsing(l i18n.Language) wording {
	a := c.Named()
	element := cmp.Or(c.Detail().Element, a.Target)
	switch a.Action {
	case "open":
		return wording{"globe", l.T("Open in the browser"), l.T("Opened in the browser"), a.URL}
	case "click":
		return wording{"globe", l.T("Click"), l.T("Clicked"), element}
	case "type":
		return wording{"globe", l.T("Fill in"), l.T("Filled in"), element}
	case "press":
		return wording{"globe", l.T("Press the key"), l.T("Pressed the key"), a.Text}
	case "console":
		return wording{"globe", l.T("Check the browser's console"), l.T("Checked the browser's console"), a.URL}
	case "screenshot":
		return wording{"globe", l.T("Take a screenshot"), l.T("Took a screenshot"), a.URL}
	}
	return wording{"globe", l.T("Look at the page"), l.T("Looked at the page"), a.URL}
}

func (c *Call) navigating(l i18n.Language) wording {
	a := c.Named()
	if a.Action == "references" {
		return wording{"search", l.T("Look up the uses of"), l.T("Looked up the uses of"), a.Symbol}
	}
	return wording{"search", l.T("Look up the definition of"), l.T("Looked up the definition of"), a.Symbol}
}
