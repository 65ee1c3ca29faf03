// All that the page takes from CodeMirror. What it does with it is in static/js/panel/code.js.
import { css } from "@codemirror/lang-css";
import { go } from "@codemirror/lang-go";
import { html } from "@codemirror/lang-html";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { python } from "@codemirror/lang-python";
import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage } from "@codemirror/language";
import { c, cpp, csharp, dart, java, kotlin, scala } from "@codemirror/legacy-modes/mode/clike";
import { diff } from "@codemirror/legacy-modes/mode/diff";
import { dockerFile } from "@codemirror/legacy-modes/mode/dockerfile";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { properties } from "@codemirror/legacy-modes/mode/properties";
import { ruby } from "@codemirror/legacy-modes/mode/ruby";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { swift } from "@codemirror/legacy-modes/mode/swift";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { xml } from "@codemirror/legacy-modes/mode/xml";

export { defaultKeymap, history, historyKeymap, indentWithTab, redo, undo } from "@codemirror/commands";
export { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { openSearchPanel, search, searchKeymap } from "@codemirror/search";
export { EditorState } from "@codemirror/state";
export { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
export { tagHighlighter, tags } from "@lezer/highlight";

const streamed = (mode) => () => StreamLanguage.define(mode);

/** By the end of a file's name. */
const languages = {
  "js mjs cjs jsx": () => javascript({ jsx: true }),
  "ts mts cts": () => javascript({ typescript: true }),
  "tsx": () => javascript({ typescript: true, jsx: true }),
  "css scss less": css,
  "html htm vue svelte astro": () => html({ autoCloseTags: false }),
  "json jsonc webmanifest": json,
  "md markdown mdx": () => markdownLanguage,
  "go": go,
  "py pyi": python,
  "yaml yml": yaml,
  "c h": streamed(c),
  "cc cpp cxx hh hpp": streamed(cpp),
  "cs": streamed(csharp),
  "dart": streamed(dart),
  "java": streamed(java),
  "kt kts": streamed(kotlin),
  "scala": streamed(scala),
  "diff patch": streamed(diff),
  "dockerfile": streamed(dockerFile),
  "lua": streamed(lua),
  "ini env properties conf": streamed(properties),
  "rb gemfile rakefile": streamed(ruby),
  "rs": streamed(rust),
  "sh bash zsh": streamed(shell),
  "sql": streamed(standardSQL),
  "swift": streamed(swift),
  "toml": streamed(toml),
  "xml svg": streamed(xml),
};

/**
 * Returns the extension that highlights a file, or an empty one.
 * @param {string} path
 */
export function languageOf(path) {
  const ending = path.toLowerCase().split(/[./]/).at(-1);
  return Object.entries(languages).find(([endings]) => endings.split(" ").includes(ending))?.[1]() ?? [];
}
