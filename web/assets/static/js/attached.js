// Keeps the sidebar's attached servers fresh while somebody is looking.
import { each } from "./lib/page.js";

/** @param {HTMLElement} list */
function setUp(list) {
  let asking = false;
  let again = false;
  let shown = "";

  async function refresh() {
    again = asking;
    if (asking || document.hidden) return;
    asking = true;
    // The page has its own line for a lost connection.
    const html = await fetch(list.dataset.url).then((response) => (response.ok ? response.text() : shown)).catch(() => shown);
    if (html !== shown) await htmx.swap({ sourceElement: list, target: list, swap: "innerMorph", text: html });
    [shown, asking] = [html, false];
    if (again) refresh();
  }

  refresh();
  setInterval(refresh, 4000);
  document.addEventListener("visibilitychange", refresh);
  document.body.addEventListener("rx:attached", refresh);
}

/**
 * Keeps the composer from repeating why the server is away, and from saying so once it is back.
 * @param {HTMLElement} dock
 */
function followTrouble(dock) {
  let unsent = "";
  new MutationObserver(() => {
    const [trouble, error] = [dock.querySelector("#attached-trouble"), dock.querySelector("#composer .form-error")];
    if (!error?.textContent) return;
    if (error.textContent === trouble?.textContent) error.textContent = unsent = trouble.dataset.unsent;
    else if (!trouble && error.textContent === unsent) error.replaceChildren();
  }).observe(dock, { childList: true, characterData: true, subtree: true });
}

each("#attached-servers", setUp);
each(".dock:has(#attached-note)", followTrouble);
