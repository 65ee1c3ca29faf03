// Follows each request that overwrote or removed something with a toast that offers
// Restore. The toasts wait in the tab's storage, since the answer may load another page.
import { prefix } from "./lib/page.js";

const key = "reasonix-kept";

function show() {
  const waiting = sessionStorage.getItem(key)?.split(" ").filter(Boolean) ?? [];
  sessionStorage.removeItem(key);
  for (const path of waiting) htmx.ajax("GET", `${prefix}/ui/kept/${path}`, { source: "#toasts", swap: "none" });
}

document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
  const { headers } = ctx.response.raw;
  const named = (/** @type {string} */ header) => headers.get(header)?.split(", ") ?? [];
  const paths = [...named("X-Reasonix-Kept").map((id) => `${id}/notice`), ...named("X-Reasonix-Restored").map((id) => `${id}/notice?restored=1`)];
  if (!paths.length) return;
  ctx.sourceElement.closest(".toast")?.remove();
  sessionStorage.setItem(key, paths.join(" "));
  if (!headers.has("HX-Redirect") && !headers.has("HX-Refresh")) show();
});

show();
