// The box to type in: sending, drafts and history.
import { attachments } from "./lib/attachments.js";
import { Draft } from "./lib/draft.js";
import { composing, each, on, prefix } from "./lib/page.js";
import { newKey, post } from "./lib/post.js";

/** @typedef {import("./lib/draft.js").Sent} Sent */

const touch = matchMedia("(pointer: coarse)");
/** @param {string[]} texts */
const joined = (...texts) => texts.filter(Boolean).join("\n");

/** A sent message that comes back to the box, which others may have written, must not become a command. */
const asMessage = (/** @type {string} */ text) => text.replace(/^!/, " !");

/** @param {HTMLFormElement} form */
function setUp(form) {
  /** @type {HTMLTextAreaElement} */
  const box = form.elements.text;
  const problem = form.querySelector(".form-error");
  const attached = attachments(form);
  const sentKey = `reasonix sent ${form.dataset.draft}`;
  const sent = () => JSON.parse(sessionStorage.getItem(sentKey) ?? "[]");
  let draft = new Draft(form.dataset.draft);
  const stored = draft.read();
  /** @type {Map<object, { message: Sent, files: File[] }>} on their way, and part of the draft until the server has them */
  const sending = new Map();
  /** @type {Sent[]} those that are back in the box although the server may have them */
  let unsure = stored?.unsure ?? [];
  /** The conversation that a message has opened, while this page still shows. */
  let destination = "";
  /** How far back in the history the box is; 0 is the person's own text. */
  let back = 0;
  let [loaded, inComposition, lull, announced] = [false, false, 0, 0];
  const commands = document.getElementById("command-hint")?.dataset.url;

  function changed() {
    const messages = [...sending.values()].map(({ message }) => message);
    const files = [...[...sending.values()].flatMap(({ files }) => files), ...attached.files()];
    if (loaded) draft.save(joined(...messages.map(({ text }) => text), box.value), [...unsure, ...messages], files);
    // Keys that are pressed while a page loads are lost, so it waits for a pause.
    clearTimeout(lull);
    if (destination && !sending.size && !inComposition) lull = setTimeout(() => location.assign(destination), box.value ? 600 : 0);
    document.getElementById("send").disabled = !box.value.trim() && !form.querySelector("#attached > *");
    form.toggleAttribute("data-command", Boolean(commands) && /^!(?![![])/.test(box.value));
    // The form keeps its height during the measuring, or the transcript would scroll.
    form.style.minHeight = `${form.offsetHeight}px`;
    box.style.height = "0";
    box.style.height = `${box.scrollHeight}px`;
    form.style.minHeight = "";
  }

  /** @param {string} text */
  function fill(text) {
    box.value = text;
    changed();
  }

  /** @param {number} step 1 for older, -1 for newer */
  function recall(step) {
    const shown = [...document.querySelectorAll(".message [data-copy]")].map((button) => asMessage(button.dataset.copy));
    const history = ["", ...new Set([...shown, ...sent()].reverse())];
    back = Math.max(0, Math.min(back + step, history.length - 1));
    fill(history[back]);
  }

  box.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || composing(event) || event.shiftKey || event.altKey) return;
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter" && (!touch.matches || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!document.getElementById("send").disabled) form.requestSubmit();
    } else if (step && (back > 0 || !box.value)) {
      event.preventDefault();
      recall(step);
    }
  });
  form.addEventListener("input", () => ((back = 0), changed()));
  // The server gets ready for a turn. Without this it only does so later.
  box.addEventListener("input", () => {
    if (!box.dataset.typing || Date.now() - announced < 30_000) return;
    announced = Date.now();
    fetch(box.dataset.typing, { method: "PUT" }).catch(() => {});
  });

  for (const type of ["compositionstart", "compositionend"]) box.addEventListener(type, () => ((inComposition = type === "compositionstart"), changed()));

  /**
   * Notes that the server has a message. What was typed since goes where that went.
   * @param {Sent} message
   * @param {Response} response
   */
  function delivered({ text }, response) {
    try {
      sessionStorage.setItem(sentKey, JSON.stringify([...sent().slice(-30), text]));
    } catch {}
    const opened = response.headers.get("HX-Redirect");
    if (!opened) return;
    destination = opened;
    draft.save("", [], []);
    draft = new Draft(opened.slice(`${prefix}/s/`.length));
    box.value = joined(draft.read()?.text, box.value);
  }

  /** Asks what became of the messages that got no answer, and takes those that arrived out of the box. */
  async function settle() {
    for (const message of unsure) {
      const response = await post(message.url, { headers: { "Idempotency-Key": message.key, "X-Reasonix-Recall": "1" } }).catch(() => undefined);
      if (!response || response.status === 401 || !unsure.includes(message)) continue;
      unsure = unsure.filter((other) => other !== message);
      if (response.ok) {
        problem.textContent = "";
        box.value = `${box.value}\n`.replace(`${message.text}\n`, "").slice(0, -1);
        attached.remove(message.files);
        delivered(message, response);
      } else if (response.status === 409) problem.textContent = (await response.json()).error;
      changed();
    }
  }

  form.addEventListener("htmx:config:request", ({ target, detail: { ctx } }) => {
    if (target !== form) return;
    if ("command" in form.dataset) ctx.request.action = commands;
    const [text, files] = [box.value, attached.files()];
    const names = files.map(({ name }) => name);
    const again = unsure.find((message) => message.text === text && String(message.files) === String(names));
    const message = again ?? { key: newKey(), url: ctx.request.action, text, files: names };
    unsure = unsure.filter((other) => other !== again);
    for (const file of files) ctx.request.body.append("file", file);
    ctx.request.headers["Idempotency-Key"] = message.key;
    sending.set(ctx, { message, files });
    attached.remove(names);
    back = 0;
    fill("");
  });
  form.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (!destination || !sending.has(ctx)) return;
    ctx.request.action = sending.get(ctx).message.url = `${prefix}/ui${destination.slice(prefix.length)}/send/uploads`;
    changed();
  });
  // The page leaves by itself, once all that was sent meanwhile has followed.
  form.addEventListener("htmx:after:request", ({ detail: { ctx } }) => sending.has(ctx) && delete ctx.hx.redirect);
  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const { message, files } = sending.get(ctx) ?? {};
    if (!sending.delete(ctx)) return;
    if (ctx.response?.status < 400) delivered(message, ctx.response.raw);
    else {
      if (!ctx.response) unsure.push(message);
      box.value = joined(message.text, box.value);
      attached.add(files);
    }
    changed();
  });
  on("htmx:ws:after:connection", "#live", () => loaded && settle());

  on("click", "[data-fill]", (button) => {
    fill(button.dataset.fill + box.value);
    // The palette gives the focus back as it closes.
    setTimeout(() => box.focus());
  });
  // A rewind hands the message back.
  each("[data-handed-back]", (holder) => {
    fill(joined(asMessage(holder.dataset.handedBack), box.value));
    box.focus();
  });

  // Typing with the focus on nothing in particular goes to the box.
  on("keydown", "body", (_, event) => {
    const astray = event.target.matches("body, #scroller, .message");
    if (astray && /^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) box.focus();
  });
  // A second tap must not land on the card that takes this one's place.
  on("htmx:before:request", ".card", () => {
    document.body.classList.add("answering");
    setTimeout(() => document.body.classList.remove("answering"), 500);
  });
  on("htmx:after:request", ".card, #stop", (_, { detail: { ctx } }) => {
    if (ctx.response.status < 400 && !touch.matches) box.focus();
  });

  addEventListener("resize", changed);

  addEventListener("storage", ({ key, newValue }) => key === draft.name && !newValue && changed());

  async function load() {
    const found = stored ? { text: "", unsure: [], files: stored.files ? await draft.files() : [] } : await draft.adopt();
    unsure.push(...(found?.unsure ?? []));
    loaded = true;
    if (found?.files.length) attached.add(found.files);
    if (found?.text) box.value = joined(found.text, box.value);
    changed();
    settle();
  }

  fill(stored?.text ?? box.value);
  load();
  if (!touch.matches) box.focus();
}

each("#composer", setUp);
on("click", "[data-empties]", (button) => {
  document.getElementById(button.dataset.empties).replaceChildren();
  document.getElementById("text").focus();
});

// Other boxes, as for editing a message, send on Ctrl+Enter.
on("keydown", "form:not(#composer) textarea", (box, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !composing(event)) box.form.requestSubmit(box.form.querySelector("[data-default]"));
});
