package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"reasonix/cmd/reasonix/internal/rig"
)

// UsePushService has this page get a subscription, given as JSON, when it subscribes.
// Otherwise driver.js refuses, for Chromium knows only its maker's service.
func (tab *Tab) UsePushService(subscription string) {
	tab.t.Helper()
	Eval[bool](tab, `{
		let made = null;
		PushManager.prototype.getSubscription = async () => made;
		PushManager.prototype.subscribe = async (options) => (made = { options, toJSON: () => (`+subscription+`), unsubscribe: async () => (made = null) });
		true;
	}`)
}

// Push hands a message to the page's service worker, and returns the notification that
// it shows, as "title: body data".
func (tab *Tab) Push(message string) string {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience)
	defer cancel()
	updates := chromedp.Events(ctx, serviceworker.WorkerRegistrationUpdated)
	_, err := chromedp.Call(ctx, serviceworker.Enable, cdp.Empty{})
	tab.must(err)
	push := serviceworker.DeliverPushMessageParams{Origin: Eval[string](tab, "location.origin"), Data: message}
	for update, err := range updates {
		if tab.must(err); len(update.Registrations) > 0 {
			push.RegistrationID = update.Registrations[0].RegistrationID
			break
		}
	}
	// Asking Chromium for its notifications can drop one that is on its way to the screen. So
	// each look comes some frames after a delivery of its own, until the context ends.
	const look = `await (async () => {
		for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
		return (await (await navigator.serviceWorker.ready).getNotifications()).map((n) => n.title + ": " + n.body + " " + n.data);
	})()`
	for {
		_, err = chromedp.Call(ctx, serviceworker.DeliverPushMessage, push)
		tab.must(err)
		if shown := await[[]string](tab, look, "the notifications"); len(shown) > 0 {
			return shown[0]
		}
	}
}
