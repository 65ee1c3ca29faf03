// Fills the commit dialog with a suggested message, but never over what was typed.
import { each, on, refusal, words } from "../lib/page.js";
import { post } from "../lib/post.js";

/** The latest suggestion, which unlike the person's own words is void once other files are ticked. */
let suggested = "";
let [asked, pause] = [0, 0];

/** @param {HTMLTextAreaElement} box */
async function suggest(box) {
  const [typed, problem, mine] = [box.value, box.form.querySelector(".form-error"), ++asked];
  const again = box.form.querySelector("[data-suggest-again]");
  clearTimeout(pause);
  [box.placeholder, problem.textContent, again.disabled] = [box.dataset.waiting, "", true];
  const response = await post(box.dataset.suggest, { body: new FormData(box.form) }).catch(() => undefined);
  const text = await response?.text();
  if (mine !== asked) return;
  [box.placeholder, again.disabled] = ["", false];
  if (box.value !== typed) return;
  if (response?.ok) [box.value, suggested] = [text, text.replaceAll("\r\n", "\n")];
  else problem.textContent = response ? refusal(response, text) : words.unreachable;
}

// This script loads with the dialog, and the person may have been quicker.
each("textarea[data-suggest]", (box) => box.value || suggest(box));
on("click", "[data-suggest-again]", (button) => suggest(button.form.elements.message));
on("change", "#commit-form [name=path]", ({ form: { elements: { message: box } } }) => {
  if (box.value && box.value !== suggested) return;
  [box.value, box.placeholder] = ["", box.dataset.waiting];
  asked++;
  // Several ticks in a row cost one request.
  clearTimeout(pause);
  pause = setTimeout(() => box.isConnected && suggest(box), 400);
});
