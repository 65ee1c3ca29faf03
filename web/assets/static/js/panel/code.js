// Sets CodeMirror up to look and act like the rest of the page.
import * as cm from "../../codemirror/codemirror.js";

const { EditorState, EditorView, tags } = cm;

/** The classes are those of the code that the server highlights. */
const colours = cm.tagHighlighter([
  { tag: [tags.keyword, tags.tagName, tags.heading], class: "hl-key" },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.monospace], class: "hl-str" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.attributeName, tags.link, tags.definition(tags.propertyName)], class: "hl-const" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "hl-func" },
  { tag: [tags.typeName, tags.className, tags.deleted], class: "hl-type" },
  { tag: [tags.comment, tags.meta], class: "hl-note" },
]);

/**
 * Finds out how a file is indented.
 * @param {string} path
 * @param {string} text
 */
function indentOf(path, text) {
  return text.match(/^(\t| {2,4})(?=[^\s*])/m)?.[1] ?? (/(\.go|Makefile)$/.test(path) ? "\t" : path.endsWith(".py") ? "    " : "  ");
}

/**
 * Removes the selected text before the browser types over it. Chromium would give what is typed
 * the colour of what it replaces, by an inline style, which the page's policy refuses and reports.
 * @param {InputEvent | CompositionEvent} event
 * @param {import("@codemirror/view").EditorView} view
 */
function clearTheWay(event, view) {
  if (view.state.selection.main.empty || (event instanceof InputEvent && event.inputType !== "insertText")) return;
  view.dispatch(view.state.replaceSelection(""), { userEvent: "input.type" });
}

/**
 * @typedef {object} Code a text on screen
 * @property {() => string} text
 * @property {(text: string) => void} replace changes only what differs, and can be undone
 * @property {(line: number) => void} goTo
 * @property {() => void} undo
 * @property {() => void} redo
 * @property {() => void} find
 * @property {() => void} focus
 * @property {() => void} destroy
 */

/**
 * @param {{ parent: Element, path: string, text: string, phrases: Record<string, string>, changed: () => void }} options
 * @returns {Code}
 */
export function showCode({ parent, path, text, phrases, changed }) {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      EditorView.cspNonce.of(document.getElementById("style-nonce").nonce),
      // A stray carriage return in the file is no line end, and so stays as it is.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      EditorState.phrases.of(phrases),
      EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
      EditorView.lineWrapping,
      EditorView.domEventObservers({ beforeinput: clearTheWay, compositionstart: clearTheWay }),
      EditorView.updateListener.of((update) => update.docChanged && changed()),
      cm.keymap.of([...cm.searchKeymap, ...cm.historyKeymap, ...cm.defaultKeymap, cm.indentWithTab]),
      cm.indentUnit.of(indentOf(path, text)),
      cm.languageOf(path),
      cm.syntaxHighlighting(colours),
      cm.search({ top: true }),
      cm.lineNumbers(), cm.highlightActiveLineGutter(), cm.highlightSpecialChars(), cm.history(), cm.indentOnInput(), cm.bracketMatching(),
    ],
  });
  return {
    text: () => view.state.doc.toString(),
    replace(next) {
      const now = this.text();
      let [from, tail] = [0, 0];
      const shared = Math.min(now.length, next.length);
      while (from < shared && now[from] === next[from]) from++;
      while (tail < shared - from && now.at(-1 - tail) === next.at(-1 - tail)) tail++;
      if (now !== next) view.dispatch({ changes: { from, to: now.length - tail, insert: next.slice(from, next.length - tail) } });
    },
    goTo(line) {
      const anchor = view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines)).from;
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    },
    undo: () => cm.undo(view),
    redo: () => cm.redo(view),
    find: () => cm.openSearchPanel(view),
    focus: () => view.focus(),
    destroy: () => view.destroy(),
  };
}
