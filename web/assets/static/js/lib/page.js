// What the page's modules share. Words come from the HTML, where the server has
// already translated them.

// Left alone, htmx starts from a timer, and a key pressed before that would submit
// a form the browser's own way.
htmx.initialize();

/** The path under which a proxy serves the page, or "". */
export const prefix = document.documentElement.dataset.prefix ?? "";

/**
 * Listens for an event on every element that matches a selector, now or later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: any, event: any) => void} handle
 */
export function on(type, selector, handle) {
  // Capturing also catches the events that do not bubble, such as toggle.
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  }, true);
}

let unfinished = 0;

/**
 * Marks the page while a part of it waits for its script, and so cannot act yet.
 * @param {Promise<unknown>} work
 */
function loading(work) {
  const count = (/** @type {number} */ by) => document.documentElement.toggleAttribute("data-loading", (unfinished += by) > 0);
  count(1);
  work.finally(() => count(-1));
}

/**
 * Calls setUp with each element that matches, on load and after every swap.
 * @param {string} selector
 * @param {(element: any) => unknown} setUp
 */
export function each(selector, setUp) {
  const seen = new WeakSet();
  /** @param {Element} root */
  const visit = (root) => {
    for (const element of [root, ...root.querySelectorAll(selector)]) {
      if (!element.matches(selector) || seen.has(element)) continue;
      seen.add(element);
      const work = setUp(element);
      if (work instanceof Promise) loading(work);
    }
  };
  visit(document.body);
  document.addEventListener("htmx:after:process", (event) => event.target instanceof Element && visit(event.target));
}

/** The messages that any screen may need. */
export const words = document.getElementById("toasts").dataset;

/**
 * Shows a short message.
 * @param {string} text
 * @param {boolean} [bad] whether it reports a failure
 */
export function toast(text, bad) {
  const note = Object.assign(document.createElement("p"), { className: bad ? "toast bad" : "toast", textContent: text });
  document.getElementById("toasts").append(note);
  expire(note);
}

/**
 * Removes a toast when there has been time to read it.
 * @param {HTMLElement} note
 */
export function expire(note) {
  const toDecide = note.querySelector("button") ? 7500 : 0;
  setTimeout(() => (note.matches(":hover, :focus-within") ? expire(note) : note.remove()), 2500 + toDecide + 50 * note.textContent.length);
}

/**
 * Puts a refusal into words: ours are plain text or JSON, a proxy's are HTML.
 * @param {Response} response
 * @param {string} body
 * @returns {string}
 */
export function refusal(response, body) {
  const type = response.headers.get("Content-Type") ?? "";
  if (response.status === 401) return words.loggedOut;
  if (type.includes("json")) return JSON.parse(body).error;
  return type.startsWith("text/plain") ? body.trim() : `${words.unreachable} (HTTP ${response.status})`;
}

/**
 * Stores a choice that the server renders by, or with "" forgets it.
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  document.cookie = `reasonix_${name}=${encodeURIComponent(value)}; path=${prefix || "/"}; max-age=${value ? 31536000 : 0}; samesite=lax`;
}

/**
 * Whether a key belongs to an input method. Safari ends composition before it
 * sends the Enter that confirmed it, and marks that key only by its code.
 * @param {KeyboardEvent} event
 */
export function composing(event) {
  return event.isComposing || event.keyCode === 229;
}
