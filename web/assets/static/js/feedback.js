// Dialogs, toasts, copying, and what happens when a request fails.
import { each, expire, on, refusal, toast, words } from "./lib/page.js";

each("#dialogs > dialog", (dialog) => dialog.showModal());
each("input[data-select]", (field) => field.select());
each("input[data-caret-last]", (field) => field.setSelectionRange(field.value.length, field.value.length));
each("#toasts > .toast", expire);
on("click", "dialog [data-close]", (button) => button.closest("dialog").close());
on("close", "#dialogs > dialog", (dialog) => dialog.remove());

/**
 * Says why a request failed: in its form if that has a place for it.
 * @param {Element} source
 * @param {string} text
 * @param {{ field?: string, problem?: string }} [about] a problem follows its field's label
 */
function report(source, text, { field, problem } = {}) {
  const form = source.closest("form");
  const control = field && form?.querySelector(`:is([name="${CSS.escape(field)}"], [name=value]):not([type=hidden])`);
  const label = control?.labels[0];
  if (label && problem) text = `${(label.querySelector(".field-label") ?? label).textContent} ${problem}`;
  const place = form?.querySelector(".form-error");
  if (label?.matches(".field > label") && control.checkVisibility()) {
    label.after(Object.assign(document.createElement("p"), { id: "field-error", className: "form-error", role: "alert", textContent: text }));
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", "field-error");
    control.focus();
  } else if (place) place.textContent = text;
  else toast(text, true);
}

/** @param {HTMLFormElement | null} form */
function withdraw(form) {
  form?.querySelector("#field-error")?.remove();
  for (const name of ["aria-describedby", "aria-invalid"]) form?.querySelector("[aria-invalid]")?.removeAttribute(name);
  form?.querySelector(".form-error")?.replaceChildren();
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  // A field's suggestions may be fetched after its form was sent and refused.
  if (!ctx.sourceElement.matches("input[list]")) withdraw(ctx.sourceElement.closest("form"));
});

on("input", "form:not(#composer)", withdraw);

document.addEventListener("htmx:after:request", (event) => {
  const { ctx } = event.detail;
  const { response, request, sourceElement, text } = ctx;
  // htmx drops the answer to a button that an update has replaced, and its dialog too.
  if (ctx.target === sourceElement && !sourceElement.isConnected) Object.assign(ctx, { target: document.body, swap: "none" });
  // 422 carries a form to show again, with its mistakes marked.
  const json = response.headers.get("Content-Type")?.includes("json");
  if (response.status >= 400 && (response.status !== 422 || json)) {
    event.preventDefault();
    report(sourceElement, refusal(response.raw, text), json ? JSON.parse(text) : {});
  } else if (response.status < 400 && response.status !== 202 && request.method !== "GET") {
    // 202 is for work that goes on in its dialog.
    sourceElement.closest("dialog")?.close();
  }
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx && !ctx.response) report(ctx.sourceElement, words.unreachable);
});

on("htmx:ws:after:connection", "#live", () => {
  for (const place of document.querySelectorAll(".form-error")) if (place.textContent === words.unreachable) place.replaceChildren();
});

/**
 * Copies text, also over plain HTTP, where browsers withhold the clipboard API.
 * @param {string} text
 */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  document.execCommand("copy");
}

// A button copies its data-copy or, when that is empty, the <pre> beside it.
on("click", "[data-copy]", async (button) => {
  await copy(button.dataset.copy || button.closest(":has(pre)").querySelector("pre").textContent);
  toast(words.copied);
});
