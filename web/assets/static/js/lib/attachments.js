// Files that are picked, pasted or dropped wait in the composer, and travel with
// the next message.
import { each, on } from "./page.js";

/** @param {HTMLFormElement} form */
export function attachments(form) {
  const list = document.getElementById("attached");
  const picker = /** @type {HTMLInputElement} */ (document.getElementById("files"));
  const frame = form.closest(".composer");
  /** @type {Map<Element, File>} by the chip that shows it */
  const files = new Map();
  const changed = () => form.dispatchEvent(new Event("input"));

  /** @param {Iterable<File>} added */
  function attach(added) {
    const size = [...files.values(), ...added].reduce((sum, file) => sum + file.size, 0);
    const tooLarge = size > Number(picker.dataset.limit);
    const problem = form.querySelector(".form-error");
    if (tooLarge || problem.textContent === picker.dataset.tooLarge) problem.textContent = tooLarge ? picker.dataset.tooLarge : "";
    for (const file of tooLarge ? [] : added) {
      const chip = form.querySelector("template").content.firstElementChild.cloneNode(true);
      chip.querySelector("span").textContent = file.name;
      if (file.type.startsWith("image/")) {
        chip.firstElementChild.replaceWith(Object.assign(new Image(), { src: URL.createObjectURL(file), alt: "" }));
      }
      files.set(chip, file);
      list.append(chip);
    }
    changed();
  }

  /** @param {Element} chip */
  function detach(chip) {
    URL.revokeObjectURL(chip.querySelector("img")?.src);
    files.delete(chip);
    chip.remove();
    changed();
  }

  on("click", "#attach", () => picker.click());
  on("click", "#attached button", (button) => detach(button.parentElement));
  picker.addEventListener("change", () => (attach(picker.files), (picker.value = ""), form.elements.text.focus()));
  form.addEventListener("paste", (event) => {
    // Office programs offer a picture of copied text beside the text itself.
    if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    attach(event.clipboardData.files);
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      frame.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      attach(event.dataTransfer.files);
      form.elements.text.focus();
    });
  }

  // A rewind hands a message's files back with its text.
  each("[data-handed-file]", async ({ dataset }) => {
    const response = await fetch(dataset.handedFile);
    if (response.ok) attach([new File([await response.blob()], dataset.name, { type: dataset.type })]);
  });

  return {
    files: () => [...files.values()],
    add: attach,
    /** @param {string[]} names */
    remove: (names) => files.forEach((file, chip) => names.includes(file.name) && detach(chip)),
  };
}
