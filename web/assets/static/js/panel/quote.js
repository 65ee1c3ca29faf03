// The form under a frame, which sends the agent something that the frame showed.
import { on, toast } from "../lib/page.js";

/**
 * @param {string} kind
 * @param {string} text with "", the form goes away
 * @returns {HTMLFormElement}
 */
export function quote(kind, text) {
  const form = document.getElementById(`quote-${kind}`);
  [form.elements.quote.value, form.hidden] = [text, !text];
  return form;
}

/** @param {HTMLFormElement} form */
function drop(form) {
  form.reset();
  form.hidden = true;
  document.querySelector("#panel .panel-tools button")?.focus();
}

on("click", "[data-drop-quote]", (button) => drop(button.form));
on("keydown", ".quote", (form, event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  drop(form);
});
on("htmx:after:request", ".quote", (form, { detail: { ctx } }) => {
  if (ctx.response.status >= 400) return;
  toast(form.dataset.sent);
  drop(form);
});
