// Comments on lines of code. Like a draft, they stay in this browser until sent.
import { composing, on, refusal, toast, words } from "../lib/page.js";
import { post } from "../lib/post.js";

/**
 * @typedef {object} Comment
 * @property {string} id
 * @property {string} path
 * @property {"old" | "new"} side which of a line's numbers line and end are
 * @property {number} line
 * @property {number} end
 * @property {string} quote the text of those lines
 * @property {string} text
 * @property {boolean} [editing]
 */

const panel = document.getElementById("panel");
const key = `reasonix comments ${panel.dataset.url}`;
/** @returns {Comment[]} */
const stored = () => JSON.parse(localStorage.getItem(key) ?? "[]");
let comments = stored();

const written = () => comments.filter(({ text }) => text.trim());
/** @param {Element} within */
const commentOf = (within) => comments.find(({ id }) => id === within.closest(".comment").dataset.id);
/** @param {Element} line */
const codeOf = (line) => line.querySelector("code").textContent;

function save() {
  if (written().length) localStorage.setItem(key, JSON.stringify(written()));
  else localStorage.removeItem(key);
  const tray = document.getElementById("comments");
  tray.hidden = !written().length;
  tray.querySelector("[data-count]").textContent = written().length;
  tray.querySelector(".comment-list").replaceChildren(...written().map((comment) => view({ ...comment, editing: false })));
}

/**
 * Returns the lines of one side of a file that the panel shows.
 * @param {{ path: string, side: string }} comment
 * @returns {HTMLElement[]}
 */
function linesOf({ path, side }) {
  return [...panel.querySelectorAll(`[data-path="${CSS.escape(path)}"] .line:not([data-${side}=""])[data-${side}]`)];
}

/**
 * Finds the last line that a comment quotes, in the nearest place where all still read so.
 * @param {Comment} comment
 */
function anchorOf(comment) {
  const [quoted, lines] = [comment.quote.split("\n").reverse(), linesOf(comment)];
  const shown = [...new Map(lines.map((line) => [line.dataset[comment.side], codeOf(line)]))];
  const ends = new Set(shown.filter((_, at) => quoted.every((text, above) => shown[at - above]?.[1] === text)).map(([number]) => number));
  const distance = (/** @type {HTMLElement} */ line) => Math.abs(line.dataset[comment.side] - comment.end);
  return lines.filter((line) => ends.has(line.dataset[comment.side])).sort((a, b) => distance(a) - distance(b))[0];
}

/** @param {Comment} comment */
function view({ id, path, line, end, text, editing }) {
  const element = document.getElementById("comment").content.firstElementChild.cloneNode(true);
  element.dataset.id = id;
  element.classList.toggle("editing", Boolean(editing));
  element.querySelector("[data-where]").textContent = `${path}:${line}${end > line ? `-${end}` : ""}`;
  element.querySelector("p").textContent = element.querySelector("textarea").value = text;
  return element;
}

/**
 * Puts each comment under its line.
 * @param {Element} [focused] what had the focus before the lines were replaced
 */
export function showComments(focused = document.activeElement) {
  if (!document.getElementById("comments")) return;
  const typing = focused.matches(".comment textarea") && focused.closest(".comment");
  for (const old of panel.querySelectorAll(".diff .comment")) if (old !== typing) old.remove();
  for (const line of panel.querySelectorAll(".commented")) line.classList.remove("commented");
  // Each goes straight under its line, so the oldest must go last.
  for (const comment of comments.toReversed()) {
    const anchor = anchorOf(comment);
    const kept = typing && typing.dataset.id === comment.id;
    if (kept && !typing.isConnected) {
      // If its line has gone, the words being typed move to the head of the file.
      (anchor ? anchor.closest(".pair") ?? anchor : linesOf(comment)[0])?.after(typing);
      focused.focus({ preventScroll: true });
    }
    if (!anchor) continue;
    if (!kept) (anchor.closest(".pair") ?? anchor).after(view(comment));
    const end = Number(anchor.dataset[comment.side]);
    for (const line of between(comment, end - comment.end + comment.line, end)) line.classList.add("commented");
  }
  save();
}

/** @type {(file: { path: string, side: string }, from: number, to: number) => HTMLElement[]} */
const between = (file, from, to) => linesOf(file).filter(({ dataset }) => dataset[file.side] >= from && dataset[file.side] <= to);

/** @param {Comment} comment */
function edit(comment) {
  comments = comments.filter((other) => other === comment || other.text.trim());
  for (const other of comments) other.editing = other === comment;
  showComments(document.body);
  panel.querySelector(".comment.editing textarea")?.focus();
}

/**
 * Starts a comment on a line, or stretches the open one to it.
 * @param {HTMLElement} line
 * @param {boolean} stretch
 */
function pick(line, stretch) {
  const file = { path: line.closest("[data-path]").dataset.path, side: line.dataset.new ? "new" : "old" };
  const number = Number(line.dataset[file.side]);
  let comment = comments.find((c) => c.path === file.path && c.side === file.side && (stretch ? c.editing && anchorOf(c) : anchorOf(c) === line));
  if (!comment) comments.push((comment = { id: `${Date.now()}-${comments.length}`, ...file, line: number, end: number, quote: codeOf(line), text: "" }));
  else if (stretch) {
    // Its lines may have moved since it was begun.
    const moved = anchorOf(comment).dataset[file.side] - comment.end;
    [comment.line, comment.end] = [Math.min(comment.line + moved, number), Math.max(comment.end + moved, number)];
    // Side by side, an unchanged line is there twice.
    comment.quote = [...new Map(between(file, comment.line, comment.end).map((l) => [l.dataset[file.side], codeOf(l)])).values()].join("\n");
  }
  edit(comment);
}

/** @param {Comment} comment one that is dropped if it has no words */
function close(comment) {
  comment.editing = false;
  comments = written();
  showComments(document.body);
  focusLine(anchorOf(comment));
}

/** @param {HTMLElement} [line] */
function focusLine(line) {
  line?.setAttribute("tabindex", "-1");
  line?.focus();
}

async function send(/** @type {HTMLButtonElement} */ button) {
  const [sent, body] = [written(), new FormData()];
  body.set("comments", JSON.stringify(sent));
  button.disabled = true;
  const response = await post(button.closest("[data-send]").dataset.send, { body }).catch(() => undefined);
  button.disabled = false;
  if (!response?.ok) return toast(response ? refusal(response, await response.text()) : words.unreachable, true);
  comments = comments.filter((comment) => !sent.includes(comment));
  if (!comments.length) localStorage.removeItem(key);
  showComments(document.body);
  // Where the panel covers the conversation, the answer is what to look at next.
  if (document.getElementById("main").inert) panel.querySelector("[data-toggle=panel]")?.click();
}

on("click", "#panel .line", (line, event) => {
  // A finger cannot aim at the narrow gutter, and selects text by holding instead.
  if (!event.target.closest("code") || (event.pointerType === "touch" && getSelection().isCollapsed)) pick(line, event.shiftKey);
});
on("keydown", "#panel .diff", (diff, event) => {
  if (event.target.closest(".comment")) return;
  const lines = [...diff.querySelectorAll(".line")];
  const at = lines.indexOf(event.target);
  if (event.key === "ArrowDown") focusLine(at < 0 ? diff.querySelector(".cited") ?? lines[0] : lines[at + 1]);
  else if (event.key === "ArrowUp") focusLine(lines[at - 1]);
  else if (event.key === "Enter" && at >= 0) pick(event.target, event.shiftKey);
  else return;
  event.preventDefault();
});
on("input", ".comment textarea", (box) => {
  commentOf(box).text = box.value;
  save();
});
on("keydown", ".comment textarea", (box, event) => {
  const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && !matchMedia("(pointer: coarse)").matches);
  if (!ends || composing(event)) return;
  event.preventDefault();
  close(commentOf(box));
});
on("click", "[data-keep-comment]", (button) => close(commentOf(button)));
on("click", "[data-edit-comment]", (button) => edit(commentOf(button)));
on("click", "[data-delete-comment]", (button) => close(Object.assign(commentOf(button), { text: "" })));
on("click", "[data-send-comments]", send);
addEventListener("storage", (event) => {
  if (event.key !== key) return;
  comments = stored();
  showComments(document.body);
});
