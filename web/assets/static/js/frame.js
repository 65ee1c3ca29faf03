// Opens and closes the sidebar and the side panel, and keeps the page above a
// phone's keyboard.
import { on, remember } from "./lib/page.js";

const app = document.getElementById("app");
const panel = document.getElementById("panel");
const emptyPanel = panel?.innerHTML;
const sidebarFloats = matchMedia("(width <= 800px)");
const panelFloats = matchMedia("(width <= 1100px)");

/** While a drawer covers the page, the page takes no focus. */
function shield() {
  const covered = ("sidebar" in app.dataset && sidebarFloats.matches) || ("panel" in app.dataset && panelFloats.matches);
  document.getElementById("main").inert = covered;
}

function toggleSidebar() {
  const toggled = app.toggleAttribute("data-sidebar");
  shield();
  const shown = toggled === sidebarFloats.matches;
  if (!sidebarFloats.matches) sessionStorage.setItem("reasonix sidebar", shown ? "" : "hidden");
  document.querySelector(shown ? "#sidebar [data-toggle]" : "#show-sidebar").focus();
}

/** The query of the running app that the panel holds. Loading it again would lose its state. */
const appQuery = () => panel.querySelector(".stage:has(#app-gone[hidden])")?.dataset.query;

/**
 * Shows the panel. Its query stays in the address, so a reload shows the same.
 * @param {string} query such as "?tab=files&path=main.go"
 */
async function openPanel(query) {
  const held = new URLSearchParams(panel.matches(".htmx-request") ? "" : appQuery());
  const same = held.size && [...new URLSearchParams(query)].every(([name, value]) => held.get(name) === value);
  app.toggleAttribute("data-panel", true);
  history.replaceState(history.state, "", location.pathname + query);
  shield();
  if (!same) await htmx.ajax("GET", panel.dataset.url + query, { source: panel, target: panel, swap: "innerHTML" });
  if (panelFloats.matches) panel.focus();
}

function toggleWide() {
  const wide = app.toggleAttribute("data-wide");
  sessionStorage.setItem("reasonix panel", wide ? "wide" : "");
  document.getElementById(wide ? "narrow" : "widen").focus();
}

function closePanel() {
  app.removeAttribute("data-panel");
  if (!appQuery()) panel.innerHTML = emptyPanel;
  history.replaceState(history.state, "", location.pathname);
  shield();
  document.querySelector("#main [data-toggle=panel]").focus();
}

if (app) {
  on("click", "[data-toggle=sidebar]", toggleSidebar);
  on("click", "[data-toggle=panel]", () => ("panel" in app.dataset ? closePanel() : openPanel(`?${appQuery() ?? "tab=changes"}`)));
  on("click", "[data-toggle=wide]", toggleWide);
  app.toggleAttribute("data-wide", sessionStorage.getItem("reasonix panel") === "wide");
  on("click", "[data-dismiss]", () => ("panel" in app.dataset ? closePanel() : toggleSidebar()));
  on("click", "a[data-panel]", (link, event) => {
    if (!panel || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.closest("[popover]")?.hidePopover();
    openPanel(link.search);
  });
  on("click", "[data-go]", (button) => location.assign(button.dataset.go));
  sidebarFloats.addEventListener("change", () => (app.removeAttribute("data-sidebar"), shield()));
  panelFloats.addEventListener("change", shield);
  if (panel && new URLSearchParams(location.search).has("tab")) openPanel(location.search);
  // A panel that was opened with no connection is still empty.
  on("htmx:ws:after:connection", "#live", () => {
    if ("panel" in app.dataset && !panel.matches(".htmx-request, :has(#panel-body)")) openPanel(location.search);
  });
  // Each conversation is a page of its own, and a sidebar that was put away stays away.
  if (!sidebarFloats.matches) app.toggleAttribute("data-sidebar", sessionStorage.getItem("reasonix sidebar") === "hidden");

  // Safari covers the page with its keyboard instead of resizing it.
  visualViewport.addEventListener("resize", () => {
    app.style.setProperty("--visible-height", `${visualViewport.height * visualViewport.scale}px`);
    if (visualViewport.scale === 1) scrollTo(0, 0);
  });
}

on("click", "[data-set-theme]", ({ dataset: { setTheme } }) => {
  remember("theme", setTheme);
  document.documentElement.dataset.theme = setTheme;
  for (const choice of document.querySelectorAll("[data-set-theme][aria-checked]")) {
    choice.ariaChecked = String(choice.dataset.setTheme === setTheme);
  }
});
on("click", "[data-set-language]", (choice) => {
  remember("language", choice.dataset.setLanguage);
  location.reload();
});
remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
