// Applies what the page's socket sends, and says so when it is cut off.
import { on, prefix } from "./lib/page.js";
import { leaving } from "./lib/post.js";
import { keepSelection } from "./lib/selection.js";

/**
 * @typedef {object} Update
 * @property {{ target: string, swap: string, html: string }[]} [patches]
 * @property {number} [seq] the last stored event that the patches cover
 * @property {string[]} [signals] events to raise on the body
 * @property {number} now the server's clock
 * @property {boolean} [reload] set when the page can no longer be patched
 */

const socket = document.getElementById("live");
/** How far the server's clock is ahead of this one, in milliseconds. */
let ahead = 0;
/** The failures in a row to connect to a server that answers plain requests. */
let refusals = 0;
let connected = false;
/** How many sockets have closed. */
let sockets = 0;
/** The last stored event on the page, once an update has said so. */
let seq = 0;
/** @type {Update[]} those that have come and are not on the page yet */
const backlog = [];
let draining = false;

/** @param {string} state one of the lines of #connection, or "" for none */
function show(state) {
  for (const line of document.querySelectorAll("#connection > p")) line.hidden = line.dataset.state !== state;
}

/** @param {string} url the socket's, which this moves on to what the page now shows */
const resumed = (url) => (seq ? url.replace(/\bafter=\d+/, `after=${seq}`) : url);

/**
 * Applies an update, and pauses after each patch. Once begun it is always finished, so a socket
 * that connects meanwhile starts after it.
 * @param {Update} update
 */
async function* apply(update) {
  // Deleting the open conversation ends its socket before the answer says where to go.
  if (update.reload) return (await leaving()) || location.reload();
  [ahead, seq] = [update.now - Date.now(), update.seq ?? seq];
  const from = sockets;
  // One after the other, because a patch may aim at what the last one added.
  for (const patch of update.patches ?? []) {
    const target = document.querySelector(patch.target);
    if (target) yield await htmx.swap({ sourceElement: socket, target, swap: patch.swap, text: patch.html });
  }
  for (const signal of update.signals ?? []) document.body.dispatchEvent(new CustomEvent(signal, { detail: update, bubbles: true }));
  if (from === sockets) socket.dataset.ready = "";
}

/**
 * Applies the backlog, a slice of time at once, so that typing gets its turn. A browser lays
 * out a huge output anew for every change, so having caught up after slow work it rests.
 */
async function drain() {
  draining = true;
  /** @type {AsyncGenerator | undefined} */
  let begun;
  const left = () => begun || backlog.length;
  try {
    while (left()) {
      const began = performance.now();
      // Asking for the selection lays the page out, so it is done once for all.
      const restoreSelection = keepSelection();
      while (left() && (document.hidden || performance.now() - began < 15)) {
        begun ??= apply(backlog.shift());
        if ((await begun.next()).done) begun = undefined;
      }
      restoreSelection();
      tick();
      if (document.hidden) continue;
      document.body.getBoundingClientRect();
      const spent = performance.now() - began;
      if (left() || spent > 50) await new Promise((resolve) => setTimeout(resolve, left() ? 0 : Math.min(spent, 1000)));
    }
  } finally {
    draining = false;
  }
}

/** A socket does not tell why it failed, so a plain request finds out. */
async function diagnose() {
  const status = await fetch(`${prefix}/ui/ping`).then((response) => response.status, () => 0);
  if (connected) return;
  refusals = status === 204 ? refusals + 1 : 0;
  if (status === 401) show("logged-out");
  else if (status !== 204) show("offline");
  else if (refusals > 1) show("upgrade");
}

/** Moves the clocks that count up from data-since or down to data-until. */
function tick() {
  for (const clock of document.querySelectorAll("time[data-since], time[data-until]")) {
    const { since, until } = clock.dataset;
    const now = Date.now() + ahead;
    const seconds = Math.max(0, since ? Math.floor((now - since) / 1000) : Math.ceil((until - now) / 1000));
    const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (clock.textContent !== text) clock.textContent = text;
  }
}

on("htmx:ws:before:message:incoming", "#live", (_, { detail }) => {
  backlog.push(JSON.parse(detail.message.data));
  if (!draining) drain();
});
on("htmx:ws:before:connection", "#live", (_, { detail: { connection } }) => (connection.url = resumed(connection.url)));
on("htmx:ws:after:connection", "#live", () => {
  [connected, refusals] = [true, 0];
  show("");
});
on("htmx:ws:close", "#live", (_, { detail }) => {
  // The next socket starts from what the page shows.
  [connected, backlog.length, sockets] = [false, 0, sockets + 1];
  delete socket.dataset.ready;
  if (detail.reason === "closed") diagnose();
});

// After a sleep or a change of network, a dead socket can look open for minutes.
const reconnect = () => socket && htmx.process(socket, true);
let hiddenAt = 0;
addEventListener("online", reconnect);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = Date.now();
  else if (hiddenAt && Date.now() - hiddenAt > 30_000) reconnect();
});
setInterval(tick, 500);
