// Fills the commit dialog with a suggested message, but never over what was typed.
import { each, on, refusal, words } from "../lib/page.js";
import { post } from "../lib/post.js";

/** @param {HTMLTextAreaElement} box */
async function suggest(box) {
  const [typed, problem] = [box.value, box.form.querySelector(".form-error")];
  const again = box.form.querySelector("[data-suggest-again]");
  [box.placeholder, problem.textContent, again.disabled] = [box.dataset.waiting, "", true];
  const response = await post(box.dataset.suggest, { body: new FormData(box.form) }).catch(() => undefined);
  const text = await response?.text();
  [box.placeholder, again.disabled] = ["", false];
  if (box.value !== typed) return;
  if (response?.ok) box.value = text;
  else problem.textContent = response ? refusal(response, text) : words.unreachable;
}

each("textarea[data-suggest]", suggest);
on("click", "[data-suggest-again]", (button) => suggest(button.form.elements.message));
