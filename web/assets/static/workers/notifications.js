// Shows what the server pushes, and opens a notification's place, in the tab that already
// shows it if there is one. This worker answers no request and caches nothing.
self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (/** @type {PushEvent} */ event) => {
  /** @type {{ title: string, body: string, url: string }} */
  const { title, body, url } = event.data.json();
  const path = new URL(url, self.registration.scope).pathname;
  // The tag leaves one notification for each conversation: its latest.
  event.waitUntil(self.registration.showNotification(title, { body, tag: path, renotify: true, data: path, icon: "assets/latest/img/icon-192.png" }));
});

self.addEventListener("notificationclick", (/** @type {NotificationEvent} */ event) => {
  const path = event.notification.data;
  event.notification.close();
  event.waitUntil(self.clients.matchAll({ includeUncontrolled: true }).then((tabs) => {
    const open = tabs.find((tab) => new URL(tab.url).pathname === path);
    return open ? open.focus() : self.clients.openWindow(path);
  }));
});
