// Where a composer's draft is stored. Each tab has its own, and a tab without one
// takes over what a closed tab left.
import { newKey } from "./post.js";
import { shelve, shelved } from "./shelf.js";

/**
 * @typedef {object} Sent a message whose answer has not come
 * @property {string} key its Idempotency-Key
 * @property {string} url
 * @property {string} text
 * @property {string[]} files their names
 *
 * @typedef {object} Stored
 * @property {1} v
 * @property {string} text all that the server is not known to have, sent or not
 * @property {Sent[]} unsure
 * @property {boolean} files whether the shelf has some under the same name
 */

// The name is in the tab's storage only between pages, so a duplicated tab gets its own.
const tab = sessionStorage.getItem("reasonix tab") ?? newKey();
const claim = () => sessionStorage.removeItem("reasonix tab");
claim();
addEventListener("pageshow", claim);
addEventListener("pagehide", () => sessionStorage.setItem("reasonix tab", tab));

/** @param {string} scope a conversation, or a workspace for the one to come */
const prefixOf = (scope) => `reasonix drafts ${JSON.stringify(scope)} `;

/**
 * @param {string} name
 * @returns {Stored | null}
 */
const read = (name) => JSON.parse(localStorage.getItem(name));

export class Draft {
  /** @param {string} scope */
  constructor(scope) {
    this.scope = scope;
    this.name = prefixOf(scope) + tab;
    // The browser lets go of the lock when the page goes, also in a crash.
    navigator.locks?.request(this.name, { mode: "shared" }, () => new Promise(() => {}));
  }

  read = () => read(this.name);

  files = () => shelved(this.name);

  /**
   * A full or forbidden store must not stop anybody from typing.
   * @param {string} text
   * @param {Sent[]} unsure
   * @param {File[]} files
   */
  save(text, unsure, files) {
    try {
      if (text || files.length) localStorage.setItem(this.name, JSON.stringify({ v: 1, text, unsure, files: files.length > 0 }));
      else localStorage.removeItem(this.name);
    } catch {}
    if (files.length !== this.shelved?.length || files.some((file, i) => file !== this.shelved[i])) shelve(this.name, (this.shelved = files));
  }

  /**
   * Takes a draft that no open tab shows. Without locks, as over plain HTTP, it may
   * be an open tab's, which then stores it again.
   * @returns {Promise<{ text: string, unsure: Sent[], files: File[] } | undefined>}
   */
  async adopt() {
    const held = (await navigator.locks?.query())?.held.map(({ name }) => name) ?? [];
    const left = Object.keys(localStorage).find((name) => name.startsWith(prefixOf(this.scope)) && name !== this.name && !held.includes(name));
    // Before tabs had their own, a draft was plain text.
    const shared = `reasonix draft ${this.scope}`;
    const stored = left ? read(left) : { text: localStorage.getItem(shared) ?? "", unsure: [] };
    const files = await shelved(left ?? this.scope);
    localStorage.removeItem(left ?? shared);
    if (files.length) shelve(left ?? this.scope, []);
    return stored.text || files.length ? { ...stored, files } : undefined;
  }
}
