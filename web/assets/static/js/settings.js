// Keeps what is typed in the settings from being lost unseen.
import { each, on } from "./lib/page.js";

// On a phone the sections are one row, which may be wider than the screen.
each(".settings-nav [aria-current]", (link) => {
  link.parentElement.scrollLeft = link.offsetLeft - (link.parentElement.clientWidth - link.offsetWidth) / 2;
});

on("input", "form.pref, form.editor", (form) => form.toggleAttribute("data-unsaved", true));
on("click", ".editor a[href]:not([target])", (link) => link.closest("form").removeAttribute("data-unsaved"));

// Enter and the Save button fire a change first, which is already saving the value.
on("submit", "form.pref.htmx-request", (_, event) => {
  event.preventDefault();
  event.stopPropagation();
});

// A change may be sent before the answers to earlier ones have said what the file holds.
on("htmx:config:request", "form.pref", (form, { detail: { ctx } }) => {
  if (!form.matches(".htmx-request")) form.unanswered = [];
  for (const value of form.unanswered) ctx.request.body.append("seen", value);
  form.unanswered.push(ctx.request.body.get("value"));
});

// This event comes before htmx follows the redirect that a saved editor answers with.
document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
  if (ctx.response.status < 400 && ctx.sourceElement.matches("form")) ctx.sourceElement.removeAttribute("data-unsaved");
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".editor[data-unsaved], .pref[data-unsaved] > .form-error:not(:empty)")) event.preventDefault();
});
