// The Files tab: uploads, the list of unsaved files, and where a change leaves the panel.
import { each, on, prefix, refusal, toast, words } from "../lib/page.js";
import { drafted } from "./drafts.js";

const maxUpload = 25 << 20;

/**
 * Returns a link that the panel follows.
 * @param {string} query
 */
function linkTo(query) {
  const link = Object.assign(document.createElement("a"), { href: location.pathname + query });
  link.dataset.panel = "";
  return link;
}

/** @param {string} query */
function show(query) {
  const link = document.body.appendChild(linkTo(query));
  link.click();
  link.remove();
}

/**
 * Sends a body, and says why if that fails.
 * @param {string} url
 * @param {BodyInit} body
 * @returns {Promise<{ response?: Response, text?: string, problem?: string }>}
 */
export async function put(url, body) {
  try {
    const response = await fetch(url, { method: "PUT", body });
    const text = await response.text();
    return { response, text, problem: response.ok ? undefined : refusal(response, text) };
  } catch {
    return { problem: words.unreachable };
  }
}

/**
 * Shows the dialog or toast that an answer holds.
 * @param {string} text
 */
export const present = (text) => htmx.swap({ sourceElement: document.body, target: document.body, swap: "none", text });

/**
 * Offers to restore what a request replaced.
 * @param {Response} response
 */
export function offerRestore(response) {
  const entry = response.headers.get("X-Reasonix-Kept");
  if (entry) htmx.ajax("GET", `${prefix}/ui/kept/${entry}/notice`, { source: "#toasts", swap: "none" });
}

/** @param {File[]} files */
async function upload(files) {
  const { url, folder, large } = document.getElementById("upload").dataset;
  for (const file of files) {
    const path = folder === "." ? file.name : `${folder}/${file.name}`;
    const { response, text, problem } = file.size > maxUpload ? { problem: large.replace("$", () => file.name) } : await put(`${url}?${new URLSearchParams({ path })}`, file);
    if (problem) toast(problem, true);
    else if (response.headers.has("X-Reasonix-Kept")) offerRestore(response);
    else await present(text);
  }
  if (document.getElementById("upload")?.dataset.folder === folder) show(location.search);
}

on("click", "[data-upload]", () => document.getElementById("upload").click());
on("change", "#upload", (input) => {
  upload([...input.files]);
  input.value = "";
});
for (const type of ["dragover", "drop"]) {
  on(type, "#panel:has(#upload)", (_, event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    // The composer would take them as attachments.
    event.stopPropagation();
    event.preventDefault();
    if (type === "drop") upload([...event.dataTransfer.files]);
  });
}

document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
  const query = ctx.response.raw.headers.get("X-Reasonix-Panel");
  if (query) show(query);
});

each("#unsaved", (list) => {
  for (const path of drafted(list.dataset.dir)) {
    list.append(" ", Object.assign(linkTo(`?${new URLSearchParams({ tab: "files", path, edit: "1" })}`), { textContent: path }));
    list.hidden = false;
  }
});
each("#editor", (root) => import("./editor.js").then(({ edit }) => edit(root), () => (root.querySelector(".editor-problem").textContent = words.unreachable)));
