// Runs first in a previewed app, on the app's origin. In the page's frame it tells the page
// where the app is, of its errors, and of the element that the person points at.
(() => {
  const { page } = document.currentScript.dataset;
  // A framework that takes over the whole document must find it as it sent it.
  document.currentScript.remove();
  // Once the port is another app's, this one's requests would go there.
  new BroadcastChannel("reasonix handover").onmessage = () => location.replace("/.reasonix/left");
  if (parent === window || parent !== top) return;

  /**
   * @param {"loaded" | "moved" | "error" | "pointed"} kind
   * @param {string} text
   */
  const tell = (kind, text) => parent.postMessage({ reasonix: kind, text: text.replaceAll(location.origin, "") }, page);

  let known = location.href;
  tell("loaded", known);
  setInterval(() => known !== location.href && tell("moved", (known = location.href)), 500);

  /** @param {unknown} value */
  function words(value) {
    try {
      if (value instanceof Error) return value.stack?.includes(value.message) ? value.stack : `${value}\n${value.stack ?? ""}`;
      return typeof value === "object" ? JSON.stringify(value) : String(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  addEventListener("error", (event) => {
    if (event.target instanceof Element) tell("error", `Failed to load <${event.target.localName}> ${event.target.src || event.target.href || ""}`);
    else tell("error", event.error ? `Uncaught ${words(event.error)}\n(${event.filename}:${event.lineno})` : `${event.message} (${event.filename}:${event.lineno})`);
  }, true);
  addEventListener("unhandledrejection", ({ reason }) => tell("error", `Unhandled rejection: ${words(reason)}`));
  const log = console.error;
  console.error = (...values) => {
    tell("error", values.map(words).join(" "));
    log.apply(console, values);
  };

  /** @param {Element} element */
  function selector(element) {
    if (element.id) return `#${CSS.escape(element.id)}`;
    const above = element.parentElement;
    const alike = [...(above?.children ?? [])].filter((other) => other.localName === element.localName);
    const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join("");
    const own = element.localName + classes + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : "");
    return above && element !== document.body ? `${selector(above)} > ${own}` : own;
  }

  /** @param {Element} element */
  function describe(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    const looks = ["display", "color", "background-color", "font-size", "margin", "padding"].map((name) => `${name}: ${style.getPropertyValue(name)}`);
    return [
      element.outerHTML.slice(0, 2000),
      `Selector: ${selector(element)}`,
      `Page: ${location.href}, in a window of ${innerWidth}x${innerHeight}`,
      `Box: ${Math.round(width)}x${Math.round(height)} at ${Math.round(x)},${Math.round(y)}`,
      `Style: ${looks.join("; ")}`,
    ].join("\n");
  }

  const outline = document.createElement("div");
  outline.style.cssText = "position: fixed; z-index: 2147483647; pointer-events: none; outline: 2px solid #3b5bdb; background: #3b5bdb26";
  /** @type {Element | undefined} what is outlined, while the person points */
  let aim;

  /** @param {Element | null} [element] */
  function aimAt(element) {
    if (!(element instanceof Element) || element === outline) return;
    const { x, y, width, height } = (aim = element).getBoundingClientRect();
    Object.assign(outline.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  }

  /** @param {KeyboardEvent} event */
  function steer(event) {
    const next = { ArrowLeft: aim.parentElement, ArrowRight: aim.firstElementChild, ArrowUp: aim.previousElementSibling, ArrowDown: aim.nextElementSibling };
    if (event.key === "Tab") return;
    event.preventDefault();
    if (event.key === "Enter" || event.key === "Escape") tell("pointed", event.key === "Enter" ? describe(aim) : "");
    next[event.key]?.scrollIntoView({ block: "nearest" });
    aimAt(next[event.key]);
  }

  // While the person points, the app hears nothing of it.
  for (const type of ["pointermove", "pointerdown", "pointerup", "mousedown", "mouseup", "click", "focusin", "keydown"]) {
    addEventListener(type, (event) => {
      if (!aim) return;
      event.stopImmediatePropagation();
      if (type === "keydown") return steer(event);
      event.preventDefault();
      aimAt(event.composedPath()[0]);
      // A disabled control gets no click.
      if (type === "click" || (type === "pointerup" && aim.closest(":disabled"))) tell("pointed", describe(aim));
    }, true);
  }

  addEventListener("message", (event) => {
    if (event.origin !== page || event.data?.reasonix !== "point") return;
    event.stopImmediatePropagation();
    aim = undefined;
    outline.remove();
    if (!event.data.pointing) return;
    document.documentElement.append(outline);
    aimAt(document.body ?? document.documentElement);
  });
})();
