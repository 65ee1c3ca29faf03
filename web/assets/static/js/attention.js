// Tells somebody who is looking elsewhere that a turn has ended or needs them: by
// the tab's title and icon, and by a notification if they asked for those.
import { each, on, prefix, toast } from "./lib/page.js";
import { post } from "./lib/post.js";

/** @typedef {{ title: string, body: string, url: string }} News */

const icon = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));
const plainIcon = icon.href;
const wanted = () => localStorage.getItem("reasonix notify") === "on" && window.Notification?.permission === "granted";
const notifications = () => import("./attention/notifications.js");

/** Whether the server pushes to this browser, so that the page need not notify. */
let pushed = false;
let title = document.title;
/** The conversations that wait for an answer, and whether a turn ended unseen. */
let waiting = 0;
let unseen = false;

function badge() {
  document.title = waiting ? `(${waiting}) ${title}` : unseen ? `• ${title}` : title;
  icon.href = waiting || unseen ? icon.dataset.badged : plainIcon;
  navigator.setAppBadge?.(waiting).catch(() => {});
}

on("rx:list", "body", (_, { detail }) => {
  /** @type {News[]} */
  const news = detail.news ?? [];
  waiting = detail.waiting ?? 0;
  const away = !document.hasFocus();
  unseen ||= away && news.length > 0;
  if (away && wanted() && !pushed && news.length) notifications().then(({ show }) => news.forEach(show));
  const here = news.find(({ url }) => url === location.pathname);
  document.getElementById("announcer").textContent = here?.body ?? "";
  badge();
});
on("rx:step", "body", () => {
  title = document.getElementById("heading").dataset.title;
  badge();
});
addEventListener("focus", () => ((unseen = false), badge()));

/** A failure needs the person until it has been on their screen. */
function acknowledge() {
  const failure = document.querySelector("[data-unseen]");
  // If this is lost, the failure only shows as unseen for longer.
  if (failure && !document.hidden) post(failure.dataset.unseen).catch(() => {});
}
each("[data-unseen]", acknowledge);
document.addEventListener("visibilitychange", acknowledge);

each("#notify", (button) => {
  button.ariaChecked = String(wanted());
  if (wanted()) notifications().then(async ({ subscribe }) => (pushed = await subscribe()));
  button.addEventListener("click", async () => {
    const turningOn = !wanted();
    const allowed = turningOn && (await window.Notification?.requestPermission()) === "granted";
    localStorage.setItem("reasonix notify", allowed ? "on" : "off");
    button.ariaChecked = String(allowed);
    if (turningOn && !allowed) return toast(button.dataset.blocked, true);
    const { subscribe, unsubscribe } = await notifications();
    pushed = await (allowed ? subscribe() : unsubscribe());
    toast(button.dataset[pushed ? "pushed" : allowed ? "on" : "off"]);
  });
});

// The server pushes nothing about a conversation that somebody is looking at, on any device.
const shown = location.pathname.slice(prefix.length).match(/^\/s\/[^/]+$/)?.[0];
const tab = Math.random();
let looking = false;

/** @param {Event} [event] */
function look(event) {
  const was = looking;
  looking = event?.type !== "pagehide" && !document.hidden && document.hasFocus();
  if (shown && (looking || was)) navigator.sendBeacon(`${prefix}/ui${shown}/looking?tab=${tab}&looking=${looking}`);
}
for (const type of ["focus", "blur", "pagehide", "visibilitychange"]) addEventListener(type, look);
each("#live", () => (look(), setInterval(look, 10_000)));
