// The Preview tab, around its frame. Whatever the app says is text from a stranger: it is
// bounded, shown as text, and goes nowhere until the person sends it.
import { each, on } from "../lib/page.js";
import { quote } from "../panel/quote.js";

const maxErrors = 30;
const maxText = 4000;

/** @type {Set<string>} the errors of the document now in the frame */
const errors = new Set();

/** @returns {HTMLIFrameElement | null} */
const frame = () => document.querySelector(".app-frame");
const address = () => document.querySelector(".address").elements.path;
const pointer = () => document.getElementById("point");
const pathKey = () => `reasonix preview ${frame().dataset.link}`;
/** @param {string} path */
const linkTo = (path) => `${frame().dataset.link}?${new URLSearchParams({ path })}`;

/** @param {string} path */
function arrive(path) {
  sessionStorage.setItem(pathKey(), path);
  document.getElementById("app-link").href = linkTo(path);
  if (document.activeElement !== address()) address().value = path;
}

/**
 * Always goes by the link, which renews the pass.
 * @param {string} path
 */
function go(path) {
  arrive(path);
  startOver();
  pointer().disabled = true;
  frame().sandbox = frame().dataset.may;
  frame().contentWindow.location.replace(linkTo(path));
}

function startOver() {
  errors.clear();
  quote("errors", "");
  pointer().ariaPressed = "false";
}

/** @param {boolean} pointing */
function point(pointing) {
  pointer().ariaPressed = String(pointing);
  frame().contentWindow.postMessage({ reasonix: "point", pointing }, "*");
  (pointing ? frame() : pointer()).focus();
}

/** @param {string} text */
function addError(text) {
  if (errors.size >= maxErrors || errors.has(text)) return;
  errors.add(text);
  const form = quote("errors", [`Page: ${sessionStorage.getItem(pathKey())}`, ...errors].join("\n\n"));
  Object.assign(form.querySelector("[data-count]"), { hidden: false, textContent: errors.size });
}

addEventListener("message", ({ source, data }) => {
  if (!source || source !== frame()?.contentWindow || typeof data?.text !== "string") return;
  const text = data.text.slice(0, maxText);
  if (data.reasonix === "loaded") {
    startOver();
    pointer().disabled = false;
    arrive(text);
  } else if (data.reasonix === "moved") {
    arrive(text);
  } else if (data.reasonix === "error") {
    addError(text);
  } else if (data.reasonix === "pointed" && pointer().ariaPressed === "true") {
    point(false);
    quote("element", text).elements.text.focus();
  }
});

each(".app-frame", () => go(sessionStorage.getItem(pathKey()) ?? "/"));
// An app that is back may need a new pass, as after a restart of the server.
each("#app-gone", (note) => new MutationObserver(() => note.hidden && frame() && go(sessionStorage.getItem(pathKey()))).observe(note, { attributeFilter: ["hidden"] }));
on("submit", ".address", (_, event) => {
  event.preventDefault();
  go(address().value);
});
on("click", "#reload-app", () => go(sessionStorage.getItem(pathKey())));
on("click", "#point", (button) => point(button.ariaPressed !== "true"));
on("reset", "#quote-errors", () => errors.clear());
