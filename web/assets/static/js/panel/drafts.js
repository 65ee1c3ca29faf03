// Keeps the editor's unsaved text in this browser, by folder and file.

/**
 * @typedef {object} Document one version of a file
 * @property {string} text
 * @property {string} version "" for a file that is not there
 * @property {string} encoding
 * @property {boolean} guessed whether only a detector names the encoding
 * @property {boolean} crlf
 *
 * @typedef {{ base: Document, text: string }} Draft
 */

/** @type {(dir: string, file: string) => string} */
const keyOf = (dir, file) => `reasonix unsaved ${dir}\n${file}`;

/** @type {(dir: string, file: string) => Draft | null} */
export const draftOf = (dir, file) => JSON.parse(localStorage.getItem(keyOf(dir, file)));

/**
 * Stores a draft, or with none forgets it.
 * @param {string} dir
 * @param {string} file
 * @param {Draft} [draft]
 * @returns {boolean} whether there was room
 */
export function store(dir, file, draft) {
  try {
    if (draft) localStorage.setItem(keyOf(dir, file), JSON.stringify(draft));
    else localStorage.removeItem(keyOf(dir, file));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} dir */
export const drafted = (dir) => Object.keys(localStorage).filter((key) => key.startsWith(keyOf(dir, ""))).map((key) => key.slice(keyOf(dir, "").length)).sort();
