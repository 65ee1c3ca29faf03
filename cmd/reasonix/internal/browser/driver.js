// Runs before the scripts of every page that a test opens, and tells the test what
// a person would simply see: that the page is still busy, or that a click went astray.
(() => {
  let busy = 0;
  /** @type {Element | undefined} */
  let aim;
  let strayed = false;

  // The timer lets whatever follows a response, such as the next request, start first.
  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "text"]]) {
    const original = owner[name];
    owner[name] = function (...args) {
      busy++;
      return original.apply(this, args).finally(() => setTimeout(() => busy--));
    };
  }
  // No test may reach the push service of the browser's maker.
  if (window.PushManager) Object.assign(PushManager.prototype, { getSubscription: async () => null, subscribe: () => Promise.reject(new Error("no push service")) });
  addEventListener("beforeunload", () => busy++);

  // The page may move between taking aim and the click, which must then do nothing.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, (event) => {
      if (!aim || !event.isTrusted) return;
      strayed ||= !aim.contains(event.target);
      if (strayed) {
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (type === "click") aim = undefined;
    }, true);
  }

  // A toast may be gone before a slow test looks.
  const toasts = [];
  addEventListener("DOMContentLoaded", () => {
    const place = document.getElementById("toasts");
    if (place) new MutationObserver(() => toasts.push(place.textContent)).observe(place, { childList: true });
  });

  window.driver = {
    toasts,
    idle: () => busy === 0 && !document.documentElement.hasAttribute("data-loading"),
    hit: () => !aim,
    lookAway: () => !(aim = undefined),

    /**
     * Returns where to click an element, if it holds still and nothing covers it.
     * @param {HTMLElement} [element]
     */
    async aimAt(element) {
      if (!element || element.disabled) return undefined;
      element.scrollIntoView({ block: "nearest" });
      const middle = () => ((box) => box && [box.x + box.width / 2, box.y + box.height / 2])(element.getClientRects()[0]);
      const point = middle();
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      if (!point || String(point) !== String(middle()) || !element.contains(document.elementFromPoint(...point))) return undefined;
      [aim, strayed] = [element, false];
      return point;
    },
  };
})();
