// Keeps the list of conversations fresh. What it shows is the state of its form.
import { each, on } from "./lib/page.js";

/** @param {HTMLFormElement} filter */
function setUp(filter) {
  const list = document.getElementById("list");
  const { pages, archived, q } = filter.elements;
  const refresh = () => filter.requestSubmit();

  document.body.addEventListener("rx:list", refresh);
  on("click", "#list [data-more]", () => (pages.value++, refresh()));
  on("click", "[data-archived]", (button) => {
    [archived.value, pages.value, q.value] = [button.dataset.archived, "1", ""];
    refresh();
  });
  // Opening a conversation loads a new page, on which the list has not moved.
  addEventListener("pagehide", () => sessionStorage.setItem("reasonix list", String(list.scrollTop)));
  list.scrollTop = Number(sessionStorage.getItem("reasonix list"));
}

each("#list-filter", setUp);
// A search that has not covered every conversation goes on where it left off.
function repeat() {
  for (const { dataset } of document.querySelectorAll("[data-repeat]")) {
    const source = document.querySelector(dataset.repeat);
    if (source && !source.matches(".htmx-request")) htmx.trigger(source, dataset.event);
  }
}
document.addEventListener("htmx:after:swap", () => setTimeout(repeat, 100));
repeat();
// These menus are fetched as they open, and must not show old actions meanwhile.
on("beforetoggle", "#row-menu, #own-menu", (menu, event) => event.newState === "open" && menu.replaceChildren());
