// Notifications: pushed by the server where the browser can take that, and otherwise
// raised by an open page.
import { prefix } from "../lib/page.js";

/** Phones show notifications only through a service worker. Its address outlasts upgrades. */
async function worker() {
  const registration = await navigator.serviceWorker.register(`${prefix}/notifications.js`);
  while (!registration.active) {
    await new Promise((resolve) => (registration.installing ?? registration.waiting).addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

/** @param {import("../attention.js").News} news */
export async function show({ title, body, url }) {
  // The tag makes one notification of those that several tabs raise.
  await (await worker()).showNotification(title, { body, tag: url, data: url, icon: new URL("../../img/icon-192.png", import.meta.url).href });
}

/**
 * @param {string} method
 * @param {string} route
 * @param {PushSubscription} [subscription]
 */
async function ask(method, route, subscription) {
  const body = subscription && JSON.stringify({ ...subscription.toJSON(), language: document.documentElement.lang });
  const response = await fetch(`${prefix}/api/v1/push/${route}`, { method, body });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

/**
 * Has the server push to this browser. Repeating it renews what either side has dropped.
 * @returns {Promise<boolean>} whether that worked
 */
export async function subscribe() {
  try {
    const { pushManager } = await worker();
    const { key } = await (await ask("GET", "key")).json();
    const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    const old = await pushManager.getSubscription();
    if (old && String(new Uint8Array(old.options.applicationServerKey)) !== String(bytes)) await old.unsubscribe();
    await ask("POST", "subscriptions", await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: bytes }));
    return true;
  } catch {
    return false;
  }
}

/** If the server does not hear of it, the push service will tell it. */
export async function unsubscribe() {
  const subscription = await (await worker()).pushManager?.getSubscription();
  if (subscription) await Promise.allSettled([ask("DELETE", "subscriptions", subscription), subscription.unsubscribe()]);
}
