// Edits one file: keeps what is unsaved, follows the disk while nothing is, and saves.
import { each, on, refusal, toast, words } from "../lib/page.js";
import { showCode } from "./code.js";
import { draftOf, store } from "./drafts.js";
import { offerRestore, present, put } from "./files.js";

/** @typedef {import("./drafts.js").Document} Document */

/** @type {Editor | undefined} the latest, which may have left the page */
let current;

class Editor {
  /** @type {Document} the version that the text started from */
  #base;
  /** @type {import("./code.js").Code | undefined} from when it has opened until it is closed */
  code;
  /** Set when the browser could not store the unsaved text. */
  #noRoom = false;
  /** Whether the stored draft is this editor's, and not another tab's. */
  #stored = false;
  /** Requests go one after the other, so that each starts from the version that the last left. */
  #queue = Promise.resolve();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  get dirty() {
    return this.code.text() !== this.#base.text;
  }

  /** Whether leaving would lose text: there was no room for it, or another tab has stored its own. */
  get atRisk() {
    const { dir, file } = this.root.dataset;
    return Boolean(this.code) && this.dirty && draftOf(dir, file)?.text !== this.code.text();
  }

  get #draft() {
    return { base: this.#base, text: this.code.text() };
  }

  /** @param {() => Promise<unknown>} work */
  inTurn(work) {
    this.#queue = this.#queue.then(work).catch(reportError);
  }

  async open() {
    const { dir, file, line, phrases } = this.root.dataset;
    const draft = draftOf(dir, file);
    this.#stored = Boolean(draft);
    this.#base = draft?.base ?? (await this.#read(""));
    const parent = this.root.querySelector(".editor-text");
    parent.ariaBusy = null;
    if (!this.#base || !this.root.isConnected) return;
    this.code = showCode({ parent, path: file, text: (draft ?? this.#base).text, phrases: JSON.parse(phrases), changed: () => this.#changed() });
    this.#changed();
    if (Number(line)) this.code.goTo(Number(line));
    // On a phone the keyboard would cover the text before it has been seen.
    if (!matchMedia("(pointer: coarse)").matches) this.code.focus();
    new MutationObserver(() => this.inTurn(() => this.follow())).observe(this.root.parentElement, { attributeFilter: ["data-stamp"] });
  }

  /** @param {string} [problem] */
  #say(problem = "") {
    this.root.querySelector(".editor-problem").textContent = problem;
  }

  /**
   * @param {string} encoding "" to have it found out
   * @returns {Promise<Document | undefined>}
   */
  async #read(encoding) {
    const response = await fetch(`${this.root.dataset.url}&${new URLSearchParams({ encoding })}`).catch(() => undefined);
    const text = await response?.text();
    if (!response?.ok) return void this.#say(response ? refusal(response, text) : words.unreachable);
    const read = JSON.parse(text);
    this.#say(read.version ? "" : this.root.dataset.deleted);
    return { ...read, guessed: read.guessed || Boolean(encoding) };
  }

  #changed() {
    const { root, dirty } = this;
    if (dirty || this.#stored) {
      const room = store(root.dataset.dir, root.dataset.file, dirty ? this.#draft : undefined);
      if (!room && !this.#noRoom) toast(root.dataset.unstored, true);
      [this.#noRoom, this.#stored] = [!room, dirty];
    }
    const status = root.querySelector("[role=status]");
    const says = dirty ? status.dataset.unsaved : this.#base.version ? status.dataset.saved : "";
    if (status.textContent !== says) status.textContent = says;
    root.querySelector("[data-edit=save]").disabled = !dirty && this.#base.version !== "";
    root.querySelector("[data-edit=discard]").disabled = !dirty;
    root.querySelector(".editor-note").hidden = !this.#base.guessed;
    const choice = root.querySelector("select");
    if (this.#base.guessed && ![...choice.options].some(({ value }) => value === this.#base.encoding)) choice.add(new Option(this.#base.encoding));
    Object.assign(choice, { value: this.#base.encoding, disabled: dirty });
  }

  /**
   * Shows a version from the disk.
   * @param {Document} version
   */
  #adopt(version) {
    this.#base = version;
    this.code.replace(version.text);
    this.#changed();
  }

  #chosenEncoding() {
    return this.#base.guessed ? this.#base.encoding : "";
  }

  /** Takes in what is on the disk, unless that would cost unsaved text. */
  async follow(encoding = this.#chosenEncoding()) {
    const now = this.dirty ? undefined : await this.#read(encoding);
    if (now && !this.dirty) this.#adopt(now);
  }

  /** @param {{ over?: string, merge?: boolean }} [choice] what to do about a newer version */
  async save(choice) {
    if (!this.dirty && this.#base.version) return;
    const sent = this.#draft;
    const { response, text, problem } = await put(this.root.dataset.url, JSON.stringify({ ...sent, ...choice }));
    if (response?.status === 412) return present(text);
    this.#say(problem);
    if (problem) return this.root.isConnected || toast(problem, true);
    const saved = { ...JSON.parse(text), guessed: sent.base.guessed };
    if (choice) offerRestore(response);
    if (this.code.text() === sent.text) return this.#adopt(saved);
    // More was typed meanwhile. If the disk now holds others' lines too, the next save must meet them.
    this.#base = saved.text === sent.text ? saved : { ...saved, text: sent.text, version: sent.base.version };
    this.#changed();
  }

  async discard() {
    const sent = this.#draft;
    const { response, problem } = await put(this.root.dataset.discard, JSON.stringify(sent));
    if (problem) return this.#say(problem);
    offerRestore(response);
    if (this.code.text() !== sent.text) return;
    this.#adopt(sent.base);
    await this.follow();
  }

  /** Lets go of the text. If only this editor has it, it goes among the kept work first. */
  async close() {
    if (this.atRisk) {
      const { response, problem } = await put(this.root.dataset.discard, JSON.stringify(this.#draft));
      if (problem) return toast(problem, true);
      offerRestore(response);
    }
    this.code?.destroy();
    this.code = undefined;
  }
}

/** @param {HTMLElement} root */
export function edit(root) {
  const [last, editor] = [current, new Editor(root)];
  current = editor;
  // A save that is on its way decides what is left of the draft.
  editor.inTurn(() => new Promise((resolve) => (last ? last.inTurn(() => last.close().finally(resolve)) : resolve())));
  editor.inTurn(() => editor.open());
  root.addEventListener("keydown", (event) => {
    // Esc, then Tab, leaves the text. It must not stop the turn or close the panel.
    if (event.key === "Escape" && event.target.closest(".cm-editor")) event.stopPropagation();
    if (event.code !== "KeyS" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    if (editor.code) editor.inTurn(() => editor.save());
  });
}

on("click", "[data-edit]", (button) => {
  const [editor, act, over] = [current, button.dataset.edit, button.closest("#overtaken")?.dataset.version];
  if (!editor?.code) return;
  button.closest("dialog")?.close();
  if (act === "undo" || act === "redo" || act === "find") return editor.code[act]();
  editor.inTurn(() => (act === "discard" ? editor.discard() : editor.save(act === "save" ? undefined : { over, merge: act === "merge" })));
  // The button is about to be disabled, and would take the keyboard's place with it.
  if (!matchMedia("(pointer: coarse)").matches) editor.code.focus();
});
on("change", "#editor select", ({ value }) => current.inTurn(() => current.follow(value)));
each("#panel-body", () => {
  const editor = current;
  if (editor && !editor.root.isConnected) editor.inTurn(() => editor.close());
});
addEventListener("beforeunload", (event) => current?.atRisk && event.preventDefault());
