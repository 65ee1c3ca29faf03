// On a small screen, Back closes the drawer, dialog or menu that covers the page. Each gets
// an entry in the history. One that is closed in another way leaves its entry for Back
// to pass over, because taking it out would race with any navigation that follows.

const app = document.getElementById("app");
const small = matchMedia("(width <= 1100px)");
const entries = () => history.state?.covers ?? 0;
let known = entries();

/** What covers the page, the uppermost last, each as the way to close it. */
function covers() {
  const drawer = document.getElementById("main")?.inert ? [() => document.querySelector("[data-dismiss]").click()] : [];
  const all = (selector, close) => [...document.querySelectorAll(selector)].map((cover) => () => cover[close]());
  return [...drawer, ...all("dialog[open]", "close"), ...all(":popover-open", "hidePopover")];
}

function record() {
  while (small.matches && entries() < covers().length) history.pushState({ covers: (known = entries() + 1) }, "");
}

new MutationObserver(record).observe(document.body, { subtree: true, attributeFilter: ["open", "inert"] });
addEventListener("load", record);
addEventListener("toggle", record, true);

addEventListener("popstate", () => {
  const backwards = entries() < known && !location.hash;
  known = entries();
  if (!backwards) return;
  const close = covers().at(-1);
  if (!close) return history.back();
  close();
  // This entry may be from when the panel was open.
  if (app && !("panel" in app.dataset) && new URLSearchParams(location.search).has("tab")) history.replaceState(history.state, "", location.pathname);
});
